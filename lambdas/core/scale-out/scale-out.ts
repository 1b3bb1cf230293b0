import type { Context } from '../context';
import type { ManagedGroup } from '../groups/managed-group';
import type { Headroom } from '../headroom';
import { gather, groupBy } from '../lists';
import type { Layout } from '../placement/layout';
import { buyFor } from './buy';
import { Growth } from './growth';
import { zonesAwaited } from './offers';
import { buyOnEcsWord, newestRegistration, noteLaunchFor, pollComplaints } from './polling';
import { refillHeadroom } from './refill';
import { shortfallOf } from './shortfall';
import { reportUnplaceable } from './unplaceable';

export interface ScaleOut {
  readonly growths: readonly Growth[];
  /** Zones that lack headroom, and are about to get it. */
  readonly zonesToRefill: readonly string[];
}

export function planScaleOut(
  context: Context,
  layout: Layout,
  groups: readonly ManagedGroup[],
  headroom: Headroom,
): ScaleOut {
  const shortfall = shortfallOf(context, layout, headroom);
  const hopedZones = new Set([...shortfall.zones, ...zonesAwaited(groups, layout.leftOver)]);
  const growths = groups.map((managed) => new Growth(context, managed, hopedZones));
  const complaints = pollComplaints(context, layout);

  // The layout may be older than a quarantine that this decision began.
  const byWanted = groupBy(layout.leftOver, ({ workload: { service } }) => {
    if (context.isQuarantined(service?.name)) return false;
    return context.uses('PendingTasksUp') || (service !== undefined && complaints.has(service));
  });
  const stillWaiting = buyFor(growths, byWanted.get(true) ?? []);
  reportUnplaceable(context, growths, [...stillWaiting, ...(byWanted.get(false) ?? [])]);
  noteWhoWasBoughtFor(context, growths);
  buyOnEcsWord(context, layout, growths, complaints);

  for (const { host } of growths.flatMap((growth) => growth.newcomers)) shortfall.count(host);
  return { growths, zonesToRefill: refillHeadroom(context, growths, headroom, shortfall) };
}

function noteWhoWasBoughtFor(context: Context, growths: readonly Growth[]): void {
  const guests = gather(growths, ({ planned }) => gather(planned, ({ host }) => host.guests));
  const newest = newestRegistration(context);
  for (const service of new Set(guests.map((guest) => guest.service))) {
    if (service) noteLaunchFor(context, service, newest);
  }
}
