// Whether one launch gave what it was for.

import type { Task } from '../../model/cluster';
import { isEnding } from '../../model/groups';
import type { Inputs } from '../../model/inputs';
import type { LaunchRecord } from '../../model/memory';
import { placedTasksOf } from '../../model/services';
import { ZoneCounts } from '../../model/zone-counts';
import { type Host, mightFit, reserve, suits, timesInto } from '../../placement/host';
import type { Workload } from '../../placement/workload';
import { HOUR, MINUTE } from '../../util/time';
import type { Forecast } from '../forecast';
import { type ManagedGroup, samplesIn } from '../groups';
import type { Headroom } from '../headroom';
import type { Layout } from '../layout';
import { emptied } from '../parked';
import { placementFailureOf } from '../service-events';
import type { ServiceStates } from '../service-state';

/** How long a group may take to show what it has been asked for. */
const SHOWS_MS = MINUTE;
/** How long ECS may take to use a new instance. */
export const PLACES_MS = 3 * MINUTE;
/** ECS may only have been slow, so the room is trusted again in the end. */
const REFUSAL_LASTS_MS = 6 * HOUR;

export interface LaunchFacts extends Inputs {
  readonly groups: readonly ManagedGroup[];
  readonly layout: Layout;
  readonly headroom: Headroom;
  readonly forecast: Forecast;
  readonly services: ServiceStates;
}

interface Launched {
  readonly record: LaunchRecord;
  readonly managed: ManagedGroup;
  /** The group's instances that have registered since. */
  readonly arrived: readonly Host[];
}

/** So many misses of this kind in a row may be bad luck. */
type Miss = { readonly reason: string; readonly tolerated?: number; readonly refusedIn?: readonly string[] };

/** `inconclusive`: nothing came, which the group's own back-off answers, or what did was not needed first. */
export type Verdict = 'hit' | 'needPassed' | 'tooEarly' | 'inconclusive' | Miss;

/** `workloads` are those of that name that still wait. */
export function judgeForTasks(
  facts: LaunchFacts,
  launched: Launched,
  name: string,
  workloads: readonly Workload[],
): Verdict {
  const { layout, cluster, now } = facts;
  const { record, managed, arrived } = launched;
  if (arrived.some(({ tasks }) => tasks.some((task) => (task.service ?? task.group) === name))) return 'hit';
  const isUnread = cluster.failedReads.length > 0;
  if (workloads.length === 0) return isUnread ? 'tooEarly' : 'needPassed';
  if (!record.awaited || !hasShown(launched, now)) return 'tooEarly';

  // Known before anything boots. Until then each decision would buy again, up to the group's maximum.
  const zones = zonesFor(managed, workloads);
  if (wasPassedOver(launched, zones)) return { reason: `they landed outside ${zones.join(', ')}` };

  const open = arrived.filter((host) => layout.room.isOpen(host) && zones.includes(host.zone));
  const able = open.filter((host) => workloads.some((workload) => couldHold(layout, host, workload)));
  // A type that is too small is a miss whatever runs on it. Until that is said, each decision would buy more.
  if (able.some(({ unlisted }) => unlisted || isUnread)) return 'tooEarly';
  const unused = able.filter((host) => workloads.some((one) => hasRoomFor(layout, host, one)));
  // ECS starts a large burst at its own pace, and may fill other instances first.
  const gains = workloads.some(({ service }) => service && placedTasksOf(service) > (record.placed ?? Infinity));
  if (unused.length > 0 && !gains) return judgeUnused(facts, unused, workloads);
  if (able.length > 0) return 'inconclusive';

  const unfit = [...new Set(open.map(({ instance }) => instance?.type))];
  if (managed.booting.some(({ zone, type }) => zones.includes(zone) && !unfit.includes(type))) return 'tooEarly';
  return unfit.length > 0 ? { reason: `the ${unfit.join(' and ')} that came cannot run it` } : 'inconclusive';
}

export function judgeForHeadroom({ layout, headroom, forecast, now }: LaunchFacts, launched: Launched): Verdict {
  const { record, managed, arrived } = launched;
  const { zones = [], slots: names } = record.headroom ?? {};
  const slots = [...headroom.slots, ...forecast.lists.flat()]
    .map(({ workload }) => workload)
    .filter(({ name }) => names?.includes(name) ?? true);
  const inZone = arrived.filter(({ zone }) => zones.includes(zone));
  const hasSlot = (slot: Workload) => inZone.some((host) => couldHold(layout, host, slot));
  if (slots.every(hasSlot)) return 'hit';
  if (!hasShown(launched, now)) return 'tooEarly';
  // With no cooldown, each decision would buy again, and so some instance would always be on its way.
  if (wasPassedOver(launched, zones)) return { reason: `they landed outside ${zones.join(', ')}` };
  if (managed.booting.length > 0) return 'tooEarly';
  const wanted = Math.max(1, headroom.count);
  const lacks = (zone: string) => slots.some((slot) => layout.room.slotsIn(zone, slot, wanted) < wanted);
  if (!zones.some(lacks)) return 'needPassed';
  if (inZone.length > 0) return { reason: 'the type that came is too small for it' };
  // Between tied zones a group may launch anywhere, so that many misses say nothing about the zone.
  const tolerated = managed.group.zones.length - 1;
  return arrived.length > 0 ? { reason: `they landed outside ${zones.join(', ')}`, tolerated } : 'inconclusive';
}

export const hasRoomFor = ({ room }: Layout, host: Host, workload: Workload): boolean =>
  room.isOpen(host) && (host.assigned.includes(workload) || mightFit(host, workload));

/** The group's zones in which any of these tasks may run. */
export function zonesFor(managed: ManagedGroup, workloads: readonly Workload[]): string[] {
  const suited = samplesIn(managed).filter((host) => workloads.some((workload) => suits(host, workload) !== false));
  return managed.group.zones.filter((zone) => suited.length === 0 || suited.some((host) => host.zone === zone));
}

/** The replacement of an instance that a hook holds may be hours away, and is not waited for. */
const hasShown = ({ record, managed, arrived }: Launched, now: number): boolean =>
  managed.unfilled <= managed.group.members.filter(isEnding).length &&
  (managed.booting.length + arrived.length > 0 || now - record.at >= SHOWS_MS);

/** A group launches into its emptiest zone if it can. So a zone that it has left two behind has nothing to sell. */
function wasPassedOver({ managed, arrived }: Launched, zones: readonly string[]): boolean {
  if (managed.direct) return false;
  const counts = new ZoneCounts(managed.group.zones, managed.group.members);
  const fewest = Math.min(...zones.map((zone) => counts.of(zone)));
  return [...managed.booting, ...arrived].some(({ zone }) => !zones.includes(zone) && counts.of(zone) >= fewest + 2);
}

function couldHold(layout: Layout, host: Host, workload: Workload): boolean {
  if (host.unlisted) return timesInto(host.capacity, workload) > 0;
  const empty = emptied(layout, host);
  for (const task of host.assigned) reserve(empty, task, -1);
  return mightFit(empty, workload);
}

/** We see room on them. The first may have been unlucky, such as in an agent that was slow to connect. */
function judgeUnused({ layout, now }: LaunchFacts, unused: readonly Host[], workloads: readonly Workload[]): Verdict {
  const since = Math.min(...unused.map(({ registeredAt }) => registeredAt));
  const refused = workloads.some(({ service }) => service && (placementFailureOf(service)?.at ?? 0) > since);
  if (!refused && now - since < PLACES_MS) return 'tooEarly';
  const passedOver = [...layout.hosts.values()].filter(
    (host) => host.registeredAt <= since && workloads.some((one) => hasRoomFor(layout, host, one)),
  );
  const refusedIn = [...new Set(passedOver.flatMap(({ group }) => group ?? []))];
  return { reason: 'ECS placed no task on them', tolerated: 1, refusedIn };
}

/** Tasks have started since the launch, but not in the room that ECS had left unused. So it was not merely slow. */
export function isStillRefused({ layout, now }: LaunchFacts, record: LaunchRecord): boolean {
  const { refusedIn } = record;
  if (!refusedIn || now - record.at >= REFUSAL_LASTS_MS) return false;
  const isNew = ({ service, startedAt = now }: Task) => service === record.waitingTasksOf && startedAt > record.at;
  const used = [...layout.hosts.values()].filter(({ tasks }) => tasks.some(isNew));
  const wasRefused = ({ group = '', registeredAt }: Host) =>
    group === record.group || (refusedIn.includes(group) && registeredAt <= record.at);
  return used.length > 0 && !used.some(wasRefused);
}
