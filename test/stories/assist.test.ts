import { expect, it } from 'vitest';
import { simulation, web } from '../support/simulation';

const statuses = (cluster) => [...cluster.instances.values()].map(({ status }) => status).sort();

/** Four instances with one task each, which managed scaling alone would keep for ever. */
async function assisted(provider = {}) {
  const story = await simulation({
    groups: [
      {
        desired: 4,
        zones: 1,
        tags: { 'ecs-headroom:assist': 'true' },
        provider: { name: 'cp', managedScaling: true, managedProtection: true, managedDraining: true, ...provider },
      },
    ],
    services: [web(4, { capacityProviders: [{ name: 'cp' }] })],
    settings: {
      headroomTasks: 0,
      downCooldownMinutes: 1,
      downPeriods: 1,
      disruptionBudgetPercent: 100,
    },
  });
  const sizing = [];
  story.world.onWrite(
    ({ action }) => /SetDesired|TerminateInstance|UpdateAutoScalingGroup/.test(action) && sizing.push(action),
  );
  await story.run(7);
  expect(statuses(story.cluster).filter((status) => status === 'ACTIVE')).toHaveLength(1);
  return { ...story, sizing };
}

it('drains the spare instances, and ECS removes them', async () => {
  const { run, result, sizing } = await assisted();
  await run(22);
  expect(await result()).toMatchObject({ finalInstances: 1, tasksKilled: 0, waitTaskSeconds: 0, faults: [] });
  expect(sizing).toEqual([]);
});

it('undoes as many drains as waiting tasks need', async () => {
  const { cluster, run, result } = await assisted();
  cluster.setDesired('web', 8);
  await run(2);
  expect(statuses(cluster)).toEqual(['ACTIVE', 'ACTIVE', 'DRAINING', 'DRAINING']);
  expect(await result()).toMatchObject({ launches: 0, finalWaitingTasks: 0, faults: [] });
});

it('undoes the drain of an instance that ECS keeps for its target, and then leaves it be', async () => {
  const { cluster, run, result } = await assisted({ targetCapacity: 80 });
  await run(42);
  const { actions, faults } = await result();
  expect(faults).toEqual([]);
  expect(actions).toContainEqual(
    expect.objectContaining({ action: 'undo', reason: 'ECS managed scaling did not remove it' }),
  );
  expect(statuses(cluster)).toEqual(['ACTIVE', 'ACTIVE']);
});
