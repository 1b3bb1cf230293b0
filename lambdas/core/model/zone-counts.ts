import { sumOf } from '../util/lists';

/** How a group's instances are spread over its zones. */
export class ZoneCounts {
  private readonly counts: Map<string, number>;

  constructor(zones: readonly string[], instances: Iterable<{ readonly zone: string }> = []) {
    this.counts = new Map(zones.map((zone) => [zone, 0]));
    for (const { zone } of instances) this.add(zone, 1);
  }

  copy(): ZoneCounts {
    const copy = new ZoneCounts([]);
    for (const [zone, count] of this.counts) copy.counts.set(zone, count);
    return copy;
  }

  of(zone: string): number {
    return this.counts.get(zone) ?? 0;
  }

  /** An instance in a zone that the group has given up does not count. */
  add(zone: string, change: number): void {
    if (this.counts.has(zone)) this.counts.set(zone, this.of(zone) + change);
  }

  /** In the order in which the group would launch. It breaks ties as it likes; we hope for the zones in `wanted`. */
  emptiestFirst(wanted?: ReadonlySet<string>): string[] {
    const order = (zone: string) => this.of(zone) - (wanted?.has(zone) ? 0.5 : 0);
    return [...this.counts.keys()].sort((a, b) => order(a) - order(b));
  }

  /** How many launches go to other zones before one can go to this one. */
  launchesBefore(zone: string): number {
    return sumOf(this.counts.values(), (count) => Math.max(0, this.of(zone) - count));
  }

  /** Whether losing an instance here would leave the zones more than one apart, and further apart than here or in `present`. */
  wouldUnbalance(zone: string, present: ZoneCounts = this): boolean {
    return this.skew(zone) > Math.max(1, Math.min(this.skew(), present.skew()));
  }

  private skew(losing?: string): number {
    let most = Number.NEGATIVE_INFINITY;
    let least = Number.POSITIVE_INFINITY;
    for (const [zone, count] of this.counts) {
      most = Math.max(most, count - Number(zone === losing));
      least = Math.min(least, count - Number(zone === losing));
    }
    return most - least;
  }
}
