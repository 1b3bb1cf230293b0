import { describe, expect, it } from 'vitest';
import { failure, stage } from './stage';

const hook = (name, more = {}) => ({
  LifecycleHookName: name,
  LifecycleTransition: 'autoscaling:EC2_INSTANCE_TERMINATING',
  ...more,
});
const remove = (instance) => ({ InstanceId: instance.id, ShouldDecrementDesiredCapacity: true });
const zones = (group) =>
  [...group.members]
    .map((member) => member.zone.at(-1))
    .sort()
    .join('');

describe('launching', () => {
  it('is InService before it registers', async () => {
    const { autoscaling, main, pass } = stage();
    autoscaling('SetDesiredCapacity', { DesiredCapacity: 4 });
    await pass(60);
    const fresh = [...main.members].at(-1);
    expect([fresh.lifecycleState, fresh.status]).toEqual(['InService', undefined]);
    await pass(61);
    expect(fresh.status).toBe('ACTIVE');
  });

  it('goes round a short zone, and rebalances afterwards', async () => {
    const { world, autoscaling, main, pass } = stage({ group: { desired: 0 } });
    world.startIncident({ kind: 'zoneShortage', zone: 'us-east-1a', minutes: 10 });
    autoscaling('SetDesiredCapacity', { DesiredCapacity: 6 });
    await pass(60);
    expect(zones(main)).toBe('bbbccc');
    const failed = autoscaling('DescribeScalingActivities', { Filters: [{ Name: 'Status', Values: ['Failed'] }] });
    expect(failed.Activities[0].StatusMessage).toContain('We currently do not have sufficient m5.xlarge');
    await pass(1800);
    expect(zones(main)).toBe('aabbcc');
  });

  it('does not fall back from Spot, and keeps trying', async () => {
    const { world, autoscaling, cluster, pass } = stage({ group: { desired: 0, onDemandPercent: 0 } });
    world.startIncident({ kind: 'spotShortage', minutes: 10 });
    autoscaling('SetDesiredCapacity', { DesiredCapacity: 2 });
    await pass(590);
    expect(cluster.instances.size).toBe(0);
    await pass(80);
    expect(cluster.meter.sample()).toMatchObject({ spotInstances: 2, usdPerHour: expect.closeTo(2 * 0.192 * 0.4) });
  });

  it.each([
    [true, 1],
    [false, 0],
  ])(
    'swaps instances after a change of mix (%s), rounding towards On-Demand',
    async (mixChangeSwapsInstances, spot) => {
      const { autoscaling, cluster, main, pass } = stage({
        behaviours: { mixChangeSwapsInstances },
        group: { instanceTypes: ['m5.xlarge', 'm6i.xlarge'] },
      });
      autoscaling('UpdateAutoScalingGroup', {
        MixedInstancesPolicy: { InstancesDistribution: { OnDemandPercentageAboveBaseCapacity: 50 } },
      });
      await pass(900);
      expect(cluster.meter.sample()).toMatchObject({ instances: 3, spotInstances: spot });
      const [{ MixedInstancesPolicy }] = autoscaling('DescribeAutoScalingGroups').AutoScalingGroups;
      expect([MixedInstancesPolicy.LaunchTemplate.Overrides.length, main.onDemandPercent]).toEqual([2, 50]);
    },
  );
});

describe('terminating', () => {
  it('kills tasks when desired capacity is lowered, but spares protected instances', async () => {
    const { autoscaling, cluster, instances, pass } = stage({ services: [{ desired: 6 }] });
    cluster.protectInstance(instances[0].id);
    autoscaling('SetDesiredCapacity', { DesiredCapacity: 0 });
    await pass(60);
    expect([...cluster.instances.keys()]).toEqual([instances[0].id]);
    expect(cluster.meter.figures().tasksKilled).toBe(4);
  });

  it('waits for every hook, as long as heartbeats come', async () => {
    const { autoscaling, instances, sent, pass } = stage();
    const [victim] = instances;
    const action = (name) => ({ LifecycleHookName: name, InstanceId: victim.id, LifecycleActionResult: 'CONTINUE' });
    autoscaling('PutLifecycleHook', hook('ours', { HeartbeatTimeout: 300 }));
    autoscaling('PutLifecycleHook', hook('theirs'));
    autoscaling('TerminateInstanceInAutoScalingGroup', remove(victim));
    await pass(200);
    expect(sent('EC2 Instance-terminate Lifecycle Action')).toHaveLength(2);
    autoscaling('CompleteLifecycleAction', action('theirs'));
    autoscaling('RecordLifecycleActionHeartbeat', action('ours'));
    await pass(290);
    expect(victim.lifecycleState).toBe('Terminating:Wait');
    await pass(20);
    expect([victim.state, victim.status]).toEqual(['terminated', 'INACTIVE']);
    expect(() => autoscaling('CompleteLifecycleAction', action('ours'))).toThrow(
      failure('ValidationError', 'No active Lifecycle Action'),
    );
  });

  it.each([
    [true, 1],
    [false, 2],
  ])('decrements again on a repeat (%s)', (repeatedTerminateDecrements, desired) => {
    const { autoscaling, instances, main } = stage({ behaviours: { repeatedTerminateDecrements } });
    autoscaling('TerminateInstanceInAutoScalingGroup', remove(instances[0]));
    autoscaling('TerminateInstanceInAutoScalingGroup', remove(instances[0]));
    expect(main.desired).toBe(desired);
  });

  it("refuses to go outside the group's bounds", () => {
    const { autoscaling, instances } = stage({ group: { min: 3, max: 3 } });
    expect(() => autoscaling('TerminateInstanceInAutoScalingGroup', remove(instances[0]))).toThrow(
      "violate group's min size",
    );
    expect(() => autoscaling('SetDesiredCapacity', { DesiredCapacity: 4 })).toThrow(
      failure('ValidationError', 'above max'),
    );
  });

  it('leaves a disconnected instance registered', async () => {
    const { cluster, instances, pass } = stage();
    cluster.disconnectAgent(instances[0].id);
    cluster.terminateInstance(instances[0].id);
    await pass(60);
    expect([instances[0].state, instances[0].status]).toEqual(['terminated', 'ACTIVE']);
  });

  it('loses a Spot instance two minutes after its notice, whatever the hooks say', async () => {
    const { world, autoscaling, cluster, pass } = stage({ group: { onDemandPercent: 0 }, services: [{ desired: 3 }] });
    const causes = [];
    world.onTaskKilled((_task, _instance, cause) => causes.push(cause));
    autoscaling('PutLifecycleHook', hook('ours'));
    world.startIncident({ kind: 'spotInterruptions', count: 1 });
    await pass(119);
    expect(causes).toEqual([]);
    await pass(60);
    expect([causes, cluster.instances.size]).toEqual([['spot'], 3]);
  });

  it('kills nothing under managed draining', async () => {
    const provider = { name: 'asg', managedDraining: true };
    const { cluster, pass } = stage({ group: { provider }, services: [{ desired: 6 }] });
    cluster.resizeGroup('main', { desired: 2 });
    await pass(200);
    expect(cluster.meter.figures()).toMatchObject({ finalInstances: 2, tasksMoved: 2, tasksKilled: 0 });
  });

  it('replaces every instance in a refresh', async () => {
    const { autoscaling, cluster, instances, pass } = stage();
    cluster.startRefresh('main');
    expect(autoscaling('DescribeInstanceRefreshes').InstanceRefreshes[0].Status).toBe('InProgress');
    await pass(900);
    expect(instances.map((each) => each.state)).toEqual(Array(3).fill('terminated'));
    expect(cluster.instances.size).toBe(3);
  });
});
