import { describeSlot, type Headroom, type Slot } from '../headroom';
import { getOrAdd } from '../lists';
import type { Size } from '../model';
import { type Host, suits, timesInto } from '../placement/host';
import type { Room } from '../placement/room';

const RESOURCES = ['cpu', 'memoryMiB'] as const;

/** Holds removals to the headroom, with a margin, so that the next task does not bring the instance back. */
export class HeadroomGuard {
  /** The slots that each zone has to keep in the room. One that lacked headroom need only keep what it had. */
  private readonly wanted = new Map<string, Map<Slot, number>>();
  private readonly parked = new Set<Host>();

  constructor(
    private readonly room: Room,
    private readonly headroom: Headroom,
    /** Zones that need headroom even when they have no host in the room. */
    private readonly occupied: ReadonlySet<string>,
  ) {
    for (const slot of headroom.slots) {
      for (const zone of slot.zones) {
        const slots = room.slotsIn(zone, slot.workload, headroom.count);
        if (slots > 0) getOrAdd(this.wanted, zone, () => new Map()).set(slot, slots);
      }
    }
  }

  get slots(): Size[] {
    return this.headroom.count > 0 ? this.headroom.slots.map(({ workload }) => workload) : [];
  }

  guards(zone: string): boolean {
    return (this.wanted.get(zone)?.size ?? 0) > 0;
  }

  /** The slots that it will have once it is empty need not be kept elsewhere. */
  countParked(host: Host): void {
    if (this.parked.has(host)) return;
    this.parked.add(host);
    const wanted = this.wanted.get(host.zone);
    for (const [slot, slots] of wanted ?? []) {
      const left = slots - (suits(host, slot.workload) ? timesInto(host.capacity, slot.workload) : 0);
      if (left > 0) wanted?.set(slot, left);
      else wanted?.delete(slot);
    }
  }

  /** The zones whose headroom so many moved tasks could use up, if each spoiled a slot. */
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

  whyBroken(zones: Iterable<string>): string | undefined {
    const { room, headroom } = this;
    const isLast = room.zoneNames().length === 0 && this.parked.size === 0;
    if (isLast && headroom.fixed && this.slots.length > 0) return 'It holds the headroom';
    for (const zone of zones) {
      if (room.hostsIn(zone) === 0 && !this.occupied.has(zone)) continue;
      for (const [{ workload }, slots] of this.wanted.get(zone) ?? []) {
        if (room.slotsIn(zone, workload, slots) < slots)
          return `${zone} would have no headroom for ${describeSlot(workload)}`;
        if (!hasMargin(room.freeIn(zone), workload, slots)) return `${zone} would keep too thin a margin`;
      }
    }
    return undefined;
  }
}

const hasMargin = (free: Size, task: Size, slots: number): boolean =>
  RESOURCES.every((resource) => free[resource] >= slots * task[resource] + Math.ceil(task[resource] / 2));
