// Where ECS holds hosts equal its choice is unknown, and so is the order in which it moves services. A removal has to
// survive the choices that would hurt it most.

import type { Layout } from '../assess/layout';
import type { Size, Task } from '../model/cluster';
import { fits, type Host, timesInto } from '../placement/host';
import type { Room, TieBreak } from '../placement/room';
import { dependsOnNeighbours, type Workload } from '../placement/workload';
import { isPresent, sumOf } from '../util/lists';
import type { HeadroomGuard } from './headroom-guard';

interface Move {
  readonly room: Room;
  readonly host: Host;
  readonly load: readonly Workload[];
  readonly guard: HeadroomGuard | undefined;
  /** Expected tasks that have to keep their room. */
  readonly expected: readonly Size[];
}

/** One way in which ECS might move the load. */
interface MoveOrder {
  readonly order: readonly Workload[];
  readonly tieBreak: TieBreak;
}

/** What has to find room when the host drains: these of its tasks, and those that were to go there. */
export const loadOf = ({ workloads }: Layout, host: Host, tasks: readonly Task[]): Workload[] => [
  ...tasks.map((task) => workloads.ofTask(task)).filter(isPresent),
  ...host.assigned,
];

/** Where they went is not known, so each takes the emptiest of the hosts that ECS holds equal. */
export function takeRoomOfJustPlaced({ room, justPlaced }: Layout): void {
  for (const { workload, count } of justPlaced) room.placeUpTo(count, workload, (host) => host[room.scarce]);
}

/** Closes the host and places its load. When that cannot be relied on, says why and leaves the room as it was. */
export function moveInTheWorstCase(move: Move): string | undefined {
  const { room, guard } = move;
  // Small tasks that go first can break up the space that a large one needs.
  const order = smallestFirst(room, move.load);
  const largest = order.at(-1);
  // On a full cluster most instances stay for this reason, which takes no trial to find.
  if (largest && !dependsOnNeighbours(largest) && !fitsElsewhere(move, largest)) return noRoomFor(largest);
  const tryOut = (ordering: MoveOrder, keep: boolean) =>
    room.attempt(
      () => moveLoad({ ...move, load: ordering.order }, ordering.tieBreak),
      (reason) => keep && reason === undefined,
    );
  for (const ordering of otherBadOrderings({ ...move, load: order })) {
    const reason = tryOut(ordering, false);
    if (reason) return reason;
  }
  const atRisk = [...order.slice(-1), ...(guard?.slots ?? []), ...move.expected];
  return tryOut({ order, tieBreak: againstFit(room, atRisk) }, true);
}

/** The others move first, and take the last room that it has; with `staysIn`, the last outside that zone. */
export function withKindLast(room: Room, load: readonly Workload[], kind: Workload, staysIn?: string): MoveOrder[] {
  const order = smallestFirst(room, load);
  const tieBreak = againstTask(room, kind, staysIn);
  return [order, order.toReversed()].map((one) => ({ order: withLast(one, kind), tieBreak }));
}

const smallestFirst = ({ scarce }: Room, load: readonly Workload[]) => load.toSorted((a, b) => a[scarce] - b[scarce]);

const withLast = (load: readonly Workload[], kind: Workload): Workload[] => [
  ...load.filter((one) => one !== kind),
  ...load.filter((one) => one === kind),
];

const fitsElsewhere = ({ room, host }: Move, workload: Workload): boolean =>
  room.hasHostsFor(workload, room.isOpen(host) && fits(host, workload) ? 2 : 1);

const noRoomFor = ({ name }: Workload): string => `A task of ${name} would not be sure of room elsewhere`;

function* otherBadOrderings({ room, host, load, guard }: Move): Generator<MoveOrder> {
  for (const zone of guard?.zonesAtRisk(host, load.length) ?? []) {
    yield { order: load, tieBreak: againstZone(room, zone, guard?.slots ?? []) };
  }
  const kinds = new Set(load);
  if (kinds.size < 2) return;
  for (const kind of kinds) {
    // Each other task can take the place on one host at most. The host that is being emptied may be among those counted.
    if (!room.hasHostsFor(kind, load.length + 1))
      yield { order: withLast(load, kind), tieBreak: againstTask(room, kind) };
    const staysIn = onlyZoneLeft({ room, host }, kind);
    if (staysIn) yield* withKindLast(room, load, kind, staysIn);
  }
}

/** For a service that is in two zones, and in one of them by this host alone: the other. */
function onlyZoneLeft({ room, host }: Pick<Move, 'room' | 'host'>, { taskGroup }: Workload): string | undefined {
  const spread = room.spreadOf(taskGroup);
  if (spread.size !== 2 || spread.get(host.zone) !== host.tasksByGroup.get(taskGroup)) return undefined;
  return [...spread.keys()].find((zone) => zone !== host.zone);
}

function moveLoad({ room, host, load, guard }: Move, tieBreak: TieBreak): string | undefined {
  const spreadOut = [...new Set(load)].filter(({ taskGroup }) => room.spreadOf(taskGroup).size > 1);
  room.close(host);
  for (const workload of load) {
    const target = room.place(workload, tieBreak);
    if (!target || (target.unlisted && dependsOnNeighbours(workload))) return noRoomFor(workload);
    // The tasks that are still to move can only take more room.
    const lost = guard?.whyNoHeadroomIn(target.zone);
    if (lost) return lost;
  }
  const inOneZone = spreadOut.find(({ taskGroup }) => room.spreadOf(taskGroup).size < 2);
  return inOneZone ? `${inOneZone.name} would be left in one zone` : guard?.whyBroken(host.zone);
}

/** How many places for tasks of these sizes the host would lose. */
function placesLost(host: Host, workload: Workload, sizes: readonly Size[]): number {
  const after = { cpu: host.cpu - workload.cpu, memoryMiB: host.memoryMiB - workload.memoryMiB };
  return sumOf(sizes, (size) => timesInto(host, size) - timesInto(after, size) || 0);
}

const freeShare = (room: Room, host: Host): number => host[room.scarce] / host.capacity[room.scarce];

/** Takes the space that large tasks need, crowds a service into one zone, and otherwise starts on the emptiest host. */
const againstFit =
  (room: Room, sizes: readonly Size[]): TieBreak =>
  (host, workload) => {
    const crowds = !workload.spreadsOverZones && room.spreadOf(workload.taskGroup).has(host.zone);
    return 2 * (placesLost(host, workload, sizes) + Number(crowds)) + freeShare(room, host);
  };

/** Sends all that it can to one zone, and there to the host that is nearest to losing a slot. */
const againstZone =
  (room: Room, zone: string, slots: readonly Size[]): TieBreak =>
  (host, workload) => {
    if (host.zone !== zone) return -1;
    const hasSlot = slots.some((slot) => timesInto(host, slot) > 0);
    return hasSlot ? 2 * (1 + placesLost(host, workload, slots)) - freeShare(room, host) : 0;
  };

/** Fills the few hosts on which one kind of task could run. */
const againstTask =
  (room: Room, kind: Workload, exceptIn?: string): TieBreak =>
  (host, workload) =>
    host.zone !== exceptIn && fits(host, kind)
      ? 2 * (1 + placesLost(host, workload, [kind])) - freeShare(room, host)
      : 0;
