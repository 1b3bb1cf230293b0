import fc from 'fast-check';
import { expect, it } from 'vitest';
import { assess } from '../../../lambdas/core/assess';
import { findSpare } from '../../../lambdas/core/disruption/methods/spare/search';
import { mostThatCouldBeEmptied } from '../../../lambdas/core/disruption/methods/spare/upper-bound';
import { inputsOf, service, times, web } from '../../support/clusters';

const assessed = (instances, settings = {}) => {
  const total = (name) => instances.reduce((sum, { runs }) => sum + (runs?.[name] ?? 0), 0);
  const services = [
    web(total('web'), { cpu: 512, memoryMiB: 1024 }),
    service('cache', total('cache'), { cpu: 256, memoryMiB: 5000 }),
  ];
  return assess(inputsOf({ groups: [{ zones: ['us-east-1a'] }], instances, services }, { settings }));
};

it.each([
  ['none of four instances that are seven eighths full', times(4, { runs: { web: 7 } }), 0],
  ['one of four that are three quarters full', times(4, { runs: { web: 6 } }), 1],
  ['none when memory is short, however much CPU is free', times(2, { runs: { cache: 2 } }), 0],
  ['every empty one', [{ runs: { web: 8 } }, {}, {}], 2],
  ['none for the room of an instance that is draining', [{ runs: { web: 1 } }, { status: 'DRAINING' }], 0],
])('could empty %s', (_, instances, most) => {
  expect(mostThatCouldBeEmptied(assessed(instances))).toBe(most);
});

it('never rules out what the search would have found', () => {
  const instance = fc.record({ runs: fc.record({ web: fc.nat(5), cache: fc.nat(2) }) });
  let tight = 0;
  const property = fc.property(fc.array(instance, { minLength: 2, maxLength: 10 }), fc.nat(1), (instances, slots) => {
    const assessment = assessed(instances, { headroomTasks: slots });
    const { length } = findSpare(assessment, { mayPark: () => true }).disruptions;
    const most = mostThatCouldBeEmptied(assessment);
    expect(length).toBeLessThanOrEqual(most);
    if (length > 0 && length === most) tight++;
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
  expect(tight).toBeGreaterThan(20);
});
