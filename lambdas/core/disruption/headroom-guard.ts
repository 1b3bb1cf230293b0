import type { Assessment } from '../assess';
import { onItsWay } from '../assess/groups';
import { describeSlot, type Headroom, type Slot } from '../assess/headroom';
import type { Layout } from '../assess/layout';
import { emptied, holdsHeadroom, isIdle, zonesOfClosedHosts } from '../assess/parked';
import type { Size } from '../model/cluster';
import { type Host, reserve, slotsFor, timesInto } from '../placement/host';
import type { Room } from '../placement/room';
import { getOrAdd, groupBy, sumOf } from '../util/lists';

const RESOURCES = ['cpu', 'memoryMiB'] as const;

/** Holds removals to the headroom, with a margin, so that the next task does not bring the instance back. */
export class HeadroomGuard {
  /** The slots that each zone has to keep in the room. One that lacked headroom need only keep what it had. */
  private readonly wanted = new Map<string, Map<Slot, number>>();
  readonly parked = new Set<Host>();
  private readonly room: Room;
  private readonly layout: Layout;
  private readonly headroom: Headroom;
  /** Zones that need headroom even when they have no host in the room. */
  private readonly occupied: ReadonlySet<string>;
  /** The hosts of each zone in which no task runs. Their slots serve the zones that lack their own. */
  private readonly unused: readonly (readonly Host[])[];
  private readonly missing = new Map<Slot, number>();

  constructor(assessment: Assessment) {
    const { layout, headroom } = assessment;
    [this.layout, this.room, this.headroom, this.occupied] = [
      layout,
      layout.room,
      headroom,
      new Set([...zonesOfClosedHosts(assessment), ...zonesAboutToBeUsed(assessment)]),
    ];
    const holders = [...layout.hosts.values()].filter((host) => holdsHeadroom(assessment, host));
    const outside = holders.filter((host) => !this.room.isOpen(host));
    for (const slot of headroom.slots) {
      for (const zone of slot.zones) {
        const parked = sumOf(outside, (host) => (host.zone === zone ? this.slotsOnceEmpty(host, slot) : 0));
        const slots = Math.min(headroom.count, parked + this.room.slotsIn(zone, slot.workload, headroom.count));
        if (slots > 0) getOrAdd(this.wanted, zone, () => new Map()).set(slot, slots);
      }
    }
    for (const host of holders) this.countParked(host);

    const open = headroom.count > 0 ? [...layout.hosts.values()].filter((host) => this.room.isOpen(host)) : [];
    const byZone = [...groupBy(open, ({ zone }) => zone).values()];
    this.unused = byZone.filter((hosts) => hosts.every((host) => isIdle(layout, host)));
    if (this.unused.length > 0) for (const slot of headroom.slots) this.missing.set(slot, this.slotsMissing(slot));
  }

  /** What the zones in use lack, less what the others have. */
  private slotsMissing({ zones, workload }: Slot): number {
    const { room, headroom, occupied } = this;
    const unused = this.unused.filter((hosts) => hosts.every(({ assigned }) => assigned.length === 0));
    const missingIn = (zone: string) => {
      const inUse = occupied.has(zone) || (room.hostsIn(zone) > 0 && !unused.some(([host]) => host?.zone === zone));
      const wanted = inUse ? headroom.count : 0;
      return wanted - room.slotsIn(zone, workload, inUse ? wanted : headroom.count * zones.size);
    };
    return Math.max(0, sumOf(zones, missingIn));
  }

  get slots(): Size[] {
    return this.headroom.count > 0 ? this.headroom.slots.map(({ workload }) => workload) : [];
  }

  /** It already counts as its zone's headroom, or once empty it would hold a slot that the zone has to keep. */
  providesHeadroomWhenEmpty(host: Host): boolean {
    const slots = [...(this.wanted.get(host.zone)?.keys() ?? [])];
    return this.parked.has(host) || slots.some((slot) => this.slotsOnceEmpty(host, slot) > 0);
  }

  private slotsOnceEmpty(host: Host, { workload }: Slot): number {
    const empty = emptied(this.layout, host);
    for (const task of host.assigned) reserve(empty, task, -1);
    return slotsFor(empty, workload);
  }

  /** The slots that it will have once it is empty need not be kept elsewhere. */
  countParked(host: Host): void {
    if (this.parked.has(host)) return;
    this.parked.add(host);
    const wanted = this.wanted.get(host.zone);
    for (const [slot, slots] of wanted ?? []) {
      const left = slots - this.slotsOnceEmpty(host, slot);
      if (left > 0) wanted?.set(slot, left);
      else wanted?.delete(slot);
    }
  }

  /** The zones whose headroom so many moved tasks could use up, if each took a slot. */
  zonesAtRisk(leaving: Host, tasks: number): string[] {
    if (tasks === 0) return [];
    const atRisk = (zone: string, [{ workload }, slots]: [Slot, number]) => {
      const safe = slots + tasks + (zone === leaving.zone ? timesInto(leaving, workload) : 0);
      return this.room.slotsIn(zone, workload, safe) < safe;
    };
    return [...this.wanted]
      .filter(([zone, slots]) => [...slots].some((one) => atRisk(zone, one)))
      .map(([zone]) => zone);
  }

  /** Once an instance has left this zone. */
  whyBroken(zone: string): string | undefined {
    const { room, headroom } = this;
    const isLast = room.zoneNames().length === 0 && this.parked.size === 0;
    if (isLast && headroom.fixed && this.slots.length > 0) return 'It holds the headroom';
    const reason = room.hostsIn(zone) > 0 || this.occupied.has(zone) ? this.whyNoHeadroomIn(zone) : undefined;
    if (reason) return reason;
    const [lost] = [...this.missing].find(([slot, before]) => this.slotsMissing(slot) > before) ?? [];
    return lost && `It holds another zone's headroom for ${describeSlot(lost.workload)}`;
  }

  whyNoHeadroomIn(zone: string): string | undefined {
    const { room } = this;
    for (const [{ workload }, slots] of this.wanted.get(zone) ?? []) {
      if (room.slotsIn(zone, workload, slots) < slots)
        return `${zone} would have no headroom for ${describeSlot(workload)}`;
      if (!hasMargin(room.freeIn(zone), workload, slots)) return `${zone} would keep too thin a margin`;
    }
    return undefined;
  }
}

const hasMargin = (free: Size, task: Size, slots: number): boolean =>
  RESOURCES.every((resource) => free[resource] >= slots * task[resource] + Math.ceil(task[resource] / 2));

/** Headroom is launched for the zone of an instance on its way, and would be launched again if it were removed. */
const zonesAboutToBeUsed = ({ groups }: Assessment): string[] =>
  groups.flatMap((managed) => (onItsWay(managed) > 0 ? managed.group.zones : []));
