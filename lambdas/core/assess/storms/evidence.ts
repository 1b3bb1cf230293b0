// Whether a service that is not holding its tasks is storming.

import type { Cluster, Service } from '../../model/cluster';
import type { Inputs } from '../../model/inputs';
import type { Memory, ServiceMemory } from '../../model/memory';
import type { Failure } from '../../model/records';
import { activeDeploymentsOf } from '../../model/services';
import type { Settings } from '../../settings';
import { sumOf } from '../../util/lists';
import { HOUR, MINUTE, SECOND } from '../../util/time';
import { plural } from '../../util/words';
import type { ServiceState } from '../service-state';
import { isExempt } from './exempt';
import type { Health } from './health';
import { healthOf, isHealthy, STABLE_AFTER_MS } from './health';
import type { Wait } from './waiting';

const JUDGE_EVERY_MS = 30 * SECOND;
const FAILURES_IN_A_ROW = 10;
const UNUSED_LAUNCH_ROUNDS = 2;
/** ECS waits up to 27 minutes between attempts. */
export const LONGEST_ECS_BACKOFF_MS = 30 * MINUTE;
/** Time enough for ten attempts at that pace. */
const LONGEST_STREAK_MS = 6 * HOUR;
/** How far an event's time may be from when we see what it tells of. */
const SLACK_MS = MINUTE;

export interface Storm {
  readonly kind: 'burst' | 'streak' | 'unusedLaunches';
  readonly count: number;
  readonly reason: string;
}

export interface Evidence {
  readonly service: Service;
  readonly health: Health;
  readonly wait: Wait | undefined;
  /** Newest first. */
  readonly failures: readonly Failure[];
}

/** A canary is judged by failures too, whatever `stormAction` is. */
function canariesSince({ groups = [] }: Memory, now: number): number | undefined {
  const times = groups.flatMap(({ canary }) => (canary && !canary.passed && canary.since <= now ? canary.since : []));
  return times.length > 0 ? Math.min(...times) : undefined;
}

export const areFailuresDue = (memory: Memory, settings: Settings, now: number): boolean =>
  (settings.stormAction !== 'off' || canariesSince(memory, now) !== undefined) &&
  now - (memory.stormsJudgedAt ?? 0) >= JUDGE_EVERY_MS;

/** From when failures are needed. Undefined while every service is healthy, which saves the read. */
export function failuresNeededSince(cluster: Cluster, memory: Memory, settings: Settings, now: number) {
  const remembered = new Map(memory.services?.map((service) => [service.name, service]));
  let since = canariesSince(memory, now);
  for (const [service, health] of healthOf(cluster, now)) {
    const { quarantine, stableAt } = remembered.get(service.name) ?? {};
    const held = quarantine !== undefined && quarantine.stop?.phase !== 'stopped';
    if ((isHealthy(health) && !held) || isExempt(service, settings)) continue;
    const streakFrom = (held ? undefined : stableAt) ?? lastJudgedAt(memory, now);
    since = Math.min(since ?? now, streakFrom, now - settings.stormWindowSeconds * SECOND);
  }
  return since === undefined ? undefined : Math.max(since, now - LONGEST_STREAK_MS);
}

const lastJudgedAt = (memory: Memory, now: number): number => (memory.stormsJudgedAt ?? now) - SLACK_MS;

/** Returns the evidence with only the failures that count against the service, and its state with those added. */
export function countFailures({ cluster, memory, now }: Inputs, before: ServiceState, evidence: Evidence) {
  const { service, health, wait } = evidence;
  const unjudged = evidence.failures.filter(({ at }) => at > (before.judgedFrom ?? 0));
  // Remembered, since the failures outlast the instance's fault.
  const judgedFrom = areOnlyOnImpaired(cluster, unjudged) ? now : before.judgedFrom;
  const lackedRoomAt = wait === 'forAnInstance' ? now : before.lackedRoomAt;
  // A service that we do not remember was healthy when storms were last judged.
  const stableAt = health.down ? (before.stableAt ?? lastJudgedAt(memory, now)) : now;
  // ECS also says that a service cannot start tasks when it merely has no room for them.
  const forWantOfRoom = ({ kind, at }: Failure) =>
    (kind === 'placement' || kind === 'startImpaired') && (wait === undefined || at <= (lackedRoomAt ?? 0) + SLACK_MS);
  // A new deployment may have mended what failed before it, even under the same task definition.
  const deployedAt = Math.max(0, ...activeDeploymentsOf(service).map(({ createdAt = 0 }) => createdAt));
  const failures = unjudged.filter((one) => one.at > (judgedFrom ?? 0) && one.at >= deployedAt && !forWantOfRoom(one));

  const earlier = before.failing && before.failing.since >= deployedAt ? [before.failing.since, before.failing.at] : [];
  const times = health.down ? [...earlier, ...failures.map(({ at }) => at).filter((at) => at > stableAt)] : [];
  const state: ServiceState = {
    ...{ ...before, lackedRoomAt, stableAt, judgedFrom },
    failing: times.length > 0 ? { since: Math.min(...times), at: Math.max(...times) } : undefined,
  };
  return { state, evidence: { ...evidence, failures } };
}

function areOnlyOnImpaired({ instances }: Cluster, failures: readonly Failure[]): boolean {
  const arns = new Set(failures.flatMap(({ instanceArn }) => instanceArn ?? []));
  return arns.size > 0 && instances.filter(({ arn, impaired }) => impaired && arns.has(arn)).length === arns.size;
}

/** From its first failure without a stable task to its latest. */
export const failingForMs = ({ failing }: ServiceMemory): number => (failing ? failing.at - failing.since : 0);

export const withinWindow = ({ now, settings }: Inputs, failures: readonly Failure[]): number =>
  failures.filter(({ at }) => now - at <= settings.stormWindowSeconds * SECOND).length;

/** Takes what `countFailures` returned. */
export function stormOf(inputs: Inputs, state: ServiceMemory, { health, failures, wait }: Evidence): Storm | undefined {
  const { cluster, settings } = inputs;
  const mayBeStable = cluster.failedReads.length + cluster.unlistedInstances.length > 0 ? health.unseen : 0;
  if (health.stable + mayBeStable >= health.wanted) return undefined;

  const lately = withinWindow(inputs, failures);
  if (lately >= settings.stormThreshold) {
    const holding = `${health.stable} of ${plural(health.wanted, 'task')} stable`;
    const reason = `${plural(lately, 'failure')} in ${settings.stormWindowSeconds} s, with ${holding}`;
    return { kind: 'burst', count: lately, reason };
  }
  const count = failures.filter(({ at }) => at >= (state.failing?.since ?? Number.POSITIVE_INFINITY)).length;
  // Ten tasks that fail together have failed once. Their replacements need a minute to become stable.
  if (count >= FAILURES_IN_A_ROW && failingForMs(state) >= STABLE_AFTER_MS && mayBeStable === 0) {
    const seconds = Math.round(failingForMs(state) / SECOND);
    return { kind: 'streak', count, reason: `${count} failures in a row in ${seconds} s, with no stable task` };
  }
  return wait === 'unexplained' ? unusedLaunches(inputs, state) : undefined;
}

function unusedLaunches(
  { memory, settings, now }: Inputs,
  { name, lackedRoomAt = 0 }: ServiceMemory,
): Storm | undefined {
  const launches = memory.launches?.filter(({ waitingTasksOf }) => waitingTasksOf === name) ?? [];
  const count = sumOf(launches, ({ misses }) => misses?.failures ?? 0);
  if (count < UNUSED_LAUNCH_ROUNDS) return undefined;
  const launchedAt = Math.max(...launches.map(({ at }) => at));
  const registeredBy = launchedAt + settings.launchTimeoutMinutes * MINUTE;
  if (now - Math.max(registeredBy, lackedRoomAt) < LONGEST_ECS_BACKOFF_MS) return undefined;
  const minutes = Math.round((now - launchedAt) / MINUTE);
  return { kind: 'unusedLaunches', count, reason: `${count} rounds of instances went unused for ${minutes} minutes` };
}
