// Drains that we choose.
import { expect, it } from 'vitest';
import { A, B, endings, oneSpare, story } from '../support/story';

/** Its replacement takes longer to start than a drain may last. */
const STUCK = { startSeconds: 3600 };

async function draining(service = {}) {
  const told = await story(oneSpare(service));
  await told.until(() => told.statusOf(B) === 'DRAINING');
  return told;
}

it('drains the spare instance, and then terminates it with a decrement', async () => {
  const { cluster, group, run, writes, drains, notes, figures } = await draining();
  await run(4);

  expect([...cluster.instances.keys()]).toEqual([A]);
  expect(group.desired).toBe(1);
  expect(writes('TerminateInstanceInAutoScalingGroup')).toHaveLength(1);
  expect(drains()).toMatchObject([{ name: expect.stringContaining(`-drain-${B}-`), state: 'Drained and terminated' }]);
  expect((await notes()).drains).toEqual([]);
  expect(await figures()).toMatchObject({ tasksMoved: 1, tasksKilled: 0, launches: 0 });
});

it('does not wait for daemons', async () => {
  const parts = oneSpare();
  const agent = { name: 'agent', daemon: true, cpu: 0, memory: 128, stopSeconds: 3600 };
  const { cluster, until } = await story({ ...parts, services: [...parts.services, agent] });
  await until(() => !cluster.instances.has(B), 10);
});

it('undoes a drain that cannot finish, reports it, and does not try again soon', async () => {
  const { platform, run, statusOf, drains, history, figures } = await draining(STUCK);
  await run(19.5);
  expect(statusOf(B)).toBe('DRAINING');
  await run(15);

  expect(statusOf(B)).toBe('ACTIVE');
  expect(endings(drains().filter(({ input }) => input.instanceId === B))).toEqual(['Undone']);
  expect(await history('undo')).toMatchObject([{ subject: B, reason: 'It did not drain within 20 minutes' }]);
  expect(platform.journal.metrics.filter(({ name }) => name === 'DrainsUndone')).toHaveLength(1);
  expect(await figures()).toMatchObject({ finalInstances: 2, tasksKilled: 0 });
});

it('takes a draining instance back rather than buy one', async () => {
  const { cluster, run, statusOf, drains, history, figures } = await draining({ deregistrationSeconds: 120 });
  await run(0.5);
  cluster.setDesired('web', 7);
  await run(0.25);
  expect(statusOf(B)).toBe('ACTIVE');
  await run(4);

  expect(endings(drains())).toEqual(['Taken back']);
  expect(await history('takeBack')).toMatchObject([{ subject: B }]);
  expect(await figures()).toMatchObject({ launches: 0, finalInstances: 2, finalWaitingTasks: 0 });
});

it.each([
  ['reactivates it', 'Undone', ({ cluster }) => cluster.activateByHand(B)],
  ['protects it', 'Undone', ({ cluster }) => cluster.protectInstance(B)],
  ["raises its group's minimum", 'Taken back', ({ cluster }) => cluster.resizeGroup('main', { min: 2 })],
  ['pauses scale-in', 'Taken back', ({ setSwitches }) => setSwitches({ paused: 'scaleIn' })],
])('keeps the instance when an operator %s', async (_, ending, intervene) => {
  const told = await draining();
  await intervene(told);
  await told.run(3);

  expect(told.statusOf(B)).toBe('ACTIVE');
  expect(endings(told.drains())).toEqual([ending]);
  expect(await told.figures()).toMatchObject({ finalInstances: 2, launches: 0 });
});

it('finishes a drain whose execution was stopped by hand', async () => {
  const { cluster, platform, run, until, drains, figures } = await draining();
  platform.stopExecution(drains()[0].name);
  await until(() => !cluster.instances.has(B), 6);
  await run(1);
  expect(drains()[1].state).toBe('Drained and terminated');
  expect(await figures()).toMatchObject({ finalInstances: 1, tasksKilled: 0 });
});

it.each(['loseReply', 'killAfter'] as const)('decrements once when the call to terminate meets %s', async (fault) => {
  const { group, platform, run, drains, result } = await draining();
  platform.faults.call = ({ action }) => (action === 'TerminateInstanceInAutoScalingGroup' ? fault : undefined);
  await run(6);

  expect(group.desired).toBe(1);
  expect(drains().at(-1)?.state).toBe('Drained and terminated');
  expect(await result()).toMatchObject({ finalInstances: 1, launches: 0, tasksKilled: 0 });
});

it('terminates nothing while the tasks cannot be read', async () => {
  const { cluster, platform, run, until } = await draining();
  platform.faults.call = ({ action }) => (action === 'ListTasks' ? 'serverError' : undefined);
  await run(6);
  expect(cluster.instances.has(B)).toBe(true);

  platform.faults.call = undefined;
  await until(() => !cluster.instances.has(B), 12);
});
