// The writes to one group: its desired capacity, its mix, and the instances that it is to take in.

import { type ManagedGroup, unseenRaiseOf } from '../assess/groups';
import type { Launch, Plan, Resize } from '../model/plan';
import { ZoneCounts } from '../model/zone-counts';
import { minBy } from '../util/lists';
import { planMix } from './mix';

export function planResize(
  managed: ManagedGroup,
  launches: readonly Launch[],
  replacements: Plan['replacements'],
  now: number,
): Resize | undefined {
  const { group, memory } = managed;
  const launch = launches.find((one) => one.group === group.name && !one.requests);
  const { replacing } = { ...memory, ...replacements.get(group.name) };
  const mix = planMix(managed, launch?.count ?? 0, replacing?.byMix);
  if (!launch && !mix && managed.desired === group.desired) return undefined;

  const lastRaise = unseenRaiseOf(managed, now) ?? 0;
  const wanted = managed.desired + (launch?.count ?? 0);
  const desired = Math.min(group.max, Math.max(wanted, lastRaise));
  return { group, desired, mix, launch: desired > group.desired && desired !== lastRaise ? launch : undefined };
}

/** They are attached in several calls, and the group's zones must stay in balance between any two of them. */
export function planAttachment({ group, directLaunches }: ManagedGroup): Plan['attachments'][number] | undefined {
  if (directLaunches.toAttach.length === 0) return undefined;
  const counts = new ZoneCounts(group.zones, group.members);
  const left = new Set(directLaunches.toAttach);
  const takeNext = () => minBy(left, ({ zone }) => counts.of(zone));
  const instanceIds: string[] = [];
  for (let next = takeNext(); next; next = takeNext()) {
    left.delete(next);
    counts.add(next.zone, 1);
    instanceIds.push(next.id);
  }
  return { group: group.name, instanceIds };
}
