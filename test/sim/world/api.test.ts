import { describe, expect, it } from 'vitest';
import { failure, stage } from './stage';

describe('ECS', () => {
  const names = Array.from({ length: 12 }, (_, index) => `s${index}`);

  it('lists ten services by default, and describes ten at most', () => {
    const { ecs } = stage({ services: names.map((name) => ({ name })) });
    const first = ecs('ListServices');
    const second = ecs('ListServices', { nextToken: first.nextToken });
    expect([first.serviceArns.length, second.serviceArns.length, second.nextToken]).toEqual([10, 2, undefined]);
    expect(() => ecs('DescribeServices', { services: names })).toThrow(failure('InvalidParameterException'));
    expect(ecs('DescribeServices', { services: ['s1', 'gone'] }).failures).toMatchObject([{ reason: 'MISSING' }]);
  });

  it('throttles a bucket that several actions share', async () => {
    const { world, ecs, pass } = stage();
    for (let call = 0; call < 100; call++) ecs('ListTasks');
    expect(() => ecs('ListContainerInstances')).toThrow(failure('ThrottlingException'));
    await pass(0.05);
    ecs('ListContainerInstances');
    expect(world.buckets.get('ecs:cluster resource read')).toMatchObject({ peakPerMinute: 102, throttled: 1 });
  });

  it('hides a stopping task from the default listing, and forgets it an hour after it stopped', async () => {
    const { cluster, ecs, instances, pass } = stage({ group: { desired: 1 }, services: [{ desired: 1 }] });
    cluster.setDesired('web', 0);
    await pass(5);
    expect(ecs('ListTasks').taskArns).toEqual([]);
    const [instance] = ecs('DescribeContainerInstances', { containerInstances: [instances[0].arn] }).containerInstances;
    expect([instance.runningTasksCount, instance.remainingResources[0].integerValue]).toEqual([0, 3584]);
    const tasks = ecs('ListTasks', { desiredStatus: 'STOPPED' }).taskArns;
    await pass(3600);
    expect(ecs('DescribeTasks', { tasks }).tasks).toMatchObject([{ lastStatus: 'STOPPED' }]);
    await pass(60);
    expect(ecs('DescribeTasks', { tasks }).failures).toHaveLength(1);
  });

  it('may answer with the state from before a change', async () => {
    const { ecs, instances, sent, pass } = stage({ behaviours: { staleReadMs: 2000 } });
    const containerInstances = [instances[0].arn];
    const read = () => ecs('DescribeContainerInstances', { containerInstances }).containerInstances[0];
    const before = read();
    ecs('UpdateContainerInstancesState', { containerInstances, status: 'DRAINING' });
    expect(read().status).toBe('ACTIVE');
    await pass(2);
    expect(read()).toMatchObject({ status: 'DRAINING', version: before.version + 1 });
    expect(sent('ECS Container Instance State Change')).toMatchObject([{ detail: { version: before.version + 1 } }]);
  });
});

describe('an instant fleet', () => {
  const request = (count) => ({
    Type: 'instant',
    ClientToken: 'once',
    TargetCapacitySpecification: { TotalTargetCapacity: count, DefaultTargetCapacityType: 'spot' },
    LaunchTemplateConfigs: [{ LaunchTemplateSpecification: { LaunchTemplateName: 'main', Version: '1' } }],
    TagSpecifications: [{ ResourceType: 'instance', Tags: [{ Key: 'by', Value: 'us' }] }],
  });

  it('launches once for a token, and can be attached when running', async () => {
    const { ec2, autoscaling, cluster, main, pass } = stage();
    const [{ InstanceIds }] = ec2('CreateFleet', request(2)).Instances;
    expect(ec2('CreateFleet', request(2)).Instances[0].InstanceIds).toEqual(InstanceIds);
    expect(() => ec2('CreateFleet', request(3))).toThrow(failure('IdempotentParameterMismatch'));
    expect(ec2('DescribeInstances', { Filters: [{ Name: 'tag:by', Values: ['us'] }] }).Reservations).toHaveLength(2);
    expect(() => autoscaling('AttachInstances', { InstanceIds })).toThrow('not in correct state');
    await pass(120);
    expect(cluster.instances.get(InstanceIds[0]).status).toBe('ACTIVE');
    autoscaling('AttachInstances', { InstanceIds });
    expect([main.desired, cluster.instances.size]).toEqual([5, 5]);
  });

  it('succeeds with nothing when there is no capacity', () => {
    const { world, ec2 } = stage();
    world.startIncident({ kind: 'spotShortage' });
    expect(ec2('CreateFleet', request(2))).toMatchObject({
      Instances: [],
      Errors: [{ ErrorCode: 'InsufficientInstanceCapacity' }],
    });
  });

  it('gives what is left of a pool, with an error for the rest', () => {
    const { world, ec2 } = stage();
    world.startIncident({ kind: 'spotShortage', instancesLeft: 2 });
    const { Instances, Errors } = ec2('CreateFleet', request(5));
    expect([Instances[0].InstanceIds.length, Instances[0].Lifecycle, Errors.length]).toEqual([2, 'spot', 1]);
  });

  it('needs the rights to run, tag and pass a role', () => {
    const actions = stage()
      .cloud.services.get('ec2')
      .CreateFleet.authorizations(request(1))
      .map(({ action }) => action);
    expect(new Set(actions)).toEqual(
      new Set(['ec2:CreateFleet', 'ec2:CreateTags', 'ec2:RunInstances', 'iam:PassRole']),
    );
  });
});

it('bills a Spot price spike for as long as it lasts', async () => {
  const { world, cluster, ec2, pass } = stage({ group: { desired: 1, onDemandPercent: 0 } });
  world.startIncident({ kind: 'spotPrice', share: 0.9, atMinute: 30, minutes: 60 });
  await pass(3600);
  const query = { InstanceTypes: ['m5.xlarge'], ProductDescriptions: ['Linux/UNIX'], AvailabilityZone: 'us-east-1a' };
  expect(ec2('DescribeSpotPriceHistory', query)).toMatchObject({
    SpotPriceHistory: [{ SpotPrice: '0.172800' }],
    NextToken: '',
  });
  await pass(3600);
  expect(cluster.meter.figures().costUsd).toBeCloseTo(0.192 * (0.4 + 0.9), 9);
});

it('lists several products for a type unless every filter is given', () => {
  const products = (filters) =>
    stage().caller('pricing')('GetProducts', {
      ServiceCode: 'AmazonEC2',
      Filters: Object.entries({ instanceType: 'm5.xlarge', ...filters }).map(([Field, Value]) => ({ Field, Value })),
    }).PriceList;
  expect(products({}).length).toBeGreaterThan(1);
  const usual = { operatingSystem: 'Linux', tenancy: 'Shared', preInstalledSw: 'NA', capacitystatus: 'Used' };
  expect(products(usual)).toEqual([expect.stringContaining('"USD":"0.1920000000"')]);
});

it("lets a service's scaler raise its count again, unless it is suspended", async () => {
  const { ecs, caller, web, pass } = stage({ services: [{ desired: 2, scaler: { min: 2, max: 9 } }] });
  ecs('UpdateService', { service: 'web', desiredCount: 0 });
  await pass(61);
  expect(web.desired).toBe(2);
  caller('application-autoscaling')('RegisterScalableTarget', {
    ResourceId: 'service/prod/web',
    ScalableDimension: 'ecs:service:DesiredCount',
    SuspendedState: { DynamicScalingOutSuspended: true },
  });
  ecs('UpdateService', { service: 'web', desiredCount: 0 });
  await pass(300);
  expect(web.desired).toBe(0);
});
