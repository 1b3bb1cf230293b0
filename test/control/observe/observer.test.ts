import { expect, it } from 'vitest';
import { TAGS } from '../../../lambdas/core/names';
import { HOUR, MINUTE } from '../../../lambdas/core/util/time';
import { account, INSTALLATION, manyServices, refuse } from './account';

const services = [{ name: 'web', desired: 6 }];
const onSpot = { group: { tags: { [TAGS.spot]: 'use-spot' } }, settings: { spotManagement: true } };

it('polls a quiet cluster in six calls, and writes nothing', async () => {
  const { start, clock, calls } = account({ instances: 50, services: manyServices(5, { desired: 50 }) });
  const { poll } = start();
  await poll();
  await clock.advance(MINUTE);
  calls.length = 0;
  expect(await poll()).toMatchObject({ failedReads: [], unlistedInstances: [] });
  expect(calls.filter((action) => action !== 'GetItem')).toHaveLength(6);
});

it.each(['DescribeAutoScalingGroups', 'DescribeContainerInstances'])('gives no view when %s fails', async (action) => {
  const { start, tamper } = account();
  tamper[action] = refuse;
  await expect(start().observe()).rejects.toThrow('Rate exceeded');
});

it.each([
  'ListServices',
  'DescribeServices',
  'ListTasks',
  'DescribeTaskDefinition',
  'DescribeCapacityProviders',
  'DescribeInstanceRefreshes',
  'DescribeLaunchTemplateVersions',
  'DescribeInstanceTypes',
  'DescribeSubnets',
  'GetItem',
])('reports a failed read while %s fails, and none afterwards', async (action) => {
  const { start, tamper } = account({ services });
  const { observe } = start();
  tamper[action] = refuse;
  const { failedReads, instances } = await observe();
  expect(failedReads).toContainEqual(expect.stringMatching(/^Could not .*: Rate exceeded\.$/));
  expect(instances).toHaveLength(3);
  tamper[action] = undefined;
  expect((await observe()).failedReads).toEqual([]);
});

it('presumes that ECS steers a provider’s group when the providers cannot be read', async () => {
  const { start, tamper } = account({ group: { provider: { name: 'cp' }, tags: { AmazonECSManaged: '' } } });
  expect((await start().observe()).groups[0].provider).toMatchObject({ name: 'cp', managedScaling: false });
  tamper.DescribeCapacityProviders = refuse;
  expect((await start().observe()).groups[0].provider).toMatchObject({ managedScaling: true });
});

it('notices an instance refresh by the next poll', async () => {
  const { prod, start, clock } = account();
  const { observe } = start();
  expect((await observe()).groups[0].refreshing).toBe(false);
  prod.startRefresh('main');
  await clock.advance(MINUTE);
  expect((await observe()).groups[0].refreshing).toBe(true);
});

it('sizes an empty group from its launch configuration', async () => {
  const { start } = account({ instances: 0, group: { launchConfiguration: true, warmPool: true } });
  const { groups, instanceTypes, subnetZones } = await start().observe();
  expect(groups).toMatchObject([{ offers: [{ type: 'm5.xlarge' }], hasWarmPool: true }]);
  expect(instanceTypes['m5.xlarge']).toMatchObject({ vcpus: 4, memoryMiB: 16384, architecture: 'x86_64' });
  expect(Object.values(subnetZones).sort()).toEqual(['us-east-1a', 'us-east-1b', 'us-east-1c']);
});

it('tells why a group lacks members', async () => {
  const { world, prod, start, clock } = account({
    ...onSpot,
    instances: 0,
    group: { ...onSpot.group, onDemandPercent: 0 },
  });
  world.startIncident({ kind: 'spotShortage' });
  await clock.advance(MINUTE);
  prod.resizeGroup('main', { desired: 2 });
  await clock.advance(MINUTE);
  const [group] = (await start().observe()).groups;
  expect(group.launchActivities[0].failure).toMatchObject({ fault: 'capacity', purchase: 'spot' });
});

it('calls an instance gone only when its agent is silent and EC2 has forgotten it', async () => {
  const { prod, start, tamper, clock } = account();
  const [id] = prod.instances.keys();
  prod.disconnectAgent(id);
  await clock.advance(10 * MINUTE);
  expect((await start().observe()).goneInstances).toEqual([]);
  tamper.DescribeInstances = () => ({ Reservations: [] });
  expect((await start().observe()).goneInstances).toEqual([id]);
});

it('finds an instance that it launched and did not attach, however old it is', async () => {
  const { start, call, clock } = account({ settings: { directLaunch: true } });
  const [{ template, subnets }] = (await start().observe()).groups;
  const launch = (installation) => {
    const tags = {
      [TAGS.launchedBy]: installation,
      [TAGS.launchedForCluster]: 'prod',
      [TAGS.launchedForGroup]: 'main',
    };
    return call('ec2', 'CreateFleet', {
      Type: 'instant',
      TargetCapacitySpecification: { TotalTargetCapacity: 1, DefaultTargetCapacityType: 'on-demand' },
      LaunchTemplateConfigs: [
        {
          LaunchTemplateSpecification: { LaunchTemplateId: template.id, Version: template.version },
          Overrides: [{ InstanceType: 'm5.xlarge', SubnetId: subnets[0] }],
        },
      ],
      TagSpecifications: [
        { ResourceType: 'instance', Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })) },
      ],
    }).Instances[0].InstanceIds[0];
  };
  const id = launch(INSTALLATION);
  launch('ecs-headroom-another');
  await clock.advance(MINUTE);
  expect((await start().observe()).unattached).toMatchObject([{ id, group: 'main', purchase: 'on-demand' }]);
  await clock.advance(2 * HOUR);
  expect((await start().observe()).unattached).toMatchObject([{ id }]);
});

it('reads prices and purchase options only for a group that asks for them', async () => {
  const plain = await account({ settings: onSpot.settings }).start().observe();
  expect(plain.prices).toEqual({ onDemand: {}, spot: {} });

  const { prices, groups } = await account(onSpot).start().observe();
  expect(prices.onDemand).toEqual({ 'm5.xlarge': 0.192 });
  expect(prices.spot['m5.xlarge']['us-east-1b']).toBeCloseTo(0.0768);
  expect(groups[0].members.map(({ purchase }) => purchase)).toEqual(['on-demand', 'on-demand', 'on-demand']);
});

it('rides out an outage of the price list on the last known price, and retries gently', async () => {
  const { start, clock, tamper, calls } = account(onSpot);
  await start().poll();
  tamper.GetProducts = refuse;
  await clock.advance(5 * HOUR);
  calls.length = 0;
  for (let minute = 0; minute < 4; minute++) {
    expect(await start().poll()).toMatchObject({ failedReads: [], prices: { onDemand: { 'm5.xlarge': 0.192 } } });
    await clock.advance(MINUTE);
  }
  expect(calls.filter((action) => action === 'GetProducts')).toHaveLength(1);
});

it('decides without a price that is slow to come', async () => {
  const { start, clock, tamper } = account(onSpot);
  tamper.GetProducts = (reply) => clock.sleep(MINUTE).then(() => reply);
  expect(await start().observe()).toMatchObject({ failedReads: [], prices: { onDemand: {} } });
});
