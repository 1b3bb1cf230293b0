import { describe, expect, it } from 'vitest';
import { outcome, simulation, web } from '../../support/simulation';

const managed = (parts, targetCapacity?) =>
  outcome({ durationMinutes: 40, ...parts }, { policy: 'managed-scaling', targetCapacity });
const jump = (from, to, atMinute = 5) => web(from, { changes: [{ atMinute, desired: to }] });

it('buys what the waiting tasks need, within a minute and in one step', async () => {
  const result = await managed({ services: [jump(12, 52)] });
  expect(result).toMatchObject({ launches: 10, launchCalls: 1, finalInstances: 13, finalWaitingTasks: 0 });
  expect(result.actions[0].minute).toBeLessThan(6.5);
});

it('starts from zero with two instances, and buys the rest once they are warm', async () => {
  const { actions } = await managed({ groups: [{ desired: 0 }], services: [jump(0, 40)] });
  expect(actions.map(({ count }) => count)).toEqual([2, 8]);
  expect(actions[1].minute - actions[0].minute).toBeGreaterThanOrEqual(5);
});

it('removes empty instances after fifteen minutes, fewer than half at a time', async () => {
  const result = await managed({ groups: [{ desired: 12 }], services: [web(3)] });
  expect(result.actions.map(({ count }) => count)).toEqual([5, 3, 1]);
  expect(Math.ceil(result.actions[0].minute)).toBe(15);
  expect(result).toMatchObject({ finalInstances: 3, tasksMoved: 0, tasksKilled: 0 });
});

it('keeps an instance for one small task', async () => {
  expect(await managed({ groups: [{ desired: 6 }], services: [web(6)] })).toMatchObject({ finalInstances: 6 });
});

it('keeps whole instances spare at a lower target', async () => {
  expect(await managed({ groups: [{ desired: 4 }], services: [web(16)] }, 80)).toMatchObject({ finalInstances: 5 });
});

it('buys nothing for a task that is too big', async () => {
  const huge = { name: 'huge', cpu: 8192, memory: 1024, desired: 2 };
  expect(await managed({ services: [web(9), huge] })).toMatchObject({ launches: 0, finalWaitingTasks: 2 });
});

it('steers a group that asks for it under any policy', async () => {
  const provider = { name: 'main', managedScaling: true, managedProtection: true };
  const services = [{ ...jump(9, 40), capacityProviders: [{ name: 'main' }] }];
  const groups = [{ desired: 3, provider, tags: { 'ecs-headroom:assist': 'true' } }];
  expect(await outcome({ durationMinutes: 15, groups, services })).toMatchObject({ launches: 7, finalWaitingTasks: 0 });
});

it('leaves alone the protection of an instance that EC2 has ended, and that its group still lists', async () => {
  const provider = { name: 'cp', managedScaling: true, managedProtection: true };
  const groups = [{ desired: 6, min: 6, onDemandPercent: 0, provider }];
  const incidents = [16, 16.3, 16.6, 16.9, 17.2].map((atMinute) => ({ kind: 'spotInterruptions', count: 1, atMinute }));
  const services = [{ ...jump(1, 1), capacityProviders: [{ name: 'cp' }] }];
  expect(await outcome({ durationMinutes: 25, groups, services, incidents })).toMatchObject({ launches: 5 });
});

describe('a group whose AlarmNotification process is suspended', () => {
  const provider = { name: 'cp', managedScaling: true, managedProtection: true };
  const groups = [{ desired: 3, provider, suspendedProcesses: ['AlarmNotification'] }];
  const capacityProviders = [{ name: 'cp' }];
  const rising = [{ ...jump(12, 20, 1), capacityProviders }];
  /** A dry run leaves the group to ECS. */
  const unsteered = (parts) => simulation({ groups, services: rising, settings: { dryRun: true }, ...parts });
  const causes = ({ cloud }) =>
    cloud.services
      .get('autoscaling')
      .DescribeScalingActivities.handle({ AutoScalingGroupName: 'main' })
      .Activities.map(({ Cause }) => Cause);
  const BY_ECS = Array(2).fill(expect.stringMatching(/triggered policy ECSManagedAutoScalingPolicy.* from 3 to 5/));

  it('queues tasks and is not sized, until the process is resumed', async () => {
    const account = await unsteered({});
    await account.run(5);
    expect([account.cluster.provisioning.size, causes(account)]).toEqual([8, []]);
    account.cluster.suspendProcess('main', 'AlarmNotification', false);
    await account.run(4);
    expect([account.cluster.provisioning.size, causes(account)]).toEqual([0, BY_ECS]);
  });

  it('is sized all the same, if the suspension does not hold ECS back', async () => {
    const account = await unsteered({ behaviours: { suspensionStopsManagedScaling: false } });
    await account.run(5);
    expect(causes(account)).toEqual(BY_ECS);
  });

  it.each([
    [true, 1],
    [false, 3],
  ])('has the protection of its empty instances lifted, or not (%s)', async (suspensionLiftsProtection, left) => {
    const { cluster, run } = await unsteered({
      services: [web(1, { capacityProviders })],
      behaviours: { suspensionLiftsProtection },
    });
    await run(17);
    expect([...cluster.instances.values()].filter((each) => each.protectedFromScaleIn)).toHaveLength(left);
  });

  it('is compared with managed scaling at work', async () => {
    expect(await managed({ groups, services: rising })).toMatchObject({ launches: 2, finalWaitingTasks: 0 });
  });
});
