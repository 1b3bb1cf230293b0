import { describeSlot, type Headroom, type Slot } from '../headroom';
import type { Size } from '../model';
import type { Room } from '../placement/room';

const RESOURCES = ['cpu', 'memoryMiB'] as const;

/** Holds removals to the headroom, with a margin, so that the next task does not bring the instance back. */
export class HeadroomGuard {
  /** What each zone had at the start. One that lacked headroom then need only keep what it had. */
  private readonly slotsBefore = new Map<Slot, Map<string, number>>();

  constructor(
    private readonly room: Room,
    private readonly headroom: Headroom,
  ) {
    for (const slot of headroom.slots) {
      const slots = [...slot.zones].map((zone) => [zone, room.slotsIn(zone, slot.workload, headroom.count)] as const);
      this.slotsBefore.set(slot, new Map(slots));
    }
  }

  whyBroken(zones: Iterable<string>): string | undefined {
    const { room, headroom } = this;
    if (headroom.count === 0) return undefined;
    if (headroom.fixed && headroom.slots.length > 0 && room.zoneNames().length === 0) return 'It holds the headroom';
    for (const zone of zones) {
      if (room.hostsIn(zone) === 0) continue;
      for (const slot of headroom.slots) {
        const wanted = this.slotsBefore.get(slot)?.get(zone) ?? 0;
        if (wanted === 0) continue;
        if (room.slotsIn(zone, slot.workload, wanted) < wanted) {
          return `${zone} would have no headroom for ${describeSlot(slot.workload)}`;
        }
        if (!hasMargin(room.freeIn(zone), slot.workload, wanted)) return `${zone} would keep too thin a margin`;
      }
    }
    return undefined;
  }
}

const hasMargin = (free: Size, task: Size, slots: number): boolean =>
  RESOURCES.every((resource) => free[resource] >= slots * task[resource] + Math.ceil(task[resource] / 2));
