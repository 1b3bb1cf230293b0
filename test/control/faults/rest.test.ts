import { expect, test } from 'vitest';
import { web } from '../../support/simulation';
import { instancesIn, QUICK, staged } from './stage';

test('the headroom of a zone whose other instance is drained by hand is not removed and bought back', async () => {
  const groups = [{ zones: 2, instances: instancesIn('abb') }];
  const settings = { ...QUICK, headroomTasks: 1, upCooldownMinutes: 1 };
  const { cluster, run } = await staged({ groups, settings, services: [web(1, { tasksOn: ['i-0'] })] });
  cluster.drainByHand('i-1');
  await run(12);
  expect([...cluster.instances.keys()]).toEqual(['i-0', 'i-1', 'i-2']);
});

test('an instance that never registers goes even though its zone has no other, and nobody waits for it', async () => {
  const groups = [{ zones: 2, instances: instancesIn('aa') }];
  const services = [web(8, { tags: { 'ecs-headroom:do-not-move': 'true' } })];
  const incidents = [{ kind: 'launchesNeverRegister', minutes: 2 }];
  const settings = { ...QUICK, launchTimeoutMinutes: 4 };
  const { cluster, run } = await staged({ groups, services, incidents, settings });
  for (const id of ['i-0', 'i-1']) cluster.protectInstance(id);
  await run(1);
  cluster.resizeGroup('main', { desired: 3 });
  await run(25);
  expect([...cluster.instances.values()].map(({ status }) => status)).toEqual(['ACTIVE', 'ACTIVE', 'ACTIVE']);
});

test('a service whose second zone is an instance with its agent away is not moved into that zone', async () => {
  const groups = [{ zones: 2, instances: instancesIn('aab'), suspendedProcesses: ['AZRebalance'] }];
  const anchor = { name: 'anchor', cpu: 256, memory: 512, desired: 1, tasksOn: ['i-1'] };
  const services = [web(2, { tasksOn: ['i-0', 'i-2'] }), { ...anchor, tags: { 'ecs-headroom:do-not-move': 'true' } }];
  const { cluster, run, statusOf } = await staged({ groups, services });
  cluster.disconnectAgent('i-0');
  await run(5);
  expect(statusOf('i-2')).toBe('ACTIVE');
});

test('an instance that ECS is too slow to use, and that is removed again, is not bought back on the same complaint', async () => {
  const groups = [{ zones: 1, instances: instancesIn('a'), bootSeconds: 460 }];
  const behaviours = { newRoomWakesScheduler: false };
  const { cluster, until, run } = await staged({ groups, services: [web(3), web(1, { name: 'filler' })], behaviours });
  cluster.setDesired('web', 4);
  await until(() => [...cluster.instances.values()].filter(({ status }) => status).length === 2);
  cluster.setDesired('filler', 0);
  await run(20);
  expect(cluster.meter.figures()).toMatchObject({ launches: 1, finalWaitingTasks: 0 });
});

test('a deployment whose new task is stuck on an instance that has lost its agent comes to an end', async () => {
  const groups = [{ zones: 1, instances: instancesIn('aa'), min: 2 }];
  const { cluster, until, run } = await staged({ groups, services: [web(4, { tasksOn: Array(4).fill('i-0') })] });
  cluster.deploy('web');
  await until(() => cluster.instances.get('i-1').tasks.size > 0);
  cluster.disconnectAgent('i-1');
  await run(25);
  expect(cluster.services.get('web')).toMatchObject({ deploying: false, running: 4 });
});
