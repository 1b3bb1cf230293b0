// Seeds with overrides: hours without moves, dry runs, and a second cluster in the same stack.
import { parseScenario } from '../../sim/scenario/parse';
import type { ScenarioInput } from '../../sim/scenario/schema';
import { stageScenario } from '../../sim/scenario/stage';
import type { Simulation } from '../../sim/simulate';
import type { Sent } from './acts';
import { CHECKERS } from './checkers';
import { dryRun } from './checkers/overrides';
import { Dice } from './dice';
import { unfinishedIn } from './leftovers';
import { Watch } from './watch';

const NEIGHBOUR = 'next-door';

/** A fifth of the seeds from 100 on, and a fifth of those. */
const isOverrideSeed = (seed: number): boolean => seed >= 100 && seed % 5 === 3;
export const isDryRunSeed = (seed: number): boolean => isOverrideSeed(seed) && seed % 25 === 3;

/** The hours end with the first, so that the cluster can come to rest. */
export function withOverrides(seed: number, story: ScenarioInput): ScenarioInput {
  if (!isOverrideSeed(seed)) return story;
  const dice = new Dice(seed, 'overrides');
  const from = dice.pick(1, 8, 15);
  const overrides = [
    { cron: `${from},${from + 30} 0 * * *`, minutes: 14, settings: { disruptionBudgetPercent: 0 } },
    {
      ...{ cron: '*/10 9 * * MON', minutes: 4, timeZone: 'Asia/Tokyo' },
      settings: dice.pick<object>({ downPeriods: 3 }, { upStrategy: 'gracefully' }, { downCooldownMinutes: 4 }),
    },
    ...(isDryRunSeed(seed) ? [{ clusters: ['simulated'], settings: { dryRun: true } }] : []),
  ];
  return { ...story, settings: { ...story.settings, overrides } };
}

/** Most of these seeds deploy a second cluster, live or in a dry run, which grows and shrinks under the same faults. */
export async function addNeighbour(simulation: Simulation, seed: number) {
  const mode = isDryRunSeed(seed) ? 'live' : (['live', 'dryRun', undefined] as const)[seed % 3];
  if (!isOverrideSeed(seed) || !mode) return undefined;
  const { cloud, world, platform, settings: first } = simulation;
  const changes = [
    { atMinute: 4, desired: 14 },
    { atMinute: 16, desired: 5 },
  ];
  const scenario = parseScenario({
    cluster: NEIGHBOUR,
    behaviours: simulation.scenario.behaviours,
    groups: [{ name: NEIGHBOUR, zones: 2, max: 20, desired: 2 }],
    services: [{ name: NEIGHBOUR, cpu: 1024, memory: 2048, desired: 6, changes }],
  });
  const cluster = stageScenario(scenario, cloud, world, first.clusterTagKey);
  const overrides = [
    ...(first.overrides ?? []).map((entry) => ({ ...entry, clusters: first.clusters })),
    { clusters: [NEIGHBOUR], settings: { dryRun: mode === 'dryRun' } },
  ];
  await platform.deploy({ ...first, clusters: [...first.clusters, NEIGHBOUR], overrides });

  const scene = { ...simulation, scenario, cluster, settings: { ...first, overrides: undefined } };
  const watch = new Watch(scene);
  for (const checker of mode === 'live' ? [CHECKERS.kills, CHECKERS.bounds] : [dryRun]) checker(watch);
  return {
    watch,
    owns: ({ input }: Sent) =>
      JSON.stringify(input).includes(NEIGHBOUR) || cluster.instances.has(input.InstanceId ?? ''),
    unfinished: () => (mode === 'live' ? unfinishedIn(scene) : []),
  };
}

export type Neighbour = Awaited<ReturnType<typeof addNeighbour>>;
