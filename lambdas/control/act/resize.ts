// Setting desired capacity, which AWS cannot fence: a replayed or stale "set 12" would end running instances.

import { isDeepStrictEqual } from 'node:util';
import { GROUP_LAGS_MS, hasJustLeft } from '../../core/drain/progress';
import type { Group } from '../../core/model/cluster';
import { isEnding, isLive, isTakenOver } from '../../core/model/groups';
import { groupIn } from '../../core/model/memory';
import type { Resize } from '../../core/model/plan';
import { messageOf } from '../../core/util/errors';
import { MINUTE, SECOND } from '../../core/util/time';
import { forEach } from '../attempts';
import type { HeldLease } from '../lease';
import { clusterOf } from '../tools';
import type { DecisionRun, Recorder } from './run';
import { entriesOfMix, record, recordLaunch } from './run';

const FRESH_MS = 3 * SECOND;
const READ_AGAIN_MS = 2 * SECOND;
const RECORD_WITHIN_MS = 5 * MINUTE;

/** Reads each group that is to change afresh. Returns when, or undefined if one is not as the decision saw it. */
export async function confirmResizes(run: DecisionRun): Promise<number | undefined> {
  const { tools, cluster, plan } = run;
  for (;;) {
    const readAt = tools.clock.now();
    const fresh = await Promise.all(plan.resizes.map(({ group }) => tools.inspector.group(group.name)));
    const isAsSeen = ({ group: seen, desired, mix }: Resize, index: number) => {
      const group = fresh[index];
      if (!group || clusterOf(tools, group) !== cluster.name || isGroupReadStale(run, seen, run.now)) return false;
      if (isTakenOver(seen) && !isTakenOver(group)) return false;
      // A first mix has to name the template, and would undo a change of it.
      if (mix && !isDeepStrictEqual(group.template, seen.template)) return false;
      const live = group.members.filter(isLive).length;
      // The replacement of a held instance is not waited for, and may have come since.
      if (seen.members.some(isEnding) && live > seen.members.filter(isLive).length) return false;
      // A launch that we meant to cancel may have worked after all.
      const endsAnInstance = desired < group.desired && desired < live;
      return group.desired === seen.desired && group.min === seen.min && group.max === seen.max && !endsAnInstance;
    };
    if (!fresh.some((group) => isGroupReadStale(run, group, readAt)))
      return plan.resizes.every(isAsSeen) ? readAt : undefined;
    await tools.clock.sleep(READ_AGAIN_MS);
  }
}

/**
 * It lists as in service an instance that has just begun to terminate. Its size may then be from before our
 * decrement, or hide that it is launching a replacement: either way a raise would buy that instance again.
 * Or it lacks one that we have just attached, and a size that leaves that out would end an instance.
 */
function isGroupReadStale({ notes, lease }: DecisionRun, group: Group | undefined, now: number): boolean {
  if (!group) return false;
  const ending = new Set(notes.drains.filter((drain) => hasJustLeft(drain, now)).map(({ instanceId }) => instanceId));
  const { launched = [], joined = [] } = groupIn(lease.memory, group.name).direct ?? {};
  const attached = [...launched, ...joined].filter(({ attachedAt = 0 }) => now - attachedAt < GROUP_LAGS_MS);
  return (
    group.members.some((member) => ending.has(member.id) && isLive(member)) ||
    attached.some(({ id }) => !group.members.some((member) => member.id === id))
  );
}

/** False unless every write was made. */
export async function resize(run: DecisionRun, readAt: number): Promise<boolean> {
  const written: boolean[] = [];
  await forEach(run.plan.resizes, async (one) => written.push(await write(run, one, readAt)));
  return written.every(Boolean);
}

async function write(run: DecisionRun, change: Resize, readAt: number): Promise<boolean> {
  const { tools, lease } = run;
  const { group, desired, mix } = change;
  const changed = desired === group.desired ? undefined : desired;
  if (tools.clock.now() - readAt > FRESH_MS) return false;
  lease.assertHeld();
  try {
    // One call for both, or the group would launch by the old share, or swap by the new one.
    if (mix) await tools.capacity.setOnDemandPercent(group, mix.onDemandPercent, changed);
    else if (changed !== undefined) await tools.capacity.setDesired(group.name, changed);
  } catch (error) {
    const reason = `The group could not be changed: ${messageOf(error)}`;
    run.notices.push({ action: 'launchFailed', subject: group.name, reason });
    return false;
  }
  await recordRaise(run, lease, { name: group.name, desired });
  for (const entry of entriesOfMix(change)) await record(run, entry);
  return true;
}

/** A raise whose answer was lost, or whose function died, is put in the history once the group shows it. */
export async function recordRaise(run: Recorder, lease: HeldLease, group: Pick<Group, 'name' | 'desired'>) {
  const { resize: raise } = groupIn(lease.memory, group.name);
  if (!raise || raise.recorded || group.desired < raise.to || run.now - raise.at >= RECORD_WITHIN_MS) return;
  await recordLaunch(run, { ...raise, group: group.name, count: raise.to - raise.from });
  lease.settle({ kind: 'resizeRecorded', group: group.name });
}
