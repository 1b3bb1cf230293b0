import type { Size } from '../model/cluster';
import type { Host } from './host';

const LEVELS = 64;

/** One zone's open hosts, sorted coarsely by how much they have free of the resource that runs out first. */
export class HostIndex {
  readonly free = { cpu: 0, memoryMiB: 0 };
  size = 0;
  /** No host is above this level. On a full cluster most levels are empty. */
  private highest = 0;
  private readonly levels: (Host[] | undefined)[] = Array(LEVELS + 1).fill(undefined);

  constructor(
    readonly zone: string,
    readonly scarce: keyof Size,
    private readonly largest: number,
  ) {}

  /** A host must be taken off before its free resources change, and added again after. It comes last among its equals. */
  add(host: Host, position?: number): void {
    const level = this.levelOf(host);
    this.levels[level] ??= [];
    if (position === undefined) this.levels[level].push(host);
    else this.levels[level].splice(position, 0, host);
    this.highest = Math.max(this.highest, level);
    this.count(host, 1);
  }

  /** Returns the position at which `add` puts it back where it was. */
  remove(host: Host): number {
    const level = this.levels[this.levelOf(host)] ?? [];
    const index = level.lastIndexOf(host);
    if (index < 0) throw new Error(`${host.id} was changed while it was in the room`);
    level.splice(index, 1);
    while (this.highest > 0 && !this.levels[this.highest]?.length) this.highest--;
    this.count(host, -1);
    return index;
  }

  /** Visits the hosts that may have this much free, until the visitor returns false. */
  visit(size: Size, order: 'emptiest' | 'fullest', visitor: (host: Host) => boolean): void {
    const lowest = this.levelOf(size);
    const { highest } = this;
    for (let step = 0; step <= highest - lowest; step++) {
      const level = this.levels[order === 'emptiest' ? highest - step : lowest + step];
      if (level) for (const host of level) if (!visitor(host)) return;
    }
  }

  private levelOf(size: Size): number {
    return Math.max(0, Math.min(LEVELS, Math.floor((size[this.scarce] * LEVELS) / this.largest)));
  }

  private count(host: Host, sign: 1 | -1): void {
    this.size += sign;
    this.free.cpu += sign * host.cpu;
    this.free.memoryMiB += sign * host.memoryMiB;
  }
}
