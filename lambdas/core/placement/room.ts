import type { Size } from '../model/cluster';
import { getOrAdd, sumOf, tally } from '../util/lists';
import { assign, fits, type Host, reserve, slotsFor } from './host';
import { HostIndex } from './host-index';
import type { Workload } from './workload';

/**
 * How many hosts that fit are compared in each zone. They are visited roughly best first, so the others
 * would seldom win, and a decision's cost stays linear in the size of the cluster.
 */
const MOST_COMPARED = 48;

const NO_TASKS: ReadonlyMap<string, number> = new Map();

/** Scores hosts that ECS holds equal; the highest gets the task. ECS's own tie-break is unknown. */
export type TieBreak = (host: Host, workload: Workload) => number;

interface RankedHost {
  readonly host: Host;
  readonly rank: number;
  readonly score: number;
}

const beats = (rank: number, score: number, best: RankedHost | undefined): boolean =>
  !best || rank < best.rank || (rank === best.rank && score > best.score);

/** The hosts that take tasks, and where ECS would put the next one. */
export class Room {
  readonly scarce: keyof Size;
  /** The host of each task that has been placed, in order. */
  readonly placedOn: Host[] = [];
  private readonly largest: number;
  private readonly zones = new Map<string, HostIndex>();
  private readonly open = new Set<Host>();
  /** By task group, then zone. Tasks on closed hosts do not count, as for ECS. */
  private readonly spread = new Map<string, Map<string, number>>();
  private undoSteps: (() => void)[] | undefined;

  constructor(hosts: readonly Host[]) {
    const freeShare = (resource: keyof Size) => sumOf(hosts, (host) => host[resource] / host.capacity[resource]);
    this.scarce = freeShare('memoryMiB') < freeShare('cpu') ? 'memoryMiB' : 'cpu';
    this.largest = hosts.reduce((most, host) => Math.max(most, host.capacity[this.scarce]), 1);
    for (const host of hosts) this.add(host);
  }

  add(host: Host): void {
    this.admit(host);
    this.undoSteps?.push(() => this.dismiss(host));
  }

  isOpen(host: Host): boolean {
    return this.open.has(host);
  }

  hostsIn(zone: string): number {
    return this.zones.get(zone)?.size ?? 0;
  }

  freeIn(zone: string): Size {
    return this.zones.get(zone)?.free ?? { cpu: 0, memoryMiB: 0 };
  }

  /** In all zones together. */
  freeOf(resource: keyof Size): number {
    return sumOf(this.zones.values(), ({ free }) => free[resource]);
  }

  /** The zones that have a host. */
  zoneNames(): string[] {
    return [...this.zones.keys()].filter((zone) => this.hostsIn(zone) > 0);
  }

  /** The tasks of a task group in each zone that has one. */
  spreadOf(taskGroup: string): ReadonlyMap<string, number> {
    return this.spread.get(taskGroup) ?? NO_TASKS;
  }

  /** How many of the task the zone has room for, counted no further than `enough`. */
  slotsIn(zone: string, workload: Workload, enough: number): number {
    let slots = 0;
    this.zones.get(zone)?.visit(workload, 'emptiest', (host) => {
      slots += slotsFor(host, workload);
      return slots < enough;
    });
    return Math.min(slots, enough);
  }

  /** Whether at least this many hosts could each take the task. */
  hasHostsFor(workload: Workload, enough: number): boolean {
    let hosts = 0;
    for (const hostIndex of this.zones.values()) {
      hostIndex.visit(workload, 'emptiest', (host) => {
        if (fits(host, workload)) hosts++;
        return hosts < enough;
      });
    }
    return hosts >= enough;
  }

  /** Puts one task where ECS would; without a tie-break, on the fullest of equals. Undefined when it fits nowhere. */
  place(workload: Workload, tieBreak?: TieBreak): Host | undefined {
    const host = this.choose(workload, tieBreak);
    if (!host) return undefined;
    const hostIndex = this.indexOf(host);
    const position = hostIndex.remove(host);
    assign(host, workload);
    hostIndex.add(host);
    this.countTasks(workload.taskGroup, host.zone, 1);
    this.placedOn.push(host);
    this.undoSteps?.push(() => {
      hostIndex.remove(host);
      reserve(host, workload, -1);
      host.assigned.pop();
      hostIndex.add(host, position);
      this.countTasks(workload.taskGroup, host.zone, -1);
      this.placedOn.pop();
    });
    return host;
  }

  /** Returns how many of the tasks found room. */
  placeUpTo(count: number, workload: Workload, tieBreak?: TieBreak): number {
    let placed = 0;
    while (placed < count && this.place(workload, tieBreak)) placed++;
    return placed;
  }

  /** Takes the host out of the room, as DRAINING does: it gets no more tasks. */
  close(host: Host): void {
    if (!this.isOpen(host)) return;
    const position = this.dismiss(host);
    this.undoSteps?.push(() => this.admit(host, position));
  }

  /**
   * Runs the changes, and undoes them unless `keep` accepts their result. The order of equal hosts is restored too, or
   * the same proof would hold or fail by what had been tried before it.
   */
  attempt<T>(changes: () => T, keep: (result: T) => boolean): T {
    const outer = this.undoSteps;
    const steps = outer ?? [];
    const start = steps.length;
    this.undoSteps = steps;
    const result = changes();
    if (!keep(result)) while (steps.length > start) steps.pop()?.();
    this.undoSteps = outer;
    return result;
  }

  /** Runs the changes, and always undoes them. */
  tryOut<T>(changes: () => T): T {
    return this.attempt(changes, () => false);
  }

  private choose(workload: Workload, tieBreak?: TieBreak): Host | undefined {
    const spread = workload.spreadsOverZones ? this.spreadOf(workload.taskGroup) : NO_TASKS;
    // First the zones with the fewest of its tasks, then those with the next fewest, until one has room.
    for (let fewest = 0; fewest < Number.POSITIVE_INFINITY; ) {
      let nextFewest = Number.POSITIVE_INFINITY;
      let best: RankedHost | undefined;
      for (const hostIndex of this.zones.values()) {
        const tasks = spread.get(hostIndex.zone) ?? 0;
        if (tasks > fewest) nextFewest = Math.min(nextFewest, tasks);
        const choice = tasks === fewest ? bestOf(hostIndex, workload, tieBreak) : undefined;
        // When zones tie, ECS may pick the zone first, so a better-ranked instance in one of them must not decide.
        const rank = workload.spreadsOverZones ? best?.rank : choice?.rank;
        if (choice && beats(rank ?? 0, choice.score, best)) best = choice;
      }
      if (best) return best.host;
      fewest = nextFewest;
    }
    return undefined;
  }

  private indexOf({ zone }: Host): HostIndex {
    return getOrAdd(this.zones, zone, () => new HostIndex(zone, this.scarce, this.largest));
  }

  private admit(host: Host, position?: number): void {
    this.open.add(host);
    for (const [taskGroup, count] of host.tasksByGroup) this.countTasks(taskGroup, host.zone, count);
    this.indexOf(host).add(host, position);
  }

  /** Returns its position in its zone's index. */
  private dismiss(host: Host): number {
    this.open.delete(host);
    for (const [taskGroup, count] of host.tasksByGroup) this.countTasks(taskGroup, host.zone, -count);
    return this.indexOf(host).remove(host);
  }

  private countTasks(taskGroup: string, zone: string, change: number): void {
    const byZone = getOrAdd(this.spread, taskGroup, () => new Map<string, number>());
    tally(byZone, zone, change);
  }
}

function bestOf(hostIndex: HostIndex, workload: Workload, tieBreak?: TieBreak): RankedHost | undefined {
  const { prefers } = workload;
  const packs = prefers === 'cpu' || prefers === 'memoryMiB';
  let best: RankedHost | undefined;
  let compared = 0;
  hostIndex.visit(workload, packs || !tieBreak ? 'fullest' : 'emptiest', (host) => {
    if (!fits(host, workload)) return true;
    const rank = packs ? host[prefers] : prefers === 'fewest' ? (host.tasksByGroup.get(workload.taskGroup) ?? 0) : 0;
    if (!best || rank <= best.rank) {
      const score = tieBreak ? tieBreak(host, workload) : -host[hostIndex.scarce];
      if (beats(rank, score, best)) best = { host, rank, score };
    }
    const unbeatable = !tieBreak && rank === 0;
    return !unbeatable && ++compared < MOST_COMPARED;
  });
  return best;
}
