import { expect, test } from 'vitest';
import { explain, runSeed } from './campaign';

const SEEDS = Array.from({ length: 24 }, (_, index) => index + 1);

const TAKEOVER_SEEDS = [100, 104, 108, 112];
const FORECAST_SEEDS = [102, 106, 110, 114];
const SURPRISE_SEEDS = [101, 105, 109, 113];
const FALSE_ROOM_SEEDS = [300, 305];
const ROTATION_SEEDS = [107, 227];
const CHEAPER_SEEDS = [111, 159];
const OVERRIDE_SEEDS = [103, 118];
const RARE_SEEDS = Object.values({
  "a placement failure under a crash loop's events": 44,
  'Standby before registering': 182,
  'a second hook': 376,
  'moved tasks that could take the room of an expected one': 301_594,
  'a trial instance that looks spare while ECS backs off': 1_400_231,
  'several services that would each try the same group': 1_400_279,
  "headroom in a zone that another group's instance is on its way to": 2_701_501,
  'a replacement undone by the launches for headroom in its zone': 4_200_891,
  'two drains whose tasks crowd out one that is confined to a zone': 4_401_377,
  'tasks placed between the reads of instances and services': 4_400_787,
  'a proof that depends on the trials before it': 4_400_795,
  'an old listing of a draining instance': 4_401_880,
  'a slow scheduler that looks like a refusal of one group': 3_301_347,
});

test.each([
  ...SEEDS,
  ...RARE_SEEDS,
  ...SURPRISE_SEEDS,
  ...FALSE_ROOM_SEEDS,
  ...TAKEOVER_SEEDS,
  ...FORECAST_SEEDS,
  ...ROTATION_SEEDS,
  ...CHEAPER_SEEDS,
  ...OVERRIDE_SEEDS,
])('seed %i breaks no rule under faults, and recovers from them', async (seed) => {
  const verdict = await runSeed(seed);
  expect(verdict.violations, explain(seed, verdict)).toEqual([]);
});

test('a seed repeats exactly', async () => {
  const { trace } = await runSeed(2);
  expect(trace.length).toBeGreaterThan(10);
  expect((await runSeed(2)).trace).toEqual(trace);
});
