import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { expectNearOptimum, packChecked } from '../core/packing/optimum';

const BENCHMARKS = join(import.meta.dirname, '../../../shared/data/binpacking');
const read = (file) => readFileSync(join(BENCHMARKS, file), 'utf8');

describe('published vector packing benchmarks, in their first two dimensions', () => {
  it.each(parse(read('optima.csv'), { columns: true }))('$file needs no more bins than the best heuristic', (row) => {
    const [, capacity, , ...rows] = read(row.file)
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/).map(Number));
    const items = rows.map(([first, second, , count]) => ({ size: [first, second], count }));
    const { cost, unpacked } = packChecked(items, [{ capacity: capacity.slice(0, 2), cost: 1 }]);
    expect(Math.max(...unpacked)).toBe(0);
    expect(cost).toBeLessThanOrEqual(Number(row.best_published_heuristic_3d));
  });
});

describe.each([1, 3])('against HiGHS, with %i instance types', (types) => {
  it.each([
    { sizes: 1, copies: 500, seeds: 50 },
    { sizes: 2, copies: 20, seeds: 150 },
    { sizes: 2, copies: 2000, seeds: 150 },
    { sizes: 4, copies: 12, seeds: 200 },
    { sizes: 4, copies: 3000, scale: 1 / 4, seeds: 30 },
    { sizes: 6, copies: 100, seeds: 100 },
    { sizes: 10, copies: 8, seeds: 60 },
    { sizes: 10, copies: 2000, seeds: 30 },
  ])('$sizes sizes of up to $copies tasks', { timeout: 120_000 }, ({ seeds, ...shape }) => {
    for (let seed = 1; seed <= seeds; seed++) expectNearOptimum(seed, { ...shape, types });
  });
});

describe('two sizes so small that an instance holds dozens', () => {
  const shape = { sizes: 2, copies: 3000, scale: 1 / 8 };

  it('meet the optimum with one instance type', () => {
    for (let seed = 1; seed <= 150; seed++) expectNearOptimum(seed, { ...shape, types: 1 });
  });

  // There are too many ways to fill each type for the bounded search to try them all.
  it('cost within 1% of it with three', () => {
    for (let seed = 1; seed <= 60; seed++) expectNearOptimum(seed, { ...shape, types: 3 }, 0.01);
  });
});
