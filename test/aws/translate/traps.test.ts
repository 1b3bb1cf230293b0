import { expect, it } from 'vitest';
import { toLaunchActivities } from '../../../lambdas/aws/translate/activity';
import { toUnattached } from '../../../lambdas/aws/translate/ec2';
import { toListedGroup } from '../../../lambdas/aws/translate/group';
import { onDemandPriceIn } from '../../../lambdas/aws/translate/price';
import { toProvider } from '../../../lambdas/aws/translate/provider';
import { toService } from '../../../lambdas/aws/translate/service';
import { protectedArnsOf, toTask } from '../../../lambdas/aws/translate/task';
import { toTaskDefinition } from '../../../lambdas/aws/translate/task-definition';
import { startFailureOf } from '../../../lambdas/core/assess/service-events';
import { TAGS } from '../../../lambdas/core/names';

const gpu = (value) => ({ resourceRequirements: [{ type: 'GPU', value }] });
const portMappings = [
  { containerPort: 53, hostPort: 5353, protocol: 'udp' },
  { containerPort: 80 },
  { containerPortRange: '90-91' },
];
const windows = { runtimePlatform: { operatingSystemFamily: 'WINDOWS_SERVER_2022_CORE' } };

it.each([
  ['task-level units', { cpu: '0.5 vCPU', memory: '2GB' }, [{ cpu: 10, memory: 10 }], { cpu: 512, memoryMiB: 2048 }],
  ['soft limits', {}, [{ memory: 900, memoryReservation: 100 }, { memory: 50 }], { cpu: 0, memoryMiB: 150 }],
  ['container sizes on Windows', { ...windows, cpu: '4096' }, [{ cpu: 10, memory: 20 }], { cpu: 10, os: 'windows' }],
  ['fixed ports on a bridge', {}, [{ portMappings }], { ports: ['udp/5353'] }],
  [
    'container ports on the host',
    { networkMode: 'host' },
    [{ portMappings }],
    { ports: ['udp/53', 'tcp/80', 'tcp/90', 'tcp/91'] },
  ],
  ['no ports with awsvpc', { networkMode: 'awsvpc' }, [{ portMappings }], { ports: [], awsvpc: true }],
  ['all GPUs', {}, [gpu('ALL')], { gpus: 'all' }],
  ['a whole GPU for a share of one', {}, [gpu('2'), gpu(undefined)], { gpus: 3 }],
])('a task reserves %s', (_, task, containerDefinitions, expected) => {
  expect(toTaskDefinition({ taskDefinitionArn: 'app:1', containerDefinitions, ...task })).toMatchObject(expected);
});

it('sizes a task by its overrides', () => {
  const task = {
    taskArn: 'task/1',
    taskDefinitionArn: 'app:1',
    cpu: '256',
    memory: '512',
    containers: [{ name: 'app', cpu: '256', memory: '512' }],
  };
  const overrides = { cpu: '1 vCPU', containerOverrides: [{ name: 'app', memory: 4000 }] };
  expect(toTask({ ...task, overrides })).toMatchObject({ cpu: 1024, memoryMiB: 4000 });
});

it('does not count protection that has expired', () => {
  const until = (taskArn, time) => ({ taskArn, protectionEnabled: true, expirationDate: new Date(time) });
  expect([
    ...protectedArnsOf([until('a', 999), until('b', 1001), { taskArn: 'c', protectionEnabled: false }], 1000),
  ]).toEqual(['b']);
});

it.each(['deployments', 'taskSets'])('reads when each of its %s began, since no earlier failure counts', (kind) => {
  const revision = { status: 'PRIMARY', createdAt: new Date(5000), updatedAt: new Date(9000) };
  const reply = { serviceName: 'web', serviceArn: 'service/web', taskDefinition: 'web:2', [kind]: [revision] };
  expect(toService(reply).deployments).toMatchObject([{ createdAt: 5000 }]);
});

it("keeps ECS's word that tasks fail to start, however many tries have followed", () => {
  const complaint = '(service web) is unable to consistently start tasks successfully.';
  const messages = [complaint, ...Array(30).fill('(service web) has started 1 tasks.')];
  const events = messages.map((message, second) => ({ message, createdAt: new Date(second * 1000) }));
  const deployments = [{ status: 'PRIMARY', desiredCount: 2, runningCount: 1 }];
  const service = toService({ serviceName: 'web', serviceArn: 'web', taskDefinition: 'web:2', deployments, events });
  expect(startFailureOf(service)?.message).toBe(complaint);
});

it('tells each revision’s home while a service moves from Fargate to EC2', () => {
  const { deployments } = toService({
    serviceName: 'web',
    serviceArn: 'service/web',
    taskDefinition: 'web:2',
    capacityProviderStrategy: [{ capacityProvider: 'cp', weight: 1 }],
    deployments: [{ status: 'PRIMARY' }, { status: 'ACTIVE', launchType: 'FARGATE' }],
  });
  expect(deployments).toMatchObject([
    { onEc2: true, capacityProviders: [{ name: 'cp', weight: 1, base: 0 }] },
    { onEc2: false, capacityProviders: [] },
  ]);
});

it.each(['team/main', 'arn:aws:autoscaling:us-east-1:1:autoScalingGroup:id:autoScalingGroupName/team/main'])(
  'finds the group in %s',
  (autoScalingGroupArn) => {
    expect(toProvider({ name: 'cp', autoScalingGroupProvider: { autoScalingGroupArn } }).group).toBe('team/main');
  },
);

it.each([
  ['1', 'units', true],
  ['2', undefined, false],
  [undefined, 'vcpu', false],
])(
  'with weight %s and capacity in %s, a group counts instances: %s',
  (WeightedCapacity, DesiredCapacityType, expected) => {
    const MixedInstancesPolicy = { LaunchTemplate: { Overrides: [{ InstanceType: 'm5.large', WeightedCapacity }] } };
    const reply = {
      AutoScalingGroupName: 'main',
      MinSize: 0,
      MaxSize: 1,
      DesiredCapacity: 0,
      DesiredCapacityType,
      MixedInstancesPolicy,
    };
    expect(toListedGroup(reply).group.countsInstances).toBe(expected);
  },
);

it('reads why a launch failed, and skips terminations', () => {
  const StatusMessage =
    'Could not launch On-Demand Instances. We currently do not have sufficient m5.large capacity in the Availability Zone you requested (us-east-1b). You can get it by choosing us-east-1a.';
  const activity = (Description) => ({
    ActivityId: 'a',
    StartTime: new Date(5),
    StatusCode: 'Failed',
    Description,
    StatusMessage,
  });
  expect(
    toLaunchActivities([activity('Launching a new EC2 instance.'), activity('Terminating EC2 instance: i-1')], 0),
  ).toMatchObject([{ failure: { fault: 'capacity', purchase: 'on-demand' } }]);
});

it('does not take a restarted instance for a new one, nor a group’s for unattached', () => {
  const Tags = [{ Key: TAGS.launchedForGroup, Value: 'main' }];
  const reply = {
    InstanceId: 'i-1',
    State: { Name: 'running' },
    LaunchTime: new Date(900),
    NetworkInterfaces: [{ Attachment: { AttachTime: new Date(100) } }],
  };
  expect(toUnattached({ ...reply, Tags }).launchedAt).toBe(100);
  expect(
    toUnattached({ ...reply, Tags: [...Tags, { Key: 'aws:autoscaling:groupName', Value: 'main' }] }),
  ).toBeUndefined();
});

it('skips Capacity Blocks and zero rates on the price list', () => {
  const entry = (marketoption, USD) =>
    JSON.stringify({
      product: { attributes: { marketoption } },
      terms: { OnDemand: { a: { priceDimensions: { b: { unit: 'Hrs', pricePerUnit: { USD } } } } } },
    });
  expect(onDemandPriceIn([entry('CapacityBlock', '9'), entry('OnDemand', '0.000'), entry('OnDemand', '0.192')])).toBe(
    0.192,
  );
});
