import { expect, it } from 'vitest';
import { planAttachment } from '../../../lambdas/core/plan/resize';
import { cluster, decisionOn, NOW, times, web, ZONES } from '../../support/clusters';

it.each([
  ['does not go back on it', 29, 3, [6, false]],
  ['believes the group after 30 seconds', 30, 3, [4, true]],
  ['believes a group that has moved since', 29, 4, [5, true]],
])('a raise that follows one from 3 to 6 %s', (_what, secondsAgo, size, outcome) => {
  const resize = { at: NOW - secondsAgo * 1000, from: 3, to: 6, reason: 'Tasks wait', recorded: true };
  const sketch = { instances: times(size, { runs: { web: 4 } }), services: [web(4 * size + 1)] };
  const { plan } = decisionOn(sketch, {
    settings: { headroomTasks: 0 },
    memory: { groups: [{ name: 'main', resize }] },
  });
  expect(plan.resizes.map(({ desired, launch }) => [desired, launch !== undefined])).toEqual([outcome]);
});

it('attaches instances in an order that keeps the zones in balance', () => {
  const [group] = cluster({ instances: [{ zone: ZONES[0] }] }).groups;
  const toAttach = ['a1', 'b1', 'b2', 'c1'].map((id) => ({ id, zone: `us-east-1${id[0]}` }));
  expect(planAttachment({ group, directLaunches: { toAttach } }).instanceIds).toEqual(['b1', 'c1', 'a1', 'b2']);
  expect(planAttachment({ group, directLaunches: { toAttach: [] } })).toBeUndefined();
});

it('cancels a launch that the group has failed at, and calls that no launch', () => {
  const failure = { fault: 'configuration', message: 'The image does not exist' };
  const groups = [{ desired: 4, launchActivities: [{ id: 'a', at: NOW - 60_000, failure }] }];
  const memory = { groups: [{ name: 'main', unfilledSince: NOW - 3_600_000 }] };
  const { plan } = decisionOn({ groups, instances: times(3, {}) }, { memory });
  expect(plan.resizes).toMatchObject([{ desired: 3, launch: undefined }]);
});
