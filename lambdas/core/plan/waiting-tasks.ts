// The PendingTasksUp and Polling strategies.

import type { Assessment } from '../assess';
import { isProbing, mayProbe } from '../assess/launches';
import { hasRoomFor, PLACES_MS } from '../assess/launches/verdicts';
import { placementFailureOf } from '../assess/service-events';
import { LONGEST_ECS_BACKOFF_MS } from '../assess/storms/evidence';
import { isQueued } from '../assess/waiting';
import { isDaemon } from '../drain/blockers';
import { addChoice, cheapestOf, choicesFor } from '../launch/choices';
import type { Growth } from '../launch/growth';
import { packTasks } from '../launch/pack-tasks';
import { isBackingOff } from '../model/backoff';
import { newestRegistration } from '../model/groups';
import { uses } from '../model/inputs';
import type { LaunchRecord } from '../model/memory';
import { fits, type Host, mightFit } from '../placement/host';
import type { TaskCount, Workload } from '../placement/workload';
import { groupBy, sumOf } from '../util/lists';
import { maximumsReached } from './maximums';
import { unplaceableOf } from './unplaceable';

/** For one service, while they stand unused. */
const MOST_LAUNCHES_ON_PLACEMENT_FAILURE = 2;

export function planForWaitingTasks(assessment: Assessment, underWay: readonly Growth[]) {
  const growths = underWay.map((growth) => growth.copy());
  const isWanted = uses(assessment, 'PendingTasksUp') ? () => true : isPolledFor(assessment);
  const byWanted = groupBy(assessment.layout.leftOver, isWanted);
  const stillWaiting = packOrProbe(assessment, growths, byWanted.get(true) ?? []);
  const unplaceable = unplaceableOf(assessment, growths, [...stillWaiting, ...(byWanted.get(false) ?? [])]);
  for (const tasks of stillWaiting) tryUnseenGroup(assessment, growths, tasks);
  if (growths.every(({ toCome }) => toCome.length === 0)) addOnPlacementFailure(assessment, growths);
  return { growths, stillWaiting, unplaceable, ...maximumsReached(growths, stillWaiting) };
}

/** Behind a capacity provider ECS does not complain of a task that it cannot place: it queues it. */
function isPolledFor(assessment: Assessment): (tasks: TaskCount) => boolean {
  const { cluster, layout, placementFailures, trigger } = assessment;
  const tasks = trigger.poll && uses(assessment, 'Polling') ? cluster.tasks : [];
  const queued = new Set(tasks.filter(isQueued).map((task) => layout.workloads.ofTask(task)?.name));
  return ({ workload: { name, service } }) => queued.has(name) || (!!service && placementFailures.has(service));
}

const launchesFor = ({ launches }: Assessment, { name }: Workload) =>
  launches.filter(({ waitingTasksOf }) => waitingTasksOf === name);

const missesOf = (records: readonly LaunchRecord[]): number => sumOf(records, ({ misses }) => misses?.failures ?? 0);

/** Tasks for which a group's launches have missed go to the other groups. That one gets a single task, once it is due. */
function packOrProbe(assessment: Assessment, growths: readonly Growth[], tasks: readonly TaskCount[]): TaskCount[] {
  const pack = (into: readonly Growth[], some: readonly TaskCount[]) =>
    packTasks(into, { purpose: 'waitingTasks', tasks: some });
  const probing = groupBy(assessment.launches.filter(isProbing), ({ waitingTasksOf }) => waitingTasksOf);
  const byMissed = groupBy(tasks, ({ workload }) => probing.has(workload.name));
  const stillWaiting = pack(growths, byMissed.get(false) ?? []);
  for (const entry of byMissed.get(true) ?? []) {
    const { workload } = entry;
    const recordOf = ({ managed }: Growth) => probing.get(workload.name)?.find(({ group }) => group === managed.name);
    const others = growths.filter((growth) => !recordOf(growth));
    const [left] = pack(others, [entry]);
    if (!left) continue;
    const due = growths.filter((growth) => {
      const record = recordOf(growth);
      return record && mayProbe(record, assessment.now);
    });
    const count = left.count - 1 + pack(due, [{ workload, count: 1 }]).length;
    if (count > 0) stillWaiting.push({ workload, count });
  }
  return stillWaiting;
}

const fitsAtBest = (host: Host, workload: Workload): boolean => fits(host.atBest?.() ?? host, workload);

/**
 * Only an instance shows what a group's current template registers. So a task that no group is known to hold gets one
 * instance of each group that may, in turn. ECS does not repeat its complaint in between, so an old one will do.
 */
function tryUnseenGroup(assessment: Assessment, growths: readonly Growth[], { workload }: TaskCount): void {
  const unseen = growths.filter(({ managed: { memory } }) => !memory.learned || memory.learned.outdated);
  if (unseen.length === 0 || choicesFor(growths, workload).length > 0) return;
  const { service, name } = workload;
  // A group stays unseen if its launches keep looking outdated, as those from a warm pool can.
  if (missesOf(launchesFor(assessment, workload)) >= growths.length) return;
  const complained = service !== undefined && assessment.placementFailures.has(service);
  const choices = choicesFor(unseen, workload, complained ? mightFit : fitsAtBest);
  if (choices.some(({ growth }) => growth.toCome.length > 0)) return;
  const reason = complained
    ? `ECS says that it cannot place ${name}`
    : `a new instance may be large enough for ${name}`;
  addChoice(cheapestOf(choices), { purpose: complained ? 'placementFailure' : 'waitingTasks', reason }, workload);
}

/** Where ECS says that there is no room and the model disagrees, or cannot tell, ECS wins: one instance is added. */
function addOnPlacementFailure(assessment: Assessment, growths: readonly Growth[]): void {
  const { cluster, layout, launches, placementFailures, now } = assessment;
  if (placementFailures.size + launches.length === 0) return;
  const leftOver = new Set(layout.leftOver.map(({ workload }) => workload));
  const modelAgrees = (workload: Workload) => leftOver.has(workload) && choicesFor(growths, workload).length > 0;
  const newest = newestRegistration(cluster);
  for (const { workload } of layout.waiting) {
    const { service, name } = workload;
    const records = launchesFor(assessment, workload);
    if (!service || records.some(({ awaited }) => awaited) || modelAgrees(workload)) continue;
    const recordOf = ({ managed }: Growth) => records.find(({ group }) => group === managed.name);
    const cheapestIn = (some: readonly Growth[]) => cheapestOf(choicesFor(some, workload, mightFit));
    // ECS does not repeat itself for six hours, so after a miss its standing complaint will do for another group.
    const triesNext = missesOf(records) > 0 && placementFailureOf(service) !== undefined;
    const isUntried = (growth: Growth) => !recordOf(growth)?.misses && !hasIdleArrival(assessment, growth, workload);
    const next = triesNext ? cheapestIn(growths.filter(isUntried)) : undefined;
    // ECS may not have tried the newest instance yet, nor one that we launched for it and have removed again.
    const isCurrent = (placementFailures.get(service) ?? 0) > Math.max(newest, ...records.map(({ at }) => at));
    const mayRetry =
      (isCurrent || isUnanswered(assessment, workload)) && missesOf(records) < MOST_LAUNCHES_ON_PLACEMENT_FAILURE;
    const open = growths.filter((growth) => !isBackingOff(recordOf(growth)?.misses, now));
    const need = { purpose: 'placementFailure', reason: `ECS says that it cannot place ${name}` } as const;
    if (addChoice(next ?? (mayRetry ? cheapestIn(open) : undefined), need, workload)) return;
  }
}

/** Instances that came for others have outdated the complaint. But the tasks still wait, beside room that is not new. */
function isUnanswered(assessment: Assessment, workload: Workload): boolean {
  const { layout, placementFailures, overdue, now } = assessment;
  const { service, name } = workload;
  if (!service || !placementFailures.has(service) || !overdue.has(name)) return false;
  if (launchesFor(assessment, workload).some(({ at, misses }) => misses || now - at < LONGEST_ECS_BACKOFF_MS))
    return false;
  const settled = [...layout.hosts.values()].filter(({ registeredAt }) => now - registeredAt >= PLACES_MS);
  return settled.some((host) => hasRoomFor(layout, host, workload));
}

/** One has just come, perhaps for other tasks. For a while it serves as the group's trial for these too. */
function hasIdleArrival(assessment: Assessment, { managed }: Growth, workload: Workload): boolean {
  const { layout, now } = assessment;
  return managed.live.some(({ id }) => {
    const host = layout.hosts.get(id);
    if (!host || now - host.registeredAt >= PLACES_MS || !hasRoomFor(layout, host, workload)) return false;
    return host.tasks.every((task) => isDaemon(task, layout.workloads.services));
  });
}
