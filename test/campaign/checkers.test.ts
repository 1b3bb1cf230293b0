// A checker that cannot fire proves nothing. Here a reckless autoscaler breaks each rule.
import { describe, expect, test } from 'vitest';
import { Cloud } from '../../sim/cloud';
import { parseScenario } from '../../sim/scenario/parse';
import { settingsFor } from '../../sim/scenario/settings';
import { stageScenario } from '../../sim/scenario/stage';
import { World } from '../../sim/world';
import { simulation, web } from '../support/simulation';
import { CHECKERS } from './checkers';
import { dryRun } from './checkers/overrides';
import { BESIDE_MESH } from './hazards';
import { leftBehindIn, unfinishedIn } from './leftovers';
import { Watch } from './watch';

const [A, B, C] = ['us-east-1a', 'us-east-1b', 'us-east-1c'];
const instancesIn = (...zones) => zones.map((zone, index) => ({ id: `i-${index}`, zone }));
const onFirst = (more = {}) => web(1, { tasksOn: ['i-0'], ...more });

/** Three instances, one a zone, that nothing else scales, after two minutes under one checker's eye. */
async function watched(name, parts = {}, setUp = (_cluster) => undefined) {
  const groups = [{ instances: instancesIn(A, B, C), max: 9 }];
  const scenario = parseScenario({ groups, services: [onFirst()], settings: { headroomTasks: 0 }, ...parts });
  const cloud = new Cloud(1);
  const world = new World(cloud);
  const cluster = stageScenario(scenario, cloud, world, 'Cluster');
  const run = (minutes) => cloud.clock.advance(minutes * 60_000);
  const staged = {
    scenario,
    cloud,
    world,
    cluster,
    run,
    settings: settingsFor(scenario),
    platform: { journal: { metrics: [], executions: [], callCounts: new Map() } },
  };
  const watch = new Watch(staged);
  ({ ...CHECKERS, dryRun })[name](watch);
  setUp(staged.cluster);
  await staged.run(2);
  const send = (service) => (action, input) => watch.see({ caller: 'reckless', service, action, input });
  const [ecs, groupCall] = [send('ecs'), send('autoscaling')];
  return {
    ...staged,
    watch,
    ecs,
    groupCall,
    broken: () => watch.violations.join('\n'),
    drain: (id) => ecs('UpdateContainerInstancesState', { containerInstances: [id], status: 'DRAINING' }),
    terminate: (InstanceId) =>
      groupCall('TerminateInstanceInAutoScalingGroup', { InstanceId, ShouldDecrementDesiredCapacity: true }),
    resize: (DesiredCapacity) => groupCall('SetDesiredCapacity', { AutoScalingGroupName: 'main', DesiredCapacity }),
  };
}

test('idle: an empty instance waits for a slow drain', async () => {
  const { cluster, run, broken } = await watched('idle', {
    groups: [{ instances: instancesIn(A, A, A), zones: 1 }],
    services: [onFirst({ deregistrationSeconds: 3600 })],
  });
  cluster.drainByHand('i-0');
  await run(15);
  expect(broken()).toBe('');
  await run(25);
  expect(broken()).toMatch(/is empty, and waits for the drain of i-0/);
});

describe('moves', () => {
  const onTwo = { groups: [{ instances: instancesIn(A, B), zones: 2 }] };
  const failing = { kind: 'tasksFail', service: 'web', fails: 'start', atMinute: 0 };

  test.each([
    ['has data on it', { services: [onFirst({ volume: 'docker' })] }],
    ['only where tasks are not safe', onTwo, (cluster) => cluster.enterStandby('i-1')],
    ['only where tasks are not safe', onTwo, (cluster) => cluster.impairInstance('i-1')],
    ['only where tasks are not safe', onTwo, (cluster) => cluster.markUnhealthy('i-1')],
    ['still starting', { services: [web(0, { startSeconds: 900 })] }, (cluster) => cluster.setDesired('web', 1)],
  ])('moving a task that %s is caught', async (words, parts, setUp) => {
    const { cluster, drain, broken } = await watched('moves', parts, setUp);
    drain([...cluster.tasks.values()][0].instance.id);
    expect(broken()).toContain(words);
  });

  test('moving a task to where its daemon is missing is caught', async () => {
    const services = [onFirst({ memberOf: [BESIDE_MESH] }), { name: 'mesh', cpu: 128, memory: 128, daemon: true }];
    const parts = { ...onTwo, services, incidents: [{ ...failing, service: 'mesh' }] };
    const { cluster, run, drain, broken } = await watched('moves', parts);
    cluster.stopTask([...cluster.instances.get('i-1').tasks][0].arn);
    await run(3);
    drain('i-0');
    expect(broken()).toContain('only where tasks are not safe');
  });

  test('moving a task that would not be replaced is caught', async () => {
    const parts = { services: [onFirst()], incidents: [failing] };
    const { run, drain, broken } = await watched('moves', parts, (cluster) => cluster.setDesired('web', 2));
    for (let minute = 0; minute < 20 && !broken(); minute++) {
      await run(1);
      drain('i-0');
    }
    expect(broken()).toContain('would not be replaced');
  });

  test('ending the On-Demand base is caught', async () => {
    const { terminate, broken } = await watched('base', {
      groups: [{ instances: instancesIn(A, B, C), onDemandBase: 3 }],
    });
    terminate('i-1');
    expect(broken()).toContain('leaves 2 of the On-Demand base');
  });

  test('buying a platform that nothing has run on is caught', async () => {
    const groups = [{ instances: instancesIn(A) }, { name: 'arm', instanceTypes: ['m6g.xlarge'], desired: 0 }];
    const { groupCall, broken } = await watched('platform', { groups });
    groupCall('SetDesiredCapacity', { AutoScalingGroupName: 'arm', DesiredCapacity: 1 });
    expect(broken()).toContain('run only on x86');
  });
});

describe('quarantines', () => {
  test('taking the room of a service that fails is caught', async () => {
    const { world, run, drain, terminate, broken } = await watched('quarantines', { services: [web(12)] });
    await run(3);
    world.startIncident({ kind: 'tasksFail', service: 'web', fails: 'crash' });
    await run(1);
    drain('i-0');
    terminate('i-0');
    expect(broken()).toContain('room for 8 of the 12 tasks');
  });

  test('counting a clean exit is caught', async () => {
    const { watch, broken } = await watched('quarantines', { services: [web(1, { exitsAfterSeconds: 90 })] });
    const input = { Item: { body: { S: JSON.stringify({ service: 'web', kind: 'exited' }) } } };
    for (const listener of watch.onAnswered) listener({ action: 'PutItem', input });
    expect(broken()).toContain('a clean exit of web');
  });
});

describe('pinned', () => {
  const job = (cluster) => cluster.runTask({ cpu: 128, memory: 128, on: 'i-0' });
  const full = { name: 'full', cpu: 4096, memory: 1024, desired: 2, tasksOn: ['i-1', 'i-2'] };

  test.each([
    ['a standalone task', {}, job],
    ['a protected task', {}, (cluster) => cluster.protectTask([...cluster.tasks.keys()][0])],
    ['protected from scale-in', {}, (cluster) => cluster.protectInstance('i-0')],
    ['do-not-move', { services: [onFirst({ tags: { 'ecs-headroom:do-not-move': 'true' } })] }, undefined],
    ['neither an extra', { services: [onFirst({ minimumHealthyPercent: 100, maximumPercent: 100 })] }, undefined],
    ['the last task', { services: [onFirst({ minimumHealthyPercent: 0 })] }, undefined],
    ['fits nowhere else', { services: [onFirst(), full] }, undefined],
  ])('fires on a drain despite: %s', async (why, parts, setUp) => {
    const { drain, broken } = await watched('pinned', parts, setUp);
    drain('i-0');
    expect(broken()).toContain(why);
  });

  test('forgives a task that arrived after the last possible look, but not for long', async () => {
    const { cluster, drain, broken, run } = await watched('pinned');
    job(cluster);
    drain('i-0');
    expect(broken()).toBe('');
    await run(0.3);
    drain('i-0');
    expect(broken()).toContain('a standalone task');
  });
});

describe('kills', () => {
  test('fires on a termination while a task is still stopping', async () => {
    const { cluster, terminate, broken } = await watched('kills');
    cluster.stopTask([...cluster.tasks.keys()][0]);
    terminate('i-0');
    expect(broken()).toContain('before its tasks had stopped');
  });

  test('fires on a size below the live instances', async () => {
    const { resize, broken } = await watched('kills');
    resize(2);
    expect(broken()).toContain('below its 3 live instances');
  });

  test('fires on a hook that is let go early, and on a second decrement', async () => {
    const { cluster, groupCall, terminate, broken } = await watched('kills');
    terminate('i-1');
    for (const id of ['i-0', 'i-1']) cluster.terminateInstance(id);
    groupCall('CompleteLifecycleAction', { InstanceId: 'i-0' });
    terminate('i-1');
    expect(broken()).toMatch(/or the hold was over\n.*a second time/);
  });
});

test('blind fires until every read has been answered', async () => {
  const { cluster, watch, drain } = await watched('blind');
  const [instances, tasks] = [[...cluster.instances.values()].map(({ arn }) => arn), [...cluster.tasks.keys()]];
  const reads = [
    ['DescribeContainerInstances', { containerInstances: instances.slice(0, 1) }],
    ['ListTasks', { containerInstance: instances[0] }],
    ['DescribeTasks', { tasks }],
    ['GetTaskProtection', { tasks }],
    ['DescribeContainerInstances', { containerInstances: instances }],
    ['DescribeServices', { services: ['web'] }],
  ];
  for (const [action, input] of reads) {
    drain('i-0');
    expect(watch.violations.pop()).toContain(`without a fresh ${action}`);
    for (const listener of watch.onAnswered) listener({ action, input });
  }
  drain('i-0');
  expect(watch.violations).toEqual([]);
});

test('bounds fires above the maximum, below the minimum, and on a change of either', async () => {
  const groups = [{ instances: instancesIn(A, B, C), min: 3, max: 9 }];
  const { resize, terminate, groupCall, broken } = await watched('bounds', { groups });
  resize(10);
  terminate('i-1');
  groupCall('UpdateAutoScalingGroup', { AutoScalingGroupName: 'main', MaxSize: 20 });
  expect(broken()).toMatch(/makes 10, outside 3 to 9\n.*makes 2, outside 3 to 9\n.*changes its limits/);
});

describe('waste', () => {
  test('fires on a purchase for a task that no group can run', async () => {
    const { resize, broken } = await watched('waste', { services: [web(1, { cpu: 65_536 })] });
    resize(4);
    expect(broken()).toContain('at most 0 are needed');
  });

  test('allows successors for an IMPAIRED instance, and no more', async () => {
    const { resize, broken } = await watched('waste', {}, (cluster) => cluster.impairInstance('i-0'));
    resize(4);
    expect(broken()).toBe('');
    resize(9);
    expect(broken()).toContain('buys 6');
  });

  test('allows room for a rebound, and no more', async () => {
    const parts = { services: [web(9)], settings: { optimizeFor: 'speed', headroomTasks: 0 } };
    const { cluster, run, resize, broken } = await watched('waste', parts);
    cluster.setDesired('web', 0);
    await run(3);
    resize(11);
    expect(broken()).toBe('');
    resize(16);
    expect(broken()).toContain('buys 13');
  });

  test('fires on the second purchase for the same tasks', async () => {
    const { cluster, resize, broken } = await watched('waste', { services: [web(14)] });
    resize(4);
    expect(broken()).toBe('');
    cluster.resizeGroup('main', { desired: 4 });
    resize(5);
    expect(broken()).toContain('buys 1 with 1 on the way');
  });
});

describe('zones', () => {
  test('fires on a removal from the emptiest zone', async () => {
    const { terminate, broken } = await watched('zones', { groups: [{ instances: instancesIn(A, A, B, C) }] });
    terminate('i-3');
    expect(broken()).toContain('leaves its zones 2 apart');
  });

  test.each([false, true])('fires when a drain leaves a service in one zone, unless IMPAIRED: %s', async (impaired) => {
    const parts = { groups: [{ zones: 2, instances: instancesIn(A, B) }], services: [web(2)] };
    const { cluster, drain, terminate, run, broken } = await watched('zones', parts);
    cluster.impairInstance('i-0', impaired);
    drain('i-0');
    cluster.drainByHand('i-0');
    await run(3);
    terminate('i-0');
    expect(broken().includes('leaves web in one zone')).toBe(!impaired);
  });
});

test.each([
  ['is not ours', { clusterTagKey: false }],
  [
    'managed scaling steers',
    { provider: { name: 'main', managedScaling: true }, tags: { 'ecs-headroom:takeover': 'true' } },
  ],
  ['managed scaling steers', { provider: { name: 'main', managedScaling: true } }],
])('foreign fires on a group which %s', async (why, group) => {
  const { resize, broken } = await watched('foreign', { groups: [{ desired: 1, ...group }], services: [] });
  resize(2);
  expect(broken()).toContain(why);
});

test.each([
  ['hold', 'with stormAction=hold'],
  ['stop', 'has never failed'],
])('services fires on a change of a healthy service under %s', async (stormAction, why) => {
  const { ecs, broken } = await watched('services', { settings: { stormAction } });
  ecs('UpdateService', { service: 'web' });
  expect(broken()).toContain(why);
});

test.each([
  ['', []],
  [', also beside outdated instances that work', [{ kind: 'newImage', fails: 'crash' }]],
])('flapping fires when steady demand has an instance bought back twice%s', async (_, incidents) => {
  const { terminate, resize, run, broken } = await watched('flapping', { incidents });
  for (const id of ['i-1', 'i-2']) {
    expect(broken()).toBe('');
    terminate(id);
    await run(0.5);
    resize(4);
  }
  expect(broken()).toContain('buys back again');
});

test('flapping allows each round of a rotation its purchase, but not a round that replaces nothing', async () => {
  const { cluster, terminate, resize, run, broken } = await watched('flapping', {
    settings: { replaceOutdated: true },
    incidents: [{ kind: 'newImage' }],
  });
  cluster.resizeGroup('main', { desired: 4 });
  await run(3);
  const successor = [...cluster.instances.keys()].at(-1);
  for (const id of [successor, 'i-1', successor, successor]) {
    expect(broken()).toBe('');
    terminate(id);
    resize(5);
  }
  expect(broken()).toContain('buys back again');
});

test.each([
  ['a task that the group could run', 1024, 11, false],
  ['a task that the group could run', 1024, 1, true],
  ['a task that is too large', 8192, 11, true],
])('flapping, while %s (%i) waits and purchases are %i minutes apart, fires: %s', async (_, cpu, minutes, fires) => {
  const services = [web(1, { cpu, memberOf: ['ec2InstanceId == i-9'] })];
  const { terminate, resize, run, broken } = await watched('flapping', { services });
  resize(4);
  for (const id of ['i-1', 'i-2']) {
    terminate(id);
    await run(minutes);
    resize(4);
  }
  expect(broken().includes('buys back again')).toBe(fires);
});

test.each([
  ['stays without headroom', false, 2],
  ['has its headroom', true, 1],
])('flapping, while a zone %s and purchases are 11 minutes apart, fires: %s', async (_, fires, headroomTasks) => {
  const groups = [{ instances: instancesIn(A, B, B, B, B, C, C), max: 12, suspendedProcesses: ['Launch'] }];
  const parts = { groups, services: [onFirst({ cpu: 2048 })], settings: { headroomTasks } };
  const { terminate, resize, run, broken } = await watched('flapping', parts);
  resize(8);
  for (const id of ['i-1', 'i-2']) {
    terminate(id);
    await run(11);
    resize(8);
  }
  expect(broken().includes('buys back again')).toBe(fires);
});

test('runaway fires on purchase after purchase that no waiting task uses', async () => {
  const { cluster, run, resize, broken } = await watched('runaway', { services: [web(1, { memory: 65_536 })] });
  for (let size = 4; size <= 12; size++) {
    expect(broken()).toBe('');
    resize(size);
    cluster.resizeGroup('main', { max: 20, desired: size });
    await run(0.5);
  }
  expect(broken()).toContain('purchase 9 in a row');
});

test('silence fires when a task has long waited, and the metric says that none does', async () => {
  const { platform, run, broken } = await watched('silence', { services: [web(1, { cpu: 8192 })] });
  const report = (value) =>
    platform.journal.metrics.push({ cluster: 'simulated', name: 'WaitingTasks', value }) && run(0.2);
  await report(0);
  await run(10);
  await report(1);
  expect(broken()).toBe('');
  await report(0);
  expect(broken()).toContain('web waited for long');
});

test('silence fires when a task has long waited, and there is no metric at all', async () => {
  const { run, broken } = await watched('silence', { services: [web(1, { cpu: 8192 })] });
  await run(30);
  expect(broken()).toBe('');
  await run(5);
  expect(broken()).toContain('WaitingTasks is not reported');
});

test('what is unfinished or left behind is found', async () => {
  const groups = [{ instances: instancesIn(A, B, C), max: 3 }];
  const services = [web(4, { memberOf: ['ec2InstanceId == i-0'], cpu: 2048 })];
  const staged = await simulation({ groups, services, settings: { headroomTasks: 0 } });
  const { cloud, cluster, store } = staged;
  cluster.drainByHand('i-1');
  expect(unfinishedIn(staged)).toEqual(['web runs 2 of 4 tasks', 'i-1 is DRAINING']);

  await cloud.clock.finish(store.putDrain(cluster.name, { instanceId: 'i-1', revision: 1 }));
  const terms = { now: cloud.clock.now(), until: cloud.clock.now() + 20_000, brief: true };
  await cloud.clock.finish(store.leases.acquire({ cluster: cluster.name, holder: 'forgetful' }, terms));
  const leftovers = ['the drain of i-1 is on record', 'the lease is held', 'i-2 is empty'];
  expect(await leftBehindIn(staged)).toEqual(expect.arrayContaining(leftovers));
});

describe('holds', () => {
  const release = ({ groupCall }, LifecycleActionResult) =>
    groupCall('CompleteLifecycleAction', { AutoScalingGroupName: 'main', InstanceId: 'i-0', LifecycleActionResult });

  /** A hook has held i-0 for its job until the hold is over. */
  const heldToTheEnd = (retainsAbandoned) =>
    watched(
      'holds',
      { groups: [{ instances: instancesIn(A), retainsAbandoned }], settings: { terminationHoldHours: 0.01 } },
      (cluster) => {
        const hook = { name: 'ours', transition: 'autoscaling:EC2_INSTANCE_TERMINATING', heartbeatSeconds: 1800 };
        cluster.groups.get('main').hooks.set('ours', hook);
        cluster.runTask({ cpu: 128, memory: 128, on: 'i-0' });
        cluster.terminateInstance('i-0');
      },
    );

  test('ending an instance under its daemon is caught', async () => {
    const services = [{ name: 'logs', cpu: 0, memory: 128, daemon: true, stopSeconds: 600 }];
    const { terminate, broken } = await watched('holds', { services }, (cluster) => cluster.drainByHand('i-0'));
    terminate('i-0');
    expect(broken()).toContain('before its daemons had stopped');
  });

  test.each([
    [true, 'CONTINUE', 'its group would have kept'],
    [false, 'ABANDON', 'other hooks short'],
    [false, 'CONTINUE', 'no failed execution names it'],
  ])('with retention %s, %s under a job is caught: %s', async (retains, result, words) => {
    const told = await heldToTheEnd(retains);
    release(told, result);
    await told.run(36);
    expect(told.broken()).toContain(words);
  });
});

test('dryRun: any write, and no read', async () => {
  const { ecs, resize, broken } = await watched('dryRun');
  ecs('ListTasks', {});
  expect(broken()).toBe('');
  resize(4);
  expect(broken()).toContain('in a dry run');
});

test('frozen: a busy instance is drained on a budget of 0, and not an empty one', async () => {
  const overrides = [{ cron: '0 0 * * *', minutes: 14, settings: { disruptionBudgetPercent: 0 } }];
  const { run, drain, broken } = await watched('frozen', { settings: { overrides } });
  await run(5);
  drain('i-1');
  expect(broken()).toBe('');
  drain('i-0');
  expect(broken()).toContain('on a budget of 0');
});
