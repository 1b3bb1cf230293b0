import type { Instance } from './ec2/instance';
import type { Market, Pool } from './ec2/market';
import type { Group } from './groups/group';
import type { Purchase } from './spec';
import type { Size } from './views';

interface PricedSize extends Size {
  readonly usdPerHour: number;
}

/**
 * The least that a demand can cost: the cheapest mix of the groups' types that covers its CPU and its memory, if
 * instances came in fractions and tasks could be split. That linear program has two constraints, so its optimum is the
 * most that the demand comes to at any prices for CPU and memory at which no type is worth more than it costs.
 */
export class LowerBound {
  private readonly pools = new Map<string, { pool: Pool; size: Size }>();
  private unitPrices: Size[] | undefined;

  constructor(private readonly market: Market) {}

  /** Spot counts where the owner allows it, so that the bound is the same under every policy. */
  addGroup(group: Group): void {
    const { spec, tags, onDemandPercent } = group;
    const isTagged = tags['ecs-headroom:spot']?.trim().toLowerCase() === 'use-spot';
    const maySpot = spec.templateAsksForSpot || onDemandPercent < 100 || isTagged;
    const purchases: Purchase[] = maySpot ? ['on-demand', 'spot'] : ['on-demand'];
    for (const { type } of group.offers) {
      const { cpu = type.registers.cpu, memory = type.registers.memory } = spec.registers ?? {};
      for (const zone of group.zones)
        for (const purchase of purchases) this.add({ type, zone, purchase }, { cpu, memory });
    }
  }

  /** One that is there from the start may be of a kind that its group no longer launches. */
  addInstance({ type, zone, purchase, registered }: Instance): void {
    this.add({ type, zone, purchase }, registered);
  }

  forgetPrices(): void {
    this.unitPrices = undefined;
  }

  usdPerHour(demand: Size): number {
    this.unitPrices ??= highestUnitPrices(this.cheapestOfEachSize());
    return this.unitPrices.reduce((most, prices) => Math.max(most, worthOf(demand, prices)), 0);
  }

  private add(pool: Pool, size: Size): void {
    const key = [pool.type.name, pool.zone, pool.purchase, size.cpu, size.memory].join();
    if (this.pools.has(key)) return;
    this.pools.set(key, { pool, size });
    this.forgetPrices();
  }

  private cheapestOfEachSize(): PricedSize[] {
    const dearestFirst = [...this.pools.values()]
      .map(({ pool, size }) => ({ ...size, usdPerHour: this.market.price(pool) }))
      .sort((a, b) => b.usdPerHour - a.usdPerHour);
    return [...new Map(dearestFirst.map((each) => [`${each.cpu} ${each.memory}`, each])).values()];
  }
}

const worthOf = (size: Size, prices: Size): number => size.cpu * prices.cpu + size.memory * prices.memory;

/** The corners of the allowed prices: one resource is free, or two types are each worth just what they cost. */
function highestUnitPrices(types: readonly PricedSize[]): Size[] {
  const corners = types.flatMap((a, index) => [
    { cpu: a.usdPerHour / a.cpu, memory: 0 },
    { cpu: 0, memory: a.usdPerHour / a.memory },
    ...types.slice(0, index).map((b) => {
      const determinant = a.cpu * b.memory - b.cpu * a.memory;
      return {
        cpu: (a.usdPerHour * b.memory - b.usdPerHour * a.memory) / determinant,
        memory: (b.usdPerHour * a.cpu - a.usdPerHour * b.cpu) / determinant,
      };
    }),
  ]);
  const isAllowed = (prices: Size) =>
    prices.cpu >= 0 && prices.memory >= 0 && types.every((type) => worthOf(type, prices) <= type.usdPerHour + 1e-9);
  return corners.filter(isAllowed);
}
