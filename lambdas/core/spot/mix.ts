// A group may swap instances by itself to match its On-Demand share. So the share is never set to the goal in one
// step: it is kept at what runs, plus what is being launched, which leaves the group nothing to swap.
import type { Context } from '../context';
import type { ManagedGroup } from '../groups/managed-group';
import type { Group, Member, Purchase } from '../model';

export const presentPercent = (group: Group): number =>
  group.templateAsksForSpot ? 0 : (group.mix?.onDemandPercent ?? 100);

/** How many of a group's instances are meant to be On-Demand. Fractions round towards On-Demand. */
export function onDemandTarget(group: Group, size: number, percent: number): number {
  const base = Math.min(size, group.mix?.onDemandBase ?? 0);
  return base + Math.ceil(((size - base) * percent) / 100);
}

export const percentFor = (purchase: Purchase): number => (purchase === 'spot' ? 0 : 100);

/** The members of the other kind, or none while the owner's On-Demand base needs them all. */
export function wrongKind(group: Group, live: readonly Member[], wanted: Purchase): Member[] {
  const wrong = live.filter(({ purchase }) => purchase !== undefined && purchase !== wanted);
  return wrongKindCount(group, wrong, wanted) > 0 ? wrong : [];
}

export const wrongKindCount = (group: Group, wrong: readonly Member[], wanted: Purchase): number =>
  wrong.length - (wanted === 'spot' ? (group.mix?.onDemandBase ?? 0) : 0);

/** `added` is how far this decision raises the group's desired capacity. */
export function planMix(context: Context, managed: ManagedGroup, added: number): void {
  const { group, goal, live } = managed;
  if (!goal || group.refreshing) return;
  const size = managed.desired + added;
  // At its minimum a group replaces what we terminate, by the share that it has then.
  const replacedByGroup = ({ id }: Member) => size <= group.min && context.drains.get(id)?.cause === 'replace';
  const others = live.filter(
    (member) => member.purchase && member.purchase !== goal.purchase && !replacedByGroup(member),
  );
  const onDemand = goal.purchase === 'spot' ? others.length : size - others.length;

  const present = presentPercent(group);
  const percent = others.length === 0 ? percentFor(goal.purchase) : percentGiving(group, size, onDemand, goal.purchase);
  const arrived = percent === percentFor(goal.purchase);
  const sameEffect = onDemandTarget(group, size, percent) === onDemandTarget(group, size, present);
  const backwards = goal.purchase === 'spot' ? percent > present : percent < present && goal.replaces;
  if (percent === present || backwards || (sameEffect && !arrived)) return;

  context.plan.mixChanges.push({ group: group.name, onDemandPercent: percent, reason: goal.reason });
  if (managed.memory.spot) managed.memory.spot.changedAt = context.now;
}

/** Of the shares that give this many, the one nearest the goal, which still holds once a replaced instance has gone. */
function percentGiving(group: Group, size: number, onDemand: number, goal: Purchase): number {
  const base = group.mix?.onDemandBase ?? 0;
  if (onDemand <= base) return 0;
  const lowest = Math.floor(((onDemand - base - 1) * 100) / (size - base)) + 1;
  const highest = Math.floor(((onDemand - base) * 100) / (size - base));
  return Math.max(0, Math.min(100, goal === 'spot' ? Math.min(lowest, highest) : Math.max(lowest, highest)));
}
