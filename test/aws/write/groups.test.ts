import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createCapacityActions } from '../../../lambdas/aws/write/capacity';
import { createHooks } from '../../../lambdas/aws/write/hooks';
import { autoScalingError, endpoint, xml } from './endpoint';

const accepting = () => endpoint(({ Action }) => xml(Action));
const refusing = async (...error) => (await endpoint(() => autoScalingError(...error))).runtime;
const withoutEnvelope = ({ Action: _action, Version: _version, ...parameters }) => parameters;

describe('a capacity write', () => {
  it('is not sent again after a server fault', async () => {
    const { runtime, requests } = await endpoint(() => autoScalingError('Oops', 'InternalFailure', 500));
    await expect(createCapacityActions(runtime).setDesired('main', 12)).rejects.toThrow('Oops');
    expect(requests).toMatchObject([{ Action: 'SetDesiredCapacity', DesiredCapacity: '12' }]);
  });

  it('never reuses a connection, which Lambda may have dropped', async () => {
    const { runtime, connections } = await accepting();
    for (const desired of [1, 2, 3]) await createCapacityActions(runtime).setDesired('main', desired);
    expect(connections).toHaveLength(3);
  });

  it('gives up on an endpoint that never answers', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const { runtime } = await endpoint(() => void vi.advanceTimersByTime(10_000));
    await expect(createCapacityActions(runtime).attach('main', ['i-1'])).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  });

  it('changes nothing of a mixed policy but the share', async () => {
    const { runtime, requests } = await accepting();
    const group = { name: 'main', template: { id: 'lt-1', version: '3' }, mix: { onDemandBase: 2 } };
    await createCapacityActions(runtime).setOnDemandPercent(group, 0);
    expect(withoutEnvelope(requests[0])).toEqual({
      AutoScalingGroupName: 'main',
      'MixedInstancesPolicy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity': '0',
    });
  });

  it('gives a plain template a mixed policy of the same version', async () => {
    const { runtime, requests } = await accepting();
    const actions = createCapacityActions(runtime);
    await actions.setOnDemandPercent({ name: 'main', template: { id: 'lt-1', version: '$Latest' } }, 40, 7);
    await expect(actions.setOnDemandPercent({ name: 'old' }, 0)).rejects.toThrow('needs a launch template');
    const segmented = { name: 'main', mix: {}, hasDistributionSegments: true };
    await expect(actions.setOnDemandPercent(segmented, 0)).rejects.toThrow('distribution segments');
    expect(requests.map(withoutEnvelope)).toEqual([
      {
        AutoScalingGroupName: 'main',
        DesiredCapacity: '7',
        'MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.LaunchTemplateId': 'lt-1',
        'MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.Version': '$Latest',
        'MixedInstancesPolicy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity': '40',
        'MixedInstancesPolicy.InstancesDistribution.SpotAllocationStrategy': 'price-capacity-optimized',
      },
    ]);
  });

  it('attaches the instances that it is given, and detaches one without lowering the size', async () => {
    const { runtime, requests } = await accepting();
    await createCapacityActions(runtime).attach('main', ['i-1']);
    expect(await createCapacityActions(runtime).detach('main', 'i-1')).toBe(true);
    const named = { AutoScalingGroupName: 'main', 'InstanceIds.member.1': 'i-1' };
    expect(requests.map(withoutEnvelope)).toEqual([named, { ...named, ShouldDecrementDesiredCapacity: 'false' }]);
  });

  it('tells how a termination went', async () => {
    const terminate = (runtime) => createCapacityActions(runtime).terminate('i-1', { decrement: true });
    const { runtime, requests } = await accepting();
    expect(await terminate(runtime)).toBe('terminating');
    expect(requests).toMatchObject([{ InstanceId: 'i-1', ShouldDecrementDesiredCapacity: 'true' }]);
    expect(await terminate(await refusing('Instance Id not found - No managed instance found'))).toBe('gone');
    expect(await terminate(await refusing("This will violate group's min size constraint."))).toBe('atMinimum');
    await expect(terminate(await refusing('Busy', 'ScalingActivityInProgress'))).rejects.toThrow('Busy');
  });
});

describe('our hook', () => {
  it('lets the termination continue, whether it is completed or times out', async () => {
    const { runtime, requests } = await accepting();
    const hooks = createHooks(runtime, 'ours');
    await hooks.put('main');
    expect(await hooks.complete('main', 'i-1')).toBe(true);
    expect(requests).toMatchObject([
      { LifecycleHookName: 'ours', HeartbeatTimeout: '1800', DefaultResult: 'CONTINUE' },
      { LifecycleHookName: 'ours', InstanceId: 'i-1', LifecycleActionResult: 'CONTINUE' },
    ]);
  });

  it("is not mistaken for someone else's", async () => {
    const list =
      '<LifecycleHooks><member><LifecycleHookName>theirs</LifecycleHookName><HeartbeatTimeout>60</HeartbeatTimeout></member></LifecycleHooks>';
    const { runtime } = await endpoint(({ Action }) => xml(Action, list));
    expect(await createHooks(runtime, 'ours').heartbeatSecondsOn('main')).toBeUndefined();
    expect(await createHooks(runtime, 'theirs').heartbeatSecondsOn('main')).toBe(60);
  });

  it('is as good as removed when its group has been deleted', async () => {
    const hooks = createHooks(await refusing('AutoScalingGroup name not found - main'), 'ours');
    await hooks.remove('main');
    expect(await hooks.heartbeatSecondsOn('main')).toBeUndefined();
  });

  it('tells a closed action from a lack of rights', async () => {
    const closed = createHooks(await refusing('No active Lifecycle Action found with instance ID i-1'), 'ours');
    expect([await closed.heartbeat('main', 'i-1'), await closed.complete('main', 'i-1')]).toEqual([false, false]);
    const denied = createHooks(await refusing('Denied', 'AccessDenied', 403), 'ours');
    await expect(denied.heartbeat('main', 'i-1')).rejects.toThrow('Denied');
  });
});
