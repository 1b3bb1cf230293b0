// Seeded clusters that use every placement feature, in the simulator's world, with the pure decision in charge.
import { createReaders } from '../../lambdas/aws/read/readers';
import { readCluster } from '../../lambdas/control/observe';
import { preview } from '../../lambdas/core/preview';
import { Cloud } from '../../sim/cloud';
import { Platform } from '../../sim/platform';
import { parseScenario } from '../../sim/scenario/parse';
import { stageScenario } from '../../sim/scenario/stage';
import { World } from '../../sim/world';
import { settings as settingsWith, ZONES } from '../support/clusters';

/** `SEEDS=200 npx vitest run test/properties` tries more. */
export const seeds = (usual: number): number[] =>
  Array.from({ length: Number(process.env.SEEDS ?? usual) }, (_, index) => index + 1);

export function diceFor(seed: number) {
  const random = new Cloud(seed).random('properties');
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  return {
    between,
    chance: (share: number) => random() < share,
    pick: <T>(...items: T[]) => items[between(0, items.length - 1)],
  };
}

function randomGroups({ between, chance, pick }: ReturnType<typeof diceFor>, mostInstances: number) {
  const group = (name, instanceTypes, more = {}) => ({
    ...{ name, instanceTypes, zones: pick(1, 2, 3, 3), desired: between(1, mostInstances), bootSeconds: 60 },
    ...{ trunking: chance(0.3), provider: { name: `${name}-cp` }, ...more },
  });
  const others = [
    group('arm', ['m6g.xlarge']),
    group('gpu', ['g4dn.xlarge'], { desired: between(0, 2) }),
    group('windows', ['m5.xlarge'], { os: 'windows', trunking: false }),
    group('cache', ['r5.xlarge'], { registers: { attributes: { role: 'cache' }, reservedPorts: ['tcp/80'] } }),
  ];
  return [group('main', pick(['m5.xlarge'], ['c5.2xlarge'], ['m5.large'])), ...others.filter(() => chance(0.3))];
}

export function randomScenario(seed: number, mostInstances: number) {
  const dice = diceFor(seed);
  const { between, chance, pick } = dice;
  const groups = randomGroups(dice, mostInstances);
  const feature = () =>
    pick<object>(
      {},
      { ports: [pick('tcp/80', 'tcp/53', 'udp/53')] },
      { awsvpc: true },
      { awsvpc: true, zones: ZONES.slice(...pick([0, 1], [1, 3])) },
      { distinctInstance: true },
      { gpus: 1 },
      { architecture: pick('arm64', 'x86_64') },
      { os: pick('linux', 'windows') },
      { memberOf: [pick('attribute:role == cache', 'attribute:ecs.instance-type =~ m.*', 'attribute:role !exists')] },
      { memberOf: [`attribute:ecs.availability-zone != ${pick(...ZONES)}`] },
      { capacityProviders: groups.slice(0, 2).map(({ provider }) => ({ ...provider, weight: between(1, 3) })) },
      { placement: 'binpack' },
      { minimumHealthyPercent: 50, maximumPercent: pick(100, 150) },
    );
  const replicas = Array.from({ length: between(1, 5) }, (_, index) => ({
    ...{ name: `service-${index}`, cpu: 128 * between(1, 14), memory: 256 * between(1, 24), desired: between(1, 8) },
    ...(chance(0.7) && feature()),
    ...(chance(0.2) && feature()),
  }));
  const daemons = [
    { name: 'logs', daemon: true, cpu: 128, memory: 256, ...pick({}, { ports: ['udp/53'] }, { awsvpc: true }) },
    { name: 'monitor', daemon: true, cpu: 256, memory: 512, memberOf: ['attribute:ecs.instance-type =~ m5.*'] },
  ];
  return { seed, groups, services: [...daemons.filter(() => chance(0.3)), ...replicas] };
}

/** Nothing is deployed: a test asks for plans, and carries them out by hand. */
export function unattended(scenario, changes = {}) {
  const cloud = new Cloud(scenario.seed);
  const settings = settingsWith(changes);
  const cluster = stageScenario(parseScenario(scenario), cloud, new World(cloud), settings.clusterTagKey);
  const runtime = new Platform(cloud).runtimeFor();
  async function plan() {
    const readers = createReaders(runtime, settings, 'properties');
    const seen = await cloud.clock.finish(readCluster(readers, cluster.name, { clock: runtime.clock, settings }));
    return preview(seen, settings, cloud.clock.now());
  }
  const waiting = () => Object.fromEntries([...cluster.services.values()].map(({ name, waiting }) => [name, waiting]));
  const grow = (name, count) => cluster.resizeGroup(name, { desired: cluster.groups.get(name).desired + count });
  const terminate = ({ id }) =>
    cloud.services
      .get('autoscaling')
      .TerminateInstanceInAutoScalingGroup.handle({ InstanceId: id, ShouldDecrementDesiredCapacity: true });
  return { cluster, plan, waiting, grow, terminate, run: (minutes) => cloud.clock.advance(minutes * 60_000) };
}
