import { describe, expect, it } from 'vitest';
import { cli, report } from '../support/cli';
import { outcome, web } from '../support/simulation';
import { NO_HEADROOM, rewriteReplies, story } from '../support/story';

const ledger = web(1, { name: 'ledger', awsvpc: true, zones: ['us-east-1b'], changes: [{ atMinute: 1, desired: 8 }] });
const soldOut = (zone: string, more = {}) => ({ kind: 'zoneShortage' as const, zone: `us-east-1${zone}`, ...more });

describe('a service whose only zone is sold out', () => {
  const confined = (minutes: number) =>
    story({ settings: NO_HEADROOM, services: [web(6), ledger], incidents: [soldOut('b', { minutes })] });

  it('is backed off alone, says so, and gets its instances when the zone is back', async () => {
    const told = await confined(8);
    const { cluster, run, history, figures, platform } = told;
    await run(4);
    expect(await history('launch')).toHaveLength(1);
    expect(await history('launchMissed')).toMatchObject([
      { reason: expect.stringMatching(/ledger.*outside us-east-1b/) },
    ]);
    expect(platform.journal.metrics.filter(({ name }) => name === 'LaunchFailures')).toHaveLength(1);
    expect((await cli(['status'], told)).stdout).toMatch(/ledger +Instances of group main did not help ledger/);

    cluster.setDesired('web', 30);
    await run(4);
    expect(cluster.services.get('web')?.running).toBe(30);
    await run(12);
    expect(await figures()).toMatchObject({ finalWaitingTasks: 0, tasksKilled: 0 });
  });

  it('is tried again at once when its group is released', async () => {
    const told = await confined(3);
    await told.run(3.5);
    expect((await cli(['release', 'main'], told)).stdout).toContain('ends any back-off of group main');
    await told.run(4.5);
    expect(told.cluster.services.get('ledger')?.running).toBe(8);
  });
});

describe('a group that falls back to a type too small for the task', () => {
  const main = { instanceTypes: ['m5.2xlarge', 'm5.large'], zones: 1, desired: 1 };
  const parts = {
    services: [web(1, { cpu: 6144, changes: [{ atMinute: 1, desired: 4 }] })],
    incidents: [soldOut('a', { instanceType: 'm5.2xlarge' })],
    settings: NO_HEADROOM,
  };

  it('gets one instance at a time, ever more rarely', async () => {
    const { run, history } = await story({ ...parts, groups: [main] });
    await run(40);
    const launches = await history('launch');
    expect(launches.map(({ count }) => count)).toEqual([3, 1, 1]);
    expect(launches[2].minute - launches[1].minute).toBeGreaterThan(20);
  });

  it('is judged although the replacement of a held instance has yet to launch', async () => {
    const { cluster, run, figures } = await story({
      ...parts,
      groups: [{ ...main, instances: [{ id: 'i-held', zone: 'us-east-1a' }] }],
      jobs: [{ atMinute: 0, cpu: 256, memory: 256, on: 'i-held' }],
      behaviours: { replacesDuringTerminatingWait: false },
    });
    await run(0.5);
    cluster.terminateInstance('i-held');
    await run(9);
    expect((await figures()).launches).toBeLessThanOrEqual(4);
  });

  it('gives way to a dearer group', async () => {
    const groups = [main, { name: 'large', instanceTypes: ['r5.2xlarge'], zones: 1, desired: 0 }];
    expect(await outcome({ ...parts, groups, durationMinutes: 8 })).toMatchObject({
      launches: 6,
      finalWaitingTasks: 0,
    });
  });
});

it('a ramp that outgrows every boot is no miss', async () => {
  const changes = Array.from({ length: 8 }, (_, step) => ({ atMinute: step + 1, desired: 20 + 8 * step }));
  const services = [web(6, { changes }), web(6, { name: 'api', changes })];
  const { actions, finalWaitingTasks } = await outcome({ services, durationMinutes: 12, settings: NO_HEADROOM });
  expect(actions.filter(({ action }) => action === 'launchMissed')).toEqual([]);
  expect(finalWaitingTasks).toBe(0);
});

it('instances that always outlast the timeout are found to be slow, and the setting is named', async () => {
  const told = await story({
    settings: { ...NO_HEADROOM, launchTimeoutMinutes: 3 },
    groups: [{ desired: 3, bootSeconds: 420 }],
    services: [web(12, { changes: [{ atMinute: 1, desired: 24 }] })],
  });
  await told.run(7);
  expect((await cli(['explain', 'web'], told)).stdout).toContain('did not register within 3 minutes');
  await told.run(17);
  expect(await told.figures()).toMatchObject({ finalWaitingTasks: 0, tasksKilled: 0 });
  expect((await cli(['doctor'], told)).stdout).toContain('Raise launchTimeoutMinutes');
  expect((await report(['status'], told)).warnings.join()).toMatch(/take [78] minutes.*Raise launchTimeoutMinutes/);
});

it('an interface limit that is lower than ours is learned, bought for, and kept in scale-in', async () => {
  const type = { name: 'm5.odd', vcpus: 4, memoryMiB: 16384, registers: { cpu: 4096, memory: 15576 }, usdPerHour: 0.2 };
  const { run, figures, cluster } = await story({
    settings: { ...NO_HEADROOM, downCooldownMinutes: 1, downPeriods: 1 },
    groups: [
      { zones: 1, desired: 1, trunking: true, instanceTypes: [type.name], customTypes: [{ ...type, trunkedTasks: 5 }] },
    ],
    services: [web(4, { cpu: 128, memory: 256, awsvpc: true, changes: [{ atMinute: 1, desired: 19 }] })],
  });
  await run(18);
  expect(cluster.services.get('web')?.running).toBe(19);
  expect(await figures()).toMatchObject({ launches: 3, finalInstances: 4, tasksMoved: 0 });
});

describe('a task that ECS refuses in one group, for a reason that none of its replies shows', () => {
  const groups = [{ desired: 3 }, { name: 'large', instanceTypes: ['r5.xlarge'], desired: 0 }];
  const refuse = (cluster) => {
    cluster.services.get('web').primary.demand.queries.push(({ type }) => type.name === 'r5.xlarge');
    cluster.setDesired('web', 10);
  };

  it('is tried in the next without a new complaint, and keeps the instance that it gets', async () => {
    const { cluster, run, history, figures } = await story({ settings: NO_HEADROOM, groups });
    await run(1);
    refuse(cluster);
    await run(12);
    expect(cluster.services.get('web')?.running).toBe(10);
    await run(30);
    expect((await history('launch')).map(({ subject }) => subject)).toEqual(['main', 'large']);
    expect(await figures()).toMatchObject({ finalInstances: 4, tasksMoved: 0 });
  });

  it('keeps its instance when ECS also refuses an older one of that group', async () => {
    const { cluster, run, figures } = await story({
      settings: NO_HEADROOM,
      groups: [groups[0], { ...groups[1], desired: 1 }],
      services: [
        web(9),
        web(1, { name: 'db', volume: 'host', memberOf: ['attribute:ecs.instance-type == r5.xlarge'] }),
      ],
    });
    await run(1);
    const old = new Set(cluster.instances.keys());
    cluster.services.get('web').primary.demand.queries.push(({ id }) => !old.has(id));
    refuse(cluster);
    await run(45);
    expect(cluster.services.get('web')?.running).toBe(10);
    expect(await figures()).toMatchObject({ launches: 2, tasksMoved: 0 });
  });

  it("is not forgotten when another service's instance registers after the complaint", async () => {
    const services = [web(9), web(0, { name: 'api', cpu: 2048, changes: [{ atMinute: 1, desired: 1 }] })];
    const { cluster, run } = await story({ settings: NO_HEADROOM, groups, services });
    await run(2);
    refuse(cluster);
    await run(16);
    expect(cluster.services.get('web')?.running).toBe(10);
  });
});

it('headroom alone buys no GPU instance, and a waiting task does', async () => {
  const { cluster, run, history } = await story({
    settings: { headroomTasks: 1 },
    groups: [
      { desired: 3, max: 3 },
      { name: 'gpu', instanceTypes: ['g4dn.xlarge'], desired: 0 },
    ],
    services: [web(12)],
  });
  await run(3);
  expect(await history('launch')).toEqual([]);
  cluster.setDesired('web', 13);
  await run(1);
  expect(await history('launch')).toMatchObject([{ subject: 'gpu', count: 1 }]);
});

it("a tagged group whose instances are not in the cluster is somebody else's", async () => {
  const told = await story({ settings: NO_HEADROOM, groups: [{ desired: 3, max: 3 }] });
  const { world, cluster, run, writes } = told;
  const brokers = world.addCluster('other');
  brokers.addGroup({ name: 'brokers', instanceTypes: ['m5.xlarge'], desired: 3, tags: { Cluster: cluster.name } });
  brokers.settle();
  cluster.setDesired('web', 20);
  await run(2);
  // Nor do its owner's replacements make it ours.
  for (const id of [...brokers.instances.keys()]) brokers.terminateInstance(id);
  await run(15);
  expect(writes()).toEqual([]);
  expect(told.platform.journal.metrics.findLast(({ name }) => name === 'Instances').value).toBe(3);
  expect((await report(['status'], told)).warnings.join()).toMatch(/brokers has the cluster's tag.*left alone/);
});

it('a count that a scaling policy raises is seen before the next poll', async () => {
  const { cluster, platform, group, run } = await story({
    settings: NO_HEADROOM,
    behaviours: { scaledCountsSendEvents: true },
    services: [web(12, { scaler: { min: 12, max: 20, wants: 16 } })],
  });
  // With room for none of the new tasks, ECS's complaint would wake a decision too.
  platform.faults.event = ({ detail }) => (detail.eventName === 'SERVICE_DESIRED_COUNT_UPDATED' ? undefined : 'drop');
  await run(1.2);
  expect(cluster.services.get('web')?.desired).toBe(16);
  expect(group.desired).toBe(4);
});

it("tasks that have just been placed are not bought for again, although their service's counts lag", async () => {
  const told = await story({ settings: NO_HEADROOM, services: [web(8, { startSeconds: 600 })] });
  const lagging = (counts) => ({ ...counts, pendingCount: 0 });
  rewriteReplies(told, 'ecs', 'DescribeServices', ({ services }) => ({
    failures: [],
    services: services.map((one) => ({ ...lagging(one), deployments: one.deployments.map(lagging) })),
  }));
  told.cluster.setDesired('web', 12);
  await told.run(2);
  expect(told.cluster.services.get('web')?.pending).toBe(4);
  expect(told.group.desired).toBe(3);
});

it('GPUs that ECS does not report are waited for while it backs off, and bought again after a rest', async () => {
  const { cluster, run, figures } = await story({
    settings: {
      ...NO_HEADROOM,
      strategies: ['PendingTasksUp', 'Consolidation'],
      downCooldownMinutes: 0,
      downPeriods: 1,
    },
    behaviours: { gpuShape: 'absent', newRoomWakesScheduler: false },
    groups: [{ instanceTypes: ['g4dn.xlarge'], zones: 1, desired: 0 }],
    services: [web(2, { gpus: 1 })],
  });
  const running = [];
  for (const [desired, minutes] of [
    [2, 23],
    [0, 5],
    [2, 8],
  ]) {
    cluster.setDesired('web', desired);
    await run(minutes);
    running.push(cluster.services.get('web')?.running);
  }
  expect(running).toEqual([2, 0, 2]);
  expect(await figures()).toMatchObject({ launches: 4 });
});
