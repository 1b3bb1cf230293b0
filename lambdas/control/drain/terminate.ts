import { isLive, rebalancesZones } from '../../core/groups/standing';
import { ZoneCounts } from '../../core/groups/zones';
import type { Drain } from '../../core/records';
import { SECOND } from '../../core/time';
import type { Holding } from '../lease';
import { clusterOf, type Tools } from '../tools';
import { updateDrain } from './records';

/** A second call could decrement again, so one is made only once the group has had this long to show the first. */
const REPEAT_AFTER_MS = 45 * SECOND;

export type Termination =
  { readonly outcome: 'terminating' } | { readonly outcome: 'later' | 'refused'; readonly reason: string };

/** For an instance that has just been seen drained. It changes desired capacity, and so needs the lease. */
export async function terminateDrained(tools: Tools, holding: Holding, drain: Drain): Promise<Termination> {
  const { cluster } = holding;
  const { instanceId, cause } = drain;
  const group = await tools.inspector.group(drain.group);
  const member = group?.members.find(({ id }) => id === instanceId);
  if (!group || clusterOf(tools, group) !== cluster || !holding.groupMemory(group.name)?.sized) {
    return { outcome: 'refused', reason: 'We do not set the size of its group' };
  }
  if (!member || !isLive(member)) return { outcome: 'later', reason: 'It is no longer in service' };
  if (member.protectedFromScaleIn) return { outcome: 'refused', reason: 'It is protected from scale-in' };
  const decrement = group.desired > group.min;
  if (!decrement && cause === 'scaleIn') return { outcome: 'refused', reason: 'Its group is at its minimum' };
  const keepsBalance = cause === 'scaleIn' || (cause === 'replace' && drain.busy && decrement);
  const zones = new ZoneCounts(group.zones, group.members.filter(isLive));
  if (keepsBalance && rebalancesZones(group) && zones.wouldTilt(member.zone)) {
    return { outcome: 'later', reason: 'Instances in other zones go first' };
  }

  // Taking back competes for this write.
  const now = tools.clock.now();
  const won = await updateDrain(tools, cluster, instanceId, (stored) => {
    const same = stored.startedAt === drain.startedAt && stored.cause === cause && stored.phase !== 'undoing';
    const due = stored.terminatedAt === undefined || now - stored.terminatedAt >= REPEAT_AFTER_MS;
    return same && due ? { phase: 'terminating', terminatedAt: now } : undefined;
  });
  if (!won) return { outcome: 'later', reason: 'It is being terminated, or taken back' };
  holding.assertHeld();
  if ((await tools.capacity.terminate(instanceId, { decrement })) === 'atMinimum') {
    return { outcome: 'later', reason: 'Its group has reached its minimum' };
  }
  return { outcome: 'terminating' };
}
