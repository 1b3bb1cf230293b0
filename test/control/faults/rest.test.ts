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
