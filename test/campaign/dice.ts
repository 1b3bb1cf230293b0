import { Cloud } from '../../sim/cloud';

/** Seeded choices. Each label has its own stream, so that a change to one part leaves the others' draws alone. */
export class Dice {
  private readonly random: () => number;

  constructor(seed: number, label: string) {
    this.random = new Cloud(seed).random(`campaign ${label}`);
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** A whole number, either end included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  among<T>(items: Iterable<T>): T | undefined {
    const all = [...items];
    return all[this.between(0, all.length - 1)];
  }

  pick<const T>(first: T, ...others: T[]): T {
    return others[this.between(-1, others.length - 1)] ?? first;
  }
}
