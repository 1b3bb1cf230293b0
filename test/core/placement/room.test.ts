import { expect, it } from 'vitest';
import { assess } from '../../../lambdas/core/assess';
import { plainWorkload } from '../../../lambdas/core/placement/workload';
import { inputsOf, times, ZONES } from '../../support/clusters';

const task = plainWorkload('web', { cpu: 1024, memoryMiB: 2048 });

it.each([
  ['placing a task', (room) => room.place(task)],
  ['closing a host', (room, hosts) => room.close(hosts.get('i-1'))],
])('equal hosts are chosen in the same order after %s has been undone', (_what, change) => {
  const { room, hosts } = assess(inputsOf({ groups: [{ zones: ZONES.slice(0, 1) }], instances: times(3, {}) })).layout;
  const tryOut = (trial) => room.attempt(trial, () => false);
  const order = () => tryOut(() => times(3, task).map((one) => room.place(one).id));
  expect(order()).toEqual(['i-1', 'i-2', 'i-3']);
  tryOut(() => change(room, hosts));
  expect(order()).toEqual(['i-1', 'i-2', 'i-3']);
});
