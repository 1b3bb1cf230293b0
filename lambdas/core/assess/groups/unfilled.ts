// Desired capacity that a group has not launched: expected for a while, then cancelled.
import type { Group, LaunchActivity } from '../../model/cluster';
import { isEnding, isLive } from '../../model/groups';
import type { Inputs } from '../../model/inputs';
import type { GroupMemory } from '../../model/memory';
import { MINUTE, SECOND } from '../../util/time';
import type { PurchaseGoal } from '../spot/goal';
import { isSpotShortage } from '../spot/shortage';
import type { LaunchFailure } from './launch-backoff';

/** A group that is refused in one zone tries the others, so its first failure is not the last word. */
const PATIENCE_MS = { capacity: MINUTE, other: 20 * SECOND };

interface Unfilled {
  /** How many instances are still expected. */
  readonly count: number;
  readonly since?: number;
  readonly cancelled?: boolean;
  readonly failure?: LaunchFailure;
}

export function assessUnfilled(inputs: Inputs, group: Group, memory: GroupMemory, goal?: PurchaseGoal): Unfilled {
  const count = group.countsInstances ? group.desired - group.members.filter(isLive).length : 0;
  if (count <= 0) return { count: 0 };
  const since = memory.unfilledSince ?? inputs.now;
  if (group.suspendedProcesses.includes('Launch')) return { count: 0, since };

  // Where we manage the purchase option, a lack of Spot is met by changing it.
  const failures = group.launchActivities.filter(
    (activity) => activity.failure && !(goal && isSpotShortage(activity, group, memory.spot?.changedAt)),
  );
  const [progressAt, raisedAt] = [progressOf(group), memory.resize?.at ?? 0];
  const { launchTimeoutMinutes } = inputs.settings;
  const isStalled = inputs.now - Math.max(since, progressAt, raisedAt) >= launchTimeoutMinutes * MINUTE;
  const refusal = whyRefused(inputs, failures, { since, raisedAt, progressAt });
  // The group may replace a member only once its hooks let it go, and ours holds it until its tasks have room elsewhere.
  if (isStalled && !refusal && count <= group.members.filter(isEnding).length) return { count: 0, since };
  const reason = refusal ?? (isStalled && `the group launched nothing in ${launchTimeoutMinutes} minutes`);
  if (reason) return { count: 0, since, cancelled: true, failure: { reason, count } };
  // An On-Demand successor would be of no use to an instance that is being replaced to get onto Spot.
  return goal?.shortageBegan && memory.replacing ? { count: 0, since, cancelled: true } : { count, since };
}

const progressOf = (group: Group): number => group.launchActivities.find((activity) => !activity.failure)?.at ?? 0;

/** Why EC2 will not give the instances that the group lacks, or undefined while it still may. */
function whyRefused(
  { now, trigger }: Inputs,
  failures: readonly LaunchActivity[],
  { since, raisedAt, progressAt }: Record<'since' | 'raisedAt' | 'progressAt', number>,
): string | undefined {
  // A launch may fail before a decision first sees that the group is short, but not before we raised its capacity.
  const from = Math.max(since - MINUTE, Math.min(since, raisedAt));
  const recent = failures.filter((activity) => activity.at >= from);
  const [newest, oldest] = [recent[0]?.failure, recent.at(-1)];
  if (!newest || !oldest) return undefined;
  const patience = PATIENCE_MS[newest.fault === 'capacity' ? 'capacity' : 'other'];
  return trigger.preview || now - Math.max(oldest.at, progressAt) >= patience ? newest.message : undefined;
}
