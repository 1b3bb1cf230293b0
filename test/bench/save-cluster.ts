import { writeFileSync } from 'node:fs';
import { createReaders } from '../../lambdas/aws/read/readers';
import { readCluster } from '../../lambdas/control/observe';
import { Cloud } from '../../sim/cloud';
import { Host } from '../../sim/platform/host';
import { parseScenario } from '../../sim/scenario/parse';
import { settingsFor } from '../../sim/scenario/settings';
import { stageScenario } from '../../sim/scenario/stage';
import { World } from '../../sim/world';
import { largeCluster } from './large-cluster';

/** Has the simulated ECS place the tasks, and saves what the real readers make of it. */
export async function saveCluster(file: string, instances: number): Promise<void> {
  const scenario = parseScenario(largeCluster(instances));
  const settings = settingsFor(scenario, {});
  const cloud = new Cloud(scenario.seed);
  const { name } = stageScenario(scenario, cloud, new World(cloud), settings.clusterTagKey);
  const runtime = new Host(cloud, {}).runtimeFor();
  const reading = readCluster(createReaders(runtime, settings, 'bench'), name, { clock: runtime.clock, settings });
  const cluster = await cloud.clock.finish(reading);
  writeFileSync(file, JSON.stringify({ cluster, now: cloud.clock.now() }));
}
