import { expect, it } from 'vitest';
import { outcome, web } from '../../support/simulation';

const ecsDeploy = (parts) => outcome({ durationMinutes: 60, ...parts }, { policy: 'ecs-deploy' });

it('leaves a cluster alone while every zone has more than room for the largest task', async () => {
  expect((await ecsDeploy({ services: [web(6)] })).actions).toEqual([]);
});

it('counts an exact fit as no room', async () => {
  expect((await ecsDeploy({ services: [web(9)] })).launches).toBeGreaterThan(0);
});

it('meets a burst one instance at a time', async () => {
  const result = await ecsDeploy({ services: [web(6, { changes: [{ atMinute: 5, desired: 40 }] })] });
  expect(new Set(result.actions.map(({ count }) => count))).toEqual(new Set([1]));
  expect(result.finalWaitingTasks).toBe(0);
});

it('never starts from zero', async () => {
  expect(await ecsDeploy({ groups: [{ desired: 0 }] })).toMatchObject({ launches: 0, finalWaitingTasks: 9 });
});

it('removes one instance every ten minutes, and drains it first', async () => {
  const result = await ecsDeploy({ durationMinutes: 30, groups: [{ desired: 12 }], services: [web(12)] });
  expect(result.actions.map(({ action, minute }) => [action, Math.floor(minute)])).toEqual([
    ['terminate', 5],
    ['terminate', 15],
    ['terminate', 25],
  ]);
  expect(result).toMatchObject({ finalInstances: 9, finalWaitingTasks: 0 });
  expect(result.tasksMoved).toBeGreaterThanOrEqual(3);
});

it('removes nothing while a service is short of tasks', async () => {
  const stuck = { name: 'stuck', cpu: 128, memory: 128, desired: 1, memberOf: ['attribute:team == none'] };
  expect((await ecsDeploy({ groups: [{ desired: 12 }], services: [web(3), stuck] })).finalInstances).toBe(12);
});
