import { describe, expect, it } from 'vitest';
import { service, times, ZONES } from '../../support/clusters';
import { inZone, selected } from './support';

const goes = (_what, story, going) => expect(selected(story).going).toEqual(going);
const allAtOnce = { settings: { disruptionBudgetPercent: 100 } };
const anyZones = { zones: ZONES, suspendedProcesses: ['AZRebalance'] };

describe("two instances, where the second one's task could take the last room in the first one's zone", () => {
  const services = [service('small', 2, { cpu: 256 }), service('large', 1, { cpu: 1024 })];
  const story = (free, options) => ({
    ...{ ids: ['i-1', 'i-2'], group: anyZones, services, options, ...allAtOnce },
    instances: [
      inZone('a', { small: 1 }),
      inZone('b', { large: 1 }),
      inZone('a', { job: 1 }, { remaining: { cpu: free, memoryMiB: 8192 } }),
      inZone('b', { small: 1 }),
    ],
  });
  it.each([
    ['are both spare', story(1024), ['i-1', 'i-2']],
    ['drain one after the other', story(1024, { now: true }), ['i-1']],
    ['drain together when there is room for both tasks', story(1280, { now: true }), ['i-1', 'i-2']],
  ])('%s', goes);
});

describe("two instances, where the second one's task could take the only room that the first one's has", () => {
  const free = (cpu, more = {}) => inZone('a', { job: 1 }, { remaining: { cpu, memoryMiB: 8192 }, ...more });
  const story = (first, others, options = { now: true }) => ({
    ...{ ids: ['i-1', 'i-2'], options, ...allAtOnce },
    services: [service('first', 1, first), service('second', 1, { cpu: 512 })],
    instances: [inZone('a', { first: 1 }), { ...free(0), runs: { second: 1 } }, ...others],
  });
  const withPort = { cpu: 512, definition: { ports: ['tcp/80'] } };
  const onSsd = { cpu: 512, memberOf: ['attribute:ssd == yes'] };
  describe.each([
    ['for its size', { cpu: 1024 }, (more) => [free(1024 + more), free(512)]],
    ['for its port', withPort, (more) => [free(512 + more), free(512, { takenPorts: ['tcp/80'] })]],
    ['for its constraint', onSsd, (more) => [free(512 + more, { attributes: { ssd: 'yes' } }), free(512)]],
  ])('%s', (_why, first, othersWith) => {
    it.each([
      ['are both spare', story(first, othersWith(0), {}), ['i-1', 'i-2']],
      ['drain one after the other', story(first, othersWith(0)), ['i-1']],
      ['drain together when that room holds both tasks', story(first, othersWith(512)), ['i-1', 'i-2']],
    ])('%s', goes);
  });
});

describe("two instances, where a host has many places for the first one's task, and the second one's tasks could fill it", () => {
  const ssd = { memberOf: ['attribute:ssd == yes'], cpu: 128, memoryMiB: 128 };
  const host = (more = {}) => ({ runs: { job: 1 }, remaining: { cpu: 2048, memoryMiB: 8192 }, ...more });
  const awsvpc = { definition: { awsvpc: true } };
  const story = (first, second, more = {}) => ({
    ...{ ids: ['i-1', 'i-2'], options: { now: true }, ...allAtOnce },
    services: [service('first', 1, { ...ssd, ...first }), service('second', 1, second), ...(more.services ?? [])],
    instances: [
      { runs: { first: 1 }, remaining: { cpu: 0, memoryMiB: 0 } },
      { runs: { second: second.desired ?? 1 }, remaining: { cpu: 0, memoryMiB: 0 } },
      host({ attributes: { ssd: 'yes' }, type: more.type }),
      ...(more.others ?? [host({ type: more.type })]),
    ],
  });
  const tiny = { cpu: 1, memoryMiB: 1 };
  it.each([
    ['drain in turn if they take its CPU', story({}, { ...tiny, cpu: 2048 }), ['i-1']],
    ['drain in turn if they take its memory', story({}, { ...tiny, memoryMiB: 8192 }), ['i-1']],
    [
      'drain in turn if they take its interfaces',
      story(awsvpc, { ...tiny, ...awsvpc, desired: 13 }, { type: 'm5.4xlarge' }),
      ['i-1'],
    ],
    ['drain together if they are small', story({}, tiny), ['i-1', 'i-2']],
  ])('%s', goes);
});

describe('a wave of 40 instances, each with five tasks of a service of its own', () => {
  const names = times(40, 'service').map((name, index) => `${name}-${index}`);
  const sizeWith = (emptyInstances) =>
    selected({
      ...{ ids: names.map((_, index) => `i-${index + 1}`), options: { now: true }, ...allAtOnce },
      services: names.map((name) => service(name, 5, { cpu: 512, memoryMiB: 512 })),
      instances: [
        ...names.map((name) => ({ runs: { [name]: 5 }, remaining: { cpu: 0, memoryMiB: 0 } })),
        ...times(emptyInstances, {}),
      ],
    }).going.length;

  it('drains whole when there is ample room', () => expect(sizeWith(29)).toBe(40));
  it('is halved, rather than tried for every service, when the room is just enough', () =>
    expect(sizeWith(28)).toBe(20));
});

it('a just-placed task counts against the room that two instances would share', () => {
  const free = (cpu, runs = { job: 1 }, more = {}) => ({ runs, remaining: { cpu, memoryMiB: 8192 }, ...more });
  const small = { cpu: 512, memoryMiB: 512 };
  const goingWith = (pending) =>
    selected({
      ...{ ids: ['i-1', 'i-2'], options: { now: true }, ...allAtOnce },
      services: [
        service('first', 1, { ...small, memberOf: ['attribute:ssd == yes'] }),
        service('second', 1, small),
        service('new', pending, { ...small, deployments: [{ running: 0, pending }] }),
      ],
      instances: [
        free(0, { first: 1 }),
        free(0, { second: 1 }),
        free(1024, { job: 1 }, { attributes: { ssd: 'yes' } }),
        free(512),
      ],
    });
  expect(goingWith(0).going).toEqual(['i-1', 'i-2']);
  expect(goingWith(1)).toEqual({ going: ['i-1'], whyKept: { 'i-2': 'Others go first' } });
});
