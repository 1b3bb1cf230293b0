// Terminations that we did not choose.
import { describe, expect, it } from 'vitest';
import {
  A,
  B,
  dropEvents,
  endings,
  noneSpare,
  oneSpare,
  oneZone,
  overhear,
  rewriteReplies,
  story,
} from '../support/story';

const HOOK_EVENT = 'EC2 Instance-terminate Lifecycle Action';

describe('the termination hook', () => {
  it('is on every tagged group, also on one that comes later, and on no other', async () => {
    const { cluster, group, run } = await story(noneSpare());
    const later = cluster.addGroup({ name: 'later', instanceTypes: ['m5.xlarge'] });
    const untagged = cluster.addGroup({ name: 'untagged', instanceTypes: ['m5.xlarge'], clusterTagKey: false });
    const ours = [{ name: expect.stringMatching(/^ecs-headroom-/), heartbeatSeconds: 1800, defaultResult: 'CONTINUE' }];
    expect([...group.hooks.values()]).toMatchObject(ours);
    await run(1.1);
    expect([...later.hooks.values()]).toMatchObject(ours);
    expect(untagged.hooks.size).toBe(0);
  });

  it('drains at once, and holds the instance until its tasks have stopped', async () => {
    const { cluster, run, until, statusOf, drains, writes, figures } = await story(
      noneSpare({ deregistrationSeconds: 420 }),
    );
    cluster.terminateInstance(B);
    await run(0.1);
    expect(statusOf(B)).toBe('DRAINING');
    await run(8);
    expect(cluster.instances.has(B)).toBe(true);

    await until(() => !cluster.instances.has(B), 5);
    expect(writes('CompleteLifecycleAction')).toMatchObject([{ input: { LifecycleActionResult: 'CONTINUE' } }]);
    expect(endings(drains())).toEqual(['Drained and released']);
    expect(await figures()).toMatchObject({ tasksMoved: 3, tasksKilled: 0, launches: 1, finalWaitingTasks: 0 });
  });

  it('buys room for the tasks of an instance that nothing replaces', async () => {
    const { cluster, run, figures } = await story(noneSpare());
    cluster.resizeGroup('main', { desired: 1 });
    await run(6);
    expect(await figures()).toMatchObject({ tasksMoved: 3, tasksKilled: 0, launches: 1, finalInstances: 2 });
  });

  it('keeps holding when its execution is stopped by hand', async () => {
    const { cluster, platform, run, until, drains, figures } = await story(oneSpare({ deregistrationSeconds: 420 }));
    cluster.terminateInstance(B);
    await run(0.5);
    platform.stopExecution(drains()[0].name);
    await until(() => !cluster.instances.has(B), 10);
    expect(await figures()).toMatchObject({ tasksKilled: 0 });
  });

  it('does not take an agent for lost that was back while its execution was stopped', async () => {
    const { cluster, platform, run, until, drains } = await story(noneSpare({ maximumPercent: 100 }));
    cluster.disconnectAgent(B);
    cluster.terminateInstance(B);
    await run(5);
    platform.stopExecution(drains()[0].name);
    cluster.reconnectAgent(B);
    await run(0.1);
    cluster.disconnectAgent(B);
    await run(9.5);
    expect(cluster.instances.get(B).lifecycleState).toBe('Terminating:Wait');
    await until(() => !cluster.instances.has(B), 8);
  });

  it('takes over a drain that we chose', async () => {
    const { cluster, until, statusOf, drains, writes, figures } = await story(oneSpare({ deregistrationSeconds: 90 }));
    await until(() => statusOf(B) === 'DRAINING');
    cluster.terminateInstance(B);
    await until(() => !cluster.instances.has(B), 4);
    expect(endings(drains())).toEqual(['Drained and released']);
    expect(writes('TerminateInstanceInAutoScalingGroup')).toEqual([]);
    expect(await figures()).toMatchObject({ tasksKilled: 0 });
  });

  it('soon releases an instance that never registered', async () => {
    const { cluster, run, until, drains, figures } = await story(noneSpare({}, { bootSeconds: 500 }));
    cluster.resizeGroup('main', { desired: 3 });
    await run(1);
    const [unregistered] = [...cluster.instances.values()].filter(({ status }) => !status);
    cluster.terminateInstance(unregistered.id);
    await until(() => unregistered.state === 'terminated', 0.5);
    expect(endings(drains())).toEqual(['Drained and released']);
    await figures();
  });

  it('serves an event that comes twice with one drain', async () => {
    const { cluster, platform, run, drains, history, figures } = await story(oneSpare());
    platform.faults.event = () => 'double';
    cluster.terminateInstance(B);
    await run(3);
    expect(endings(drains())).toEqual(['Drained and released']);
    expect(await history('drain')).toHaveLength(1);
    expect(await figures()).toMatchObject({ tasksKilled: 0 });
  });

  it('does nothing for an event whose hook has already been completed', async () => {
    const told = await story(oneSpare());
    const heard = overhear(told, HOOK_EVENT);
    told.cluster.terminateInstance(B);
    await told.until(() => !told.cluster.instances.has(B));
    told.cloud.emit(heard[0]);
    await told.run(1);
    expect(told.drains()).toHaveLength(1);
    await told.figures();
  });

  it('ends without a fault when someone else completes it', async () => {
    const { cloud, cluster, group, run, drains, notes, figures } = await story(
      oneSpare({ deregistrationSeconds: 420 }),
    );
    cluster.terminateInstance(B);
    await run(1);
    const [LifecycleHookName] = group.hooks.keys();
    const action = {
      AutoScalingGroupName: 'main',
      LifecycleHookName,
      InstanceId: B,
      LifecycleActionResult: 'CONTINUE',
    };
    cloud.services.get('autoscaling')?.CompleteLifecycleAction.handle(action as never);
    await run(1);
    expect(drains()).toMatchObject([{ status: 'SUCCEEDED' }]);
    expect((await notes()).drains).toEqual([]);
    await figures();
  });
});

describe('a return to a warm pool', () => {
  /** The instance stops instead of ending, and waits for its hook in a state of the pool's. */
  async function pooled() {
    const told = await story({ ...oneSpare(), groups: oneZone([A, B], { warmPool: true }) });
    const asInPool = (member) => {
      member.LifecycleState = member.LifecycleState.replace('Terminating', 'Warmed:Pending');
    };
    rewriteReplies(told, 'autoscaling', 'DescribeAutoScalingGroups', (reply) => {
      reply.AutoScalingGroups.flatMap(({ Instances }) => Instances).forEach(asInPool);
      return reply;
    });
    rewriteReplies(told, 'autoscaling', 'DescribeAutoScalingInstances', (reply) => {
      reply.AutoScalingInstances.forEach(asInPool);
      return reply;
    });
    rewriteReplies(told, 'ec2', 'DescribeInstances', (reply) => {
      for (const { State } of reply.Reservations.flatMap(({ Instances }) => Instances)) {
        State.Name = State.Name.replace('terminated', 'stopped');
      }
      return reply;
    });
    return told;
  }

  it.each([
    ['arrives', () => {}],
    ['is lost', dropEvents],
  ])('drains the instance and leaves it ACTIVE, fit for reuse, when the event %s', async (_, deliver) => {
    const told = await pooled();
    deliver(told);
    const instances = [...told.cluster.instances.values()];
    told.cluster.resizeGroup('main', { desired: 1 });
    await told.run(5);

    expect(instances.filter(({ agentConnected }) => !agentConnected).map(({ status }) => status)).toEqual(['ACTIVE']);
    expect(endings(told.drains())).toEqual(['Drained and released']);
    expect(await told.figures()).toMatchObject({ tasksKilled: 0, finalInstances: 1 });
  });

  it('does not drain on a late event an instance that is back in service', async () => {
    const { cloud, group, run, statusOf, drains, figures } = await pooled();
    const [LifecycleHookName] = group.hooks.keys();
    const detail = { AutoScalingGroupName: 'main', LifecycleHookName, EC2InstanceId: A, Destination: 'WarmPool' };
    cloud.emit({ source: 'aws.autoscaling', 'detail-type': HOOK_EVENT, resources: [], detail });
    await run(1);
    expect([statusOf(A), drains()]).toEqual(['ACTIVE', []]);
    await figures();
  });
});

describe('a Spot interruption notice', () => {
  it('moves the tasks before EC2 takes the instance, however often it comes', async () => {
    const { cluster, platform, run, statusOf, drains, notes, figures } = await story(oneSpare());
    platform.faults.event = () => 'double';
    cluster.interruptSpot(B);
    await run(0.1);
    expect(statusOf(B)).toBe('DRAINING');
    await run(4);

    expect(drains()).toMatchObject([{ status: 'SUCCEEDED' }]);
    expect((await notes()).drains).toEqual([]);
    expect(await figures()).toMatchObject({ tasksMoved: 1, tasksKilled: 0 });
  });

  it('launches at once for tasks that fit nowhere else, and keeps no second replacement', async () => {
    const { cluster, group, run, figures } = await story(noneSpare({}, { bootSeconds: 20 }));
    cluster.interruptSpot(B);
    await run(0.2);
    expect(group.desired).toBe(3);
    await run(5);
    expect(await figures()).toMatchObject({ tasksKilled: 0, finalWaitingTasks: 0, finalInstances: 2 });
  });
});
