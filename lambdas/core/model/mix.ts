// A group's mix of On-Demand and Spot instances.
import type { Group, Member, Purchase } from './cluster';

type Bought = Pick<Member, 'purchase'>;

export const presentPercent = (group: Group): number =>
  group.templateAsksForSpot ? 0 : (group.mix?.onDemandPercent ?? 100);

export const percentFor = (purchase: Purchase): number => (purchase === 'spot' ? 0 : 100);

export const baseOf = (group: Group): number => group.mix?.onDemandBase ?? 0;

/** How many of a group's instances are meant to be On-Demand. Fractions round towards On-Demand. */
export function onDemandTarget(group: Group, size: number, percent: number): number {
  const base = Math.min(size, baseOf(group));
  return base + Math.ceil(((size - base) * percent) / 100);
}

/** How many of these would have to be replaced. The owner's On-Demand base would not. */
export function wrongKindCount(group: Group, members: readonly Bought[], wanted: Purchase): number {
  const onDemand = onDemandAmong(group, members);
  return wanted === 'spot' ? Math.max(0, onDemand - baseOf(group)) : members.length - onDemand;
}

/** Those that EC2 has not described are taken to follow the group's share. */
export function onDemandAmong(group: Group, members: readonly Bought[]): number {
  const least = members.filter(({ purchase }) => purchase === 'on-demand').length;
  const most = members.filter(({ purchase }) => purchase !== 'spot').length;
  return Math.max(least, Math.min(most, onDemandTarget(group, members.length, presentPercent(group))));
}

/** Beyond the base, more instances than can drain between two decisions. */
const MOST_NOTED_ABOVE_BASE = 100;

/** For the function that terminates, which does not read from EC2 how instances were bought. */
export function onDemandIdsOf(group: Group, live: readonly Member[], before?: readonly string[]): string[] | undefined {
  if (baseOf(group) === 0) return undefined;
  // A new member that EC2 has not described may be Spot, and must not stand in for one that is known.
  const isOnDemand = ({ id, purchase }: Member) =>
    purchase ? purchase === 'on-demand' : (before?.includes(id) ?? true);
  const ids = live.filter(isOnDemand).map(({ id }) => id);
  return ids.slice(0, baseOf(group) + MOST_NOTED_ABOVE_BASE);
}
