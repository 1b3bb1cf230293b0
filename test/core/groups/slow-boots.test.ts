import { expect, it } from 'vitest';
import { MINUTE } from '../../../lambdas/core/util/time';
import { decisionOn, NOW } from '../../support/clusters';

it.each([
  ['is learned from a boot past the timeout', undefined, 11, 11],
  ['is not learned from one that is just in time', undefined, 9, undefined],
  ['is not forgotten for one that is just in time', 11, 9, 9],
  ['is forgotten after a quick one', 11, 3, undefined],
])('that a group boots slowly %s', (_, known, took, learned) => {
  const unregistered = { 'i-1': { since: NOW - took * MINUTE, seenArriving: true } };
  const groups = [{ name: 'main', unregistered, slowBootMs: known && known * MINUTE }];
  const { memory } = decisionOn({ instances: [{ registeredAt: NOW }] }, { memory: { groups } });
  expect(memory.groups[0].slowBootMs).toBe(learned && learned * MINUTE);
});
