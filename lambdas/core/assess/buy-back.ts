// A task that restarts may land in the room that is kept free. An instance is then bought, another looks spare, and so
// on without end. No proof can foresee that, so once it has happened the group keeps its size for a while.
import { isBackingOff } from '../model/backoff';
import type { Size } from '../model/cluster';
import { type Inputs, isReleased } from '../model/inputs';
import type { BuyBack } from '../model/memory';
import { primaryOf } from '../model/services';
import { sumOf } from '../util/lists';
import { timeOfDay } from '../util/time';
import { plural } from '../util/words';
import type { Forecast } from './forecast';
import { type ManagedGroup, samplesIn } from './groups';
import type { Headroom } from './headroom';
import type { Layout } from './layout';

/** Demand counts as steady within this share of one instance, so that a small job changes nothing. */
const TOLERATED_SHARE = 0.1;

interface Facts extends Inputs {
  readonly groups: readonly ManagedGroup[];
  readonly layout: Layout;
  readonly headroom: Headroom;
  readonly forecast: Forecast;
}

/** By group. One is forgotten as soon as demand falls. */
export function assessBuyBacks(facts: Facts) {
  const { groups, cluster, notes, now } = facts;
  const buyBacks = new Map<string, BuyBack>();
  let demand: Size | undefined;
  for (const managed of groups) {
    const { buyBack } = managed.memory;
    if (!buyBack || isReleased(notes, managed.name)) continue;
    demand ??= demandOf(facts);
    const hasFallen = cluster.failedReads.length === 0 && exceeds(managed, buyBack.demand, demand);
    if (!hasFallen) buyBacks.set(managed.name, buyBack);
  }
  const holds = [...buyBacks].flatMap(([group, buyBack]) => describeBuyBack(group, buyBack, now) ?? []);
  return { buyBacks, warnings: holds.map((hold) => `${hold}.`) };
}

/** Undefined unless it holds the group's size. */
export function describeBuyBack(group: string, { instances, backoff }: BuyBack, now: number): string | undefined {
  if (!backoff || !isBackingOff(backoff, now)) return undefined;
  const end = `until demand falls, or until ${timeOfDay(backoff.until)}`;
  return `Group ${group} keeps ${plural(instances, 'instance')} ${end}: ${backoff.reason}`;
}

/** The tasks that are asked for, and the room that is kept beside them. */
export function demandOf({ cluster, layout, headroom, forecast }: Facts): Size {
  const ofServices = cluster.services.flatMap((service) => {
    const primary = service.daemon ? undefined : primaryOf(service);
    const workload = primary?.onEc2 && layout.workloads.of(service, primary);
    return workload ? [{ workload, count: service.desired }] : [];
  });
  const all = [...ofServices, { workload: headroom.largest, count: headroom.count }, ...forecast.lists.flat()];
  const total = (resource: keyof Size) =>
    sumOf(all, ({ workload, count }) => count * workload[resource]) +
    sumOf(cluster.tasks, (task) => (task.service ? 0 : task[resource]));
  return { cpu: total('cpu'), memoryMiB: total('memoryMiB') };
}

/** In CPU or in memory, by more than the tolerated share of one of the group's instances. */
export function exceeds(managed: ManagedGroup, demand: Size, other: Size): boolean {
  const [sample] = samplesIn(managed);
  const isOver = (resource: keyof Size) =>
    demand[resource] - other[resource] > (sample?.capacity[resource] ?? 0) * TOLERATED_SHARE;
  return isOver('cpu') || isOver('memoryMiB');
}
