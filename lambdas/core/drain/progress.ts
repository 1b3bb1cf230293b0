// How far a drain has got.
import type { Member } from '../model/cluster';

import { hasJoined } from '../model/groups';
import type { Drain } from '../model/records';
import { runningTasksOf } from '../model/services';
import { nameIn } from '../names';
import type { Inspection } from '../ports/observer';
import type { Settings } from '../settings';
import { groupBy } from '../util/lists';
import { HOUR, MINUTE, SECOND } from '../util/time';
import { plural } from '../util/words';
import { byName, isDaemon } from './blockers';
import { CAUSES, isHeldByHook } from './causes';

/** A task that ECS placed just before DRAINING may take this long to show. */
const SETTLE_MS = 8 * SECOND;
/** For this long, a group may still list a terminating instance as in service, or lack one that was attached. */
export const GROUP_LAGS_MS = 20 * SECOND;
/** How long a group may take to show a call to terminate. */
export const TERMINATION_SHOWS_MS = 45 * SECOND;
/** A replacement has to start, takes 40 s to count as healthy, and only then does the old task get its 30 s to stop. */
export const BUSY_DRAIN_SECONDS = 90;
/** A load balancer takes up to an hour to let a task go, and its containers then get their own time to stop. */
export const LONGEST_STOP_MS = 2 * HOUR;
/** The first check comes once DRAINING has taken effect, and before a replacement is healthy and the old task stops. */
export const FIRST_WAIT_SECONDS = { empty: 10, busy: 45 };
/** Agents reconnect several times an hour. Only one that stays away this long is lost. */
export const AGENT_LOST_MS = 10 * MINUTE;
/** A slow reply or a frozen function can put any time between a read and what is done because of it. */
const FRESH_MS = 15 * SECOND;
const MOST_TASKS_NAMED = 5;

export interface TimedInspection extends Inspection {
  /** When its first call was made. */
  readonly at: number;
}

export const isFresh = ({ at }: TimedInspection, now: number): boolean => now - at <= FRESH_MS;

/** Tasks other than daemons whose `lastStatus` is not STOPPED, and any that ECS counts but did not list. */
export function tasksLeftOn({ instance, tasks, services }: Inspection): number {
  const known = byName(services);
  const unlisted = Math.max(0, (instance?.taskCount ?? 0) - tasks.length);
  return tasks.filter((task) => !isDaemon(task, known)).length + unlisted;
}

/** What a drain waits for, such as "task 3f2a (family:report)". Daemons stop last, and jobs hold it up longest. */
export function nameTasks(seen: Inspection): string {
  const known = byName(seen.services);
  const work = seen.tasks.filter((task) => !isDaemon(task, known));
  const tasks = tasksLeftOn(seen) > 0 ? work : seen.tasks;
  const names = tasks
    .toSorted((a, b) => Number(a.stopping) - Number(b.stopping) || Number(!!a.service) - Number(!!b.service))
    .slice(0, MOST_TASKS_NAMED)
    .map(({ arn, group }) => `task ${nameIn(arn)} (${group})`);
  const others = Math.max(tasks.length, tasksLeftOn(seen)) - names.length;
  if (names.length === 0) return plural(others, 'task');
  return names.join(', ') + (others > 0 ? ` and ${others} more` : '');
}

/** Daemons aside, every task has been told to stop, and an agent is there to report when it has. */
export function areAllStopping({ instance, tasks, services }: Inspection): boolean {
  const known = byName(services);
  if (instance?.status !== 'DRAINING' || !instance.agentConnected || instance.taskCount > tasks.length) return false;
  return tasks.every((task) => task.stopping || isDaemon(task, known));
}

/** Its instance may never have joined the cluster, so finding no registration is no surprise. */
export const mayBeUnregistered = ({ cause, busy }: Drain): boolean => !CAUSES[cause].scaleIn && !busy;

export function isDrained(drain: Drain, seen: TimedInspection): boolean {
  const { instance } = seen;
  if (seen.at - drain.startedAt < SETTLE_MS) return false;
  if (!instance || !hasJoined(instance)) return mayBeUnregistered(drain);
  if (instance.status !== 'DRAINING') return false;
  if (tasksLeftOn(seen) === 0) return true;
  const isHung = instance.impaired && seen.at - drain.startedAt >= LONGEST_STOP_MS && areAllStopping(seen);
  return (isHung || (drain.unreachable === true && !instance.agentConnected)) && areReplaced(seen);
}

/** For an instance that is ending anyway: there is nothing to hold it for. */
export const isClear = (drain: Drain, seen: TimedInspection): boolean =>
  !seen.instance || !hasJoined(seen.instance) || isDrained(drain, seen);

interface DrainAt {
  readonly drain: Drain;
  readonly seen: TimedInspection;
  readonly settings: Pick<Settings, 'drainTimeoutMinutes'>;
}

/** ECS stops them only after the other tasks, so their time counts from then. A log shipper needs it to flush. */
export function waitsForDaemons({ drain, seen, settings }: DrainAt): boolean {
  const known = byName(seen.services);
  if (drain.unreachable && !seen.instance?.agentConnected) return false;
  const hasTime = seen.at - (drain.drainedSince ?? seen.at) < settings.drainTimeoutMinutes * MINUTE;
  return hasTime && seen.tasks.some((task) => isDaemon(task, known));
}

export const mayEnd = (facts: DrainAt): boolean => isClear(facts.drain, facts.seen) && !waitsForDaemons(facts);

/** What a check notes for the later ones, and for `status`. Times count from `now`, since a read can be held up. */
export function progressOf(drain: Drain, seen: TimedInspection, now: number) {
  const { instance, tasks } = seen;
  return {
    drainedSince: isDrained(drain, seen) ? (drain.drainedSince ?? now) : undefined,
    disconnectedSince: instance?.agentConnected === false ? (drain.disconnectedSince ?? now) : undefined,
    waitsFor: tasks.length + tasksLeftOn(seen) > 0 ? nameTasks(seen) : undefined,
  } satisfies Partial<Drain>;
}

/** Without its agent or its container runtime an instance reports no STOPPED, so whole services have to do. */
function areReplaced({ tasks, services }: Inspection): boolean {
  const known = byName(services);
  return [...groupBy(tasks, ({ service }) => service)].every(([name, own]) => {
    const service = name === undefined ? undefined : known.get(name);
    if (!service) return false;
    const starting = service.deployments.some(({ pending }) => pending > 0);
    const here = own.filter(({ stopping, lastStatus }) => !stopping && lastStatus === 'RUNNING').length;
    return service.daemon || (runningTasksOf(service) - here >= service.desired && !starting);
  });
}

export const wasTerminatedWithin = ({ terminatedAt }: Drain, withinMs: number, now: number): boolean =>
  terminatedAt !== undefined && now - terminatedAt < withinMs;

/** Its record is kept meanwhile, since nothing else tells a stale read of the group from a true one. */
export const isJustTerminated = (drain: Drain, now: number): boolean => wasTerminatedWithin(drain, GROUP_LAGS_MS, now);

/** By our call, or by its group's own choice. */
export const hasJustLeft = (drain: Drain, now: number): boolean =>
  isJustTerminated(drain, now) || (isHeldByHook(drain.cause) && now - drain.startedAt < GROUP_LAGS_MS);

export const isKeptByOwner = (drain: Drain, member: Member): boolean =>
  member.protectedFromScaleIn && !drain.managedProtection;
