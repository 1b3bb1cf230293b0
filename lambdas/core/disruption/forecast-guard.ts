import type { Assessment } from '../assess';
import { ExpectedRoom } from '../assess/expected-room';
import { describeExpected } from '../assess/forecast/expected';
import { emptied } from '../assess/parked';
import type { Size } from '../model/cluster';
import type { Host } from '../placement/host';
import { fits } from '../placement/host';
import type { Workload } from '../placement/workload';
import { minBy, sumOf } from '../util/lists';

/** Expected tasks may go anywhere, so one parked instance that would take the largest of each list serves them all. */
export function holdsExpectedWhenEmpty({ forecast: { lists }, layout }: Assessment, host: Host): boolean {
  const empty = emptied(layout, host);
  const largest = lists.map((list) => minBy(list, ({ workload }) => -workload[layout.room.scarce]));
  return largest.length > 0 && largest.every((one) => one && fits(empty, one.workload));
}

/** Holds scale-in to the room for expected tasks: those that have room now must have it afterwards. */
export class ForecastGuard {
  /** Of each list, the largest task that has room. */
  readonly largest: readonly Workload[];
  private readonly rooms: readonly ExpectedRoom[];
  private readonly onceEmpty: readonly Host[];

  constructor(
    private readonly assessment: Assessment,
    private readonly parked: ReadonlySet<Host>,
  ) {
    const { layout, forecast } = assessment;
    const all = forecast.lists.length > 0 ? [...layout.hosts.values()] : [];
    const open = all.filter((host) => layout.room.isOpen(host) && !this.parked.has(host));
    this.onceEmpty = [...parked].map((host) => emptied(layout, host));
    const hosts = [...open, ...this.onceEmpty];
    this.rooms = forecast.lists.map((list) => new ExpectedRoom(list, hosts)).filter(({ placed }) => placed.length > 0);
    this.largest = this.rooms.flatMap(({ placed }) => placed[0]?.workload ?? []);
  }

  /** Moving tasks is not worth an instance that the next small rise would bring back. It takes no trial to find. */
  whyNoMargin(going: Host, load: readonly Workload[]): string | undefined {
    if (load.length === 0) return undefined;
    const { layout, forecast } = this.assessment;
    const taken = layout.room.isOpen(going) ? [going, ...load] : load;
    const lacksMargin = ({ placed }: ExpectedRoom, resource: keyof Size) => {
      const left = layout.room.freeOf(resource) - sumOf(taken, (one) => one[resource]);
      const total = sumOf(placed, ({ workload, count }) => count * workload[resource]);
      const halfTask = Math.max(...placed.map(({ workload }) => workload[resource])) / 2;
      const wanted = total + Math.max(halfTask, forecast.dip[resource]);
      // Where not even its own tasks fit, the trial gives the better reason.
      return left >= 0 && left + sumOf(this.onceEmpty, (one) => one[resource]) < wanted;
    };
    return reasonOf(this.rooms.find((room) => lacksMargin(room, 'cpu') || lacksMargin(room, 'memoryMiB')));
  }

  /** Once `gone` is out of the room, and its tasks are on `targets`. With no objection, it counts as done. */
  whyBroken(gone: Host, targets: readonly Host[]): string | undefined {
    const changed = [...new Set(targets)].filter((host) => !this.parked.has(host));
    let needed: ExpectedRoom | undefined;
    const holdsFrom = (index: number): boolean => {
      const room = this.rooms[index];
      if (!room || room.update([gone], changed, () => holdsFrom(index + 1))) return true;
      needed ??= room;
      return false;
    };
    return holdsFrom(0) ? undefined : reasonOf(needed);
  }
}

function reasonOf(needed: ExpectedRoom | undefined): string | undefined {
  const [largest] = needed?.placed ?? [];
  return largest && `The cluster keeps ${describeExpected(largest)}`;
}
