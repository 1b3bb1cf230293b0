// Whether a drained member may be terminated now, and whether its group's desired capacity then falls.

import type { Group, Member } from '../model/cluster';
import { hasJoined, isLive, rebalancesZones } from '../model/groups';
import type { GroupMemory } from '../model/memory';
import { baseOf } from '../model/mix';
import type { Drain } from '../model/records';
import { ZoneCounts } from '../model/zone-counts';
import type { Inspection } from '../ports/observer';
import { MINUTE } from '../util/time';
import type { Undo } from './causes';
import { CAUSES, endsInTermination, takenBack, undone } from './causes';
import { isKeptByOwner, TERMINATION_SHOWS_MS, wasTerminatedWithin } from './progress';
import type { Step } from './step';
import { CHECK_SECONDS, end, wait } from './step';

/** Launches for its zone's headroom fill the other zones first. Undoing a replacement then would start it all over. */
const LAUNCHES_REACH_ZONE_MS = 10 * MINUTE;

export interface TerminationFacts {
  readonly drain: Drain;
  readonly seen: Inspection;
  /** Undefined unless we set its size. */
  readonly group: Group | undefined;
  /** As the last decision noted them. */
  readonly onDemand: GroupMemory['onDemand'];
  /** When we last raised its desired capacity. */
  readonly raisedAt?: number;
  /** All of the cluster's. */
  readonly drains: readonly Drain[];
  readonly now: number;
}

/** Returns how to terminate it, or what its drain does instead. */
export function terminationOf(facts: TerminationFacts): { decrement: boolean } | Step {
  const { drain, seen, group, onDemand, raisedAt = 0, drains, now } = facts;
  const { chosen, scaleIn } = CAUSES[drain.cause];
  const refuse = (undo: Undo): Step => (chosen ? { kind: 'undo', undo } : end('released', undo.reason));
  const member = group?.members.find(({ id }) => id === drain.instanceId);
  if (!group) return refuse(undone('We do not set the size of its group'));
  if (!member || !isLive(member)) return terminateLater('It is no longer in service');
  if (isKeptByOwner(drain, member)) return refuse(undone('It is protected from scale-in'));
  // Without a decrement the group launches another in its place.
  if (group.desired <= group.min)
    return scaleIn ? refuse(takenBack('Its group is at its minimum')) : { decrement: false };
  // One that never joined the cluster was no part of the base, and the next might not join either.
  if (baseOf(group) > 0 && seen.instance) {
    if (!onDemand) return terminateLater('Its group has a new On-Demand base');
    const isNeeded = onDemand.includes(member.id) && otherOnDemandIn(group, facts) < baseOf(group);
    if (isNeeded) return scaleIn ? refuse(takenBack('Its group is at its On-Demand base')) : { decrement: false };
  }

  const takesNoTask = !scaleIn && !(seen.instance?.agentConnected && hasJoined(seen.instance));
  // In a full group, one that takes no task would keep a working one out while it waited.
  const keepsBalance = chosen && rebalancesZones(group) && !(takesNoTask && group.desired >= group.max);
  const turn = keepsBalance ? turnOf(group, member, drains, now) : 'now';
  if (turn === 'later') return terminateLater('Instances in other zones go first');
  if (turn === 'now' || takesNoTask) return { decrement: turn === 'now' };
  const isGrowing = raisedAt > drain.startedAt && now - raisedAt < LAUNCHES_REACH_ZONE_MS && group.desired < group.max;
  if (!scaleIn && isGrowing) return terminateLater('Waiting for a launch into its zone');
  return refuse((scaleIn ? takenBack : undone)('Without it the zones would be out of balance'));
}

export const terminateLater = (reason: string): Step => wait(CHECK_SECONDS.drained, reason);

/** A read of the group may still list those that we have just terminated. */
function otherOnDemandIn(group: Group, { drain, onDemand, drains, now }: TerminationFacts): number {
  const gone = [drain, ...drains.filter((one) => wasTerminatedWithin(one, TERMINATION_SHOWS_MS, now))];
  const stays = (member: Member) => isLive(member) && !gone.some(({ instanceId }) => instanceId === member.id);
  return group.members.filter((member) => onDemand?.includes(member.id) && stays(member)).length;
}

/** A wave keeps the zones in balance as a whole, but its instances empty in any order, and some may be taken back. */
function turnOf(group: Group, member: Member, drains: readonly Drain[], now: number): 'now' | 'later' | 'never' {
  const live = group.members.filter(isLive);
  const drainOf = new Map(drains.map((drain) => [drain.instanceId, drain]));
  const othersThat = (test: (drain: Drain, other: Member) => boolean) =>
    live.filter((other) => {
      const drain = drainOf.get(other.id);
      return other !== member && drain && test(drain, other);
    });
  const isUnbalancedWithout = (gone: readonly Member[], { zone }: Member) => {
    const staying = live.filter((other) => !gone.includes(other));
    return new ZoneCounts(group.zones, staying).wouldUnbalance(zone);
  };

  if (!isUnbalancedWithout([], member)) {
    // At worst, our latest calls have worked in this zone and failed in the others.
    const perhapsGone = othersThat((drain) => wasTerminatedWithin(drain, TERMINATION_SHOWS_MS, now));
    return isUnbalancedWithout(
      perhapsGone.filter(({ zone }) => zone === member.zone),
      member,
    )
      ? 'later'
      : 'now';
  }
  const going = othersThat(
    (drain, other) => endsInTermination(drain.cause) && drain.phase !== 'undoing' && !isKeptByOwner(drain, other),
  );
  const gone: Member[] = [];
  while (isUnbalancedWithout(gone, member)) {
    const next = going.find((other) => !gone.includes(other) && !isUnbalancedWithout(gone, other));
    if (!next) return 'never';
    gone.push(next);
  }
  return 'later';
}
