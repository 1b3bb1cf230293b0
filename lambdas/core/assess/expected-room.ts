import type { Size } from '../model/cluster';
import type { Host } from '../placement/host';
import { copyOf } from '../placement/host';
import { Room } from '../placement/room';
import type { Workload } from '../placement/workload';
import { gather } from '../util/lists';
import type { ExpectedTasks } from './forecast/expected';

/**
 * One list of expected tasks, packed into copies of the hosts. ECS knows nothing of these tasks, so they must not sway
 * where the model puts real ones. Instead they are packed again around those.
 */
export class ExpectedRoom {
  readonly placed: ExpectedTasks[] = [];
  readonly leftOver: ExpectedTasks[] = [];
  private readonly room: Room;
  /** By EC2 id. A host that has room for none of the tasks has no copy. */
  private readonly copies = new Map<string, Host>();

  constructor(list: readonly ExpectedTasks[], hosts: readonly Host[]) {
    const least = (resource: keyof Size) => Math.min(...list.map(({ workload }) => workload[resource]));
    const [cpu, memoryMiB] = [least('cpu'), least('memoryMiB')];
    for (const host of hosts) if (host.cpu >= cpu && host.memoryMiB >= memoryMiB) this.copies.set(host.id, blank(host));
    this.room = new Room([...this.copies.values()]);

    const { scarce } = this.room;
    for (const expected of list.toSorted((a, b) => b.workload[scarce] - a.workload[scarce])) {
      // Wherever there is room ECS will find it, so the service's own way of spreading does not matter.
      const workload: Workload = { ...expected.workload, spreadsOverZones: false, prefers: 'unknown' };
      const count = this.room.placeUpTo(expected.count, workload);
      if (count > 0) this.placed.push({ ...expected, count });
      if (count < expected.count) this.leftOver.push({ ...expected, count: expected.count - count });
    }
  }

  /**
   * Takes in that hosts have gone or changed. If every task still has room, and `andThen` agrees, it stays so.
   * Otherwise nothing changes.
   */
  update(gone: readonly Host[], changed: readonly Host[], andThen: () => boolean): boolean {
    const { room, copies } = this;
    const old = gather([...gone, ...changed], ({ id }) => [copies.get(id) ?? []].flat());
    const displaced = gather(old, ({ assigned }) => assigned).sort((a, b) => b[room.scarce] - a[room.scarce]);
    const fresh = changed.map(blank);
    const holds = room.attempt(
      () => {
        for (const copy of old) room.close(copy);
        for (const copy of fresh) room.add(copy);
        return displaced.every((workload) => room.place(workload)) && andThen();
      },
      (held) => held,
    );
    if (!holds) return false;
    for (const { id } of gone) copies.delete(id);
    for (const copy of fresh) copies.set(copy.id, copy);
    return true;
  }
}

const blank = (host: Host): Host => ({ ...copyOf(host), assigned: [] });
