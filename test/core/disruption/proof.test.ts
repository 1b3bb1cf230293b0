import { describe, expect, it } from 'vitest';
import { findSpare } from '../../../lambdas/core/disruption/methods/spare/search';
import { plainWorkload } from '../../../lambdas/core/placement/workload';
import { drain, service, times, web, ZONES } from '../../support/clusters';
import { ago, assessed, decided, inZone, running, selected, verdictOn } from './support';

const goes = (_what, story, going) => expect(selected(story).going).toEqual(going);
const check = (_what, story, verdict) => expect(verdictOn(story)).toMatch(verdict);
const ids = ['i-1', 'i-2', 'i-3'];
const allAtOnce = { settings: { disruptionBudgetPercent: 100 } };
const anyZones = { zones: ZONES, suspendedProcesses: ['AZRebalance'] };

describe('a group with a minimum of two, and four empty instances', () => {
  const four = (more = {}, group = {}) => ({ ids, instances: times(4, {}), group: { min: 2, ...group }, ...more });
  const lastDrains = (record) => four({ notes: { drains: [drain('i-4', record)] } });
  it.each([
    ['gives up two', four(), ['i-1', 'i-2']],
    ['gives up one while another drains', lastDrains({}), ['i-1']],
    ['counts one that is being taken back', lastDrains({ phase: 'undoing' }), ['i-1', 'i-2']],
    ['counts one that gets a new root volume', lastDrains({ cause: 'hook', replacesRootVolume: true }), ['i-1', 'i-2']],
    ['counts one that is parked', lastDrains({ cause: 'park' }), ['i-1', 'i-2']],
    ['does not count one that it no longer wants', four({}, { desired: 3 }), ['i-1']],
    ['does not count one that it has yet to launch', four({}, { desired: 5 }), ['i-1', 'i-2']],
    ['may have all replaced', four({ proposal: { cause: 'replace' } }), ids],
  ])('%s', goes);
});

describe('a group with an On-Demand base of two', () => {
  const bought = (purchases, more = {}) => ({
    ...{ ids, group: { mix: { onDemandBase: 2, onDemandPercent: 0 } }, ...more },
    instances: purchases.map((purchase) => ({ member: { purchase } })),
  });
  const three = ['on-demand', 'on-demand', 'on-demand', 'spot'];
  it.each([
    ['gives up one of three On-Demand instances', bought(three), ['i-1']],
    ['does so after a Spot one too', bought(['spot', 'on-demand', 'on-demand', 'on-demand']), ['i-1', 'i-2']],
    ['gives up Spot ones at its base', bought(['on-demand', 'spot', 'spot', 'on-demand']), ['i-2', 'i-3']],
    ['keeps two when it is not known how they were bought', bought(times(4, undefined)), ['i-1', 'i-2']],
    ['keeps outdated ones for it', bought(three, { proposal: { cause: 'replace', keepsBase: true } }), ['i-1']],
    ['does not keep broken ones for it', bought(three, { proposal: { cause: 'replace' } }), ids],
  ])('%s', goes);
});

it('a new member that EC2 has not described is not noted as part of the On-Demand base', () => {
  const instances = [undefined, undefined, 'on-demand'].map((purchase) => ({ member: { purchase } }));
  const group = { mix: { onDemandBase: 1, onDemandPercent: 0 } };
  expect(decided({ group, instances, remembered: { onDemand: ['i-1'] } }).remembered.onDemand).toEqual(['i-1', 'i-3']);
});

it('a drain that would tilt the zones lets no second instance tilt them as far', () => {
  const instances = [inZone('b'), inZone('c', {}, { status: 'DRAINING' }), inZone('a'), inZone('a')];
  const story = { instances, group: { zones: ZONES }, notes: { drains: [drain('i-2')] } };
  expect(verdictOn(story)).toMatch('out of balance');
  expect(selected({ ...story, ids: ['i-3', 'i-1'] }).going).toEqual(['i-3', 'i-1']);
});

it('a removal that fails its last test leaves its room to the next', () => {
  const instances = [inZone('a', { web: 1 }), inZone('a', { api: 1 }, { remaining: { cpu: 0, memoryMiB: 0 } })];
  instances.push(inZone('b', { web: 1, job: 8 }));
  const story = { ids: ['i-1', 'i-2'], group: anyZones, instances, services: [web(2), service('api', 1)] };
  expect(selected(story)).toMatchObject({ going: ['i-2'], whyKept: { 'i-1': 'web would be left in one zone' } });
});

it('gives up on a zone after 30 refusals in a row, but only among over a thousand instances', () => {
  const goingOf = (refusals, count) => {
    const instances = [
      ...times(refusals, { runs: { web: 4 } }),
      ...times(count - refusals, { remaining: { cpu: 0, memoryMiB: 0 } }),
    ];
    const { going, whyKept } = selected({ ids: instances.map((_, index) => `i-${index + 1}`), instances });
    return [going.length, Object.keys(whyKept).length];
  };
  expect([goingOf(30, 1000), goingOf(29, 1001), goingOf(30, 1001)]).toEqual([
    [970, 30],
    [972, 29],
    [0, 1001],
  ]);
});

describe('an instance whose two tasks fit only on a new one, while another service has three tasks pending', () => {
  const starting = { runs: { api: 3 }, eachTask: { lastStatus: 'PENDING' } };
  const story = (newOne, ...others) => ({
    instances: [{ runs: { web: 2 } }, newOne, ...others],
    services: [web(2), service('api', 3, { deployments: [{ running: 0, pending: 3 }] })],
  });
  const asIfEmpty = { taskCount: 0, remaining: { cpu: 4096, memoryMiB: 15_564 } };
  const filled = { remaining: { cpu: 0, memoryMiB: 0 } };
  it.each([
    ['stays if no instance shows them yet', story({}), 'sure of room'],
    [
      'stays if they are listed on it, but not yet in its free room',
      story({ ...starting, ...asIfEmpty }),
      'sure of room',
    ],
    ['goes if another instance has them', story({}, { ...starting, ...filled }), 'goes'],
    ['goes if they already run there', story({}, { runs: { api: 3 }, ...filled }), 'goes'],
  ])('%s', check);

  it('buys nothing for them', () => {
    expect(decided(story({ runs: { job: 1 }, ...filled })).launched).toBe(0);
  });
});

it.each([
  ['stays if a just-placed task may be on the only host that holds its own', [1024, 512], 'sure of room'],
  ['goes if that host holds both', [1536, 512], 'goes'],
])('an instance %s', (_what, free, verdict) => {
  const withFree = (cpu, runs = { job: 1 }) => ({ runs, remaining: { cpu, memoryMiB: 8192 } });
  const instances = [withFree(0, { web: 1 }), ...free.toReversed().map((cpu) => withFree(cpu))];
  const services = [web(1), service('api', 1, { cpu: 512, memoryMiB: 512, deployments: [{ running: 0, pending: 1 }] })];
  expect(verdictOn({ instances, services })).toMatch(verdict);
});

describe('a service that ECS lets fall to no task', () => {
  const none = (desired) => [web(desired, { minimumHealthyPercent: 0 })];
  const third = (more) => ({
    ...allAtOnce,
    instances: [...running(1, 0), { runs: { web: 1 }, status: 'DRAINING', ...more }],
  });
  const oneStops = third({ eachTask: { stopping: true } });
  it.each([
    ['keeps one of three', { ids, instances: running(1, 1, 1, 0), services: none(3) }, ['i-1', 'i-2']],
    ['counts a task that is already being moved', { ...third(), services: none(2) }, []],
    [
      'does not count one that is stopping twice',
      { ...allAtOnce, instances: [...oneStops.instances, ...running(1)], services: none(2) },
      ['i-1'],
    ],
    [
      'counts one that may have started since it was listed',
      { ...third({ eachTask: { lastStatus: 'PENDING' } }), services: none(2) },
      [],
    ],
    ['keeps none that it does not want', { instances: running(1, 0), services: none(0) }, ['i-1']],
  ])('%s', goes);
});

describe('a task whose agent is away', () => {
  const away = (letter, runs = { web: 1 }, more = {}) => inZone(letter, runs, { agentConnected: false, ...more });
  const beside = (...others) => ({
    ...allAtOnce,
    group: anyZones,
    instances: [inZone('a', { web: 1 }), inZone('b'), ...others],
  });
  it.each([
    ["may be its service's second zone", beside(away('b'), away('c', {})), 'web might be left in one zone'],
    ['is none in the same zone', beside(away('a')), 'goes'],
    [
      'is none on an instance that drains',
      { ...beside(away('b', { web: 1 }, { status: 'DRAINING' })), services: [web(1)] },
      'goes',
    ],
    ['is not needed beside two others', beside(away('b'), inZone('c', { web: 1 })), 'goes'],
    ['is nothing to another service', beside(away('b', { job: 1 })), 'goes'],
  ])('%s', check);
});

describe('a removal survives the worst that ECS may do', () => {
  const sized = (sizes) => Object.entries(sizes).map(([name, [desired, cpu]]) => service(name, desired, { cpu }));
  const ROOM = 'would not be sure of room elsewhere';
  const tied = {
    services: [service('any', 1), service('bound', 1, { cpu: 512, memberOf: ['attribute:disk == ssd'] })],
    instances: [{ runs: { any: 1, bound: 1 } }, { attributes: { disk: 'ssd' }, runs: { job: 12 } }, {}],
  };
  it.each([
    ['a larger task may take the only instance that a smaller one can use', tied, `A task of bound ${ROOM}`],
    ['which does no harm if there are two', { ...tied, instances: [...tied.instances, tied.instances[1]] }, 'goes'],
    [
      'small tasks may break up the room for a large one',
      {
        services: sized({ small: [1, 512], large: [1, 2048] }),
        instances: [{ runs: { large: 1, small: 1 } }, { runs: { job: 8 } }, { runs: { job: 14 } }],
      },
      `A task of large ${ROOM}`,
    ],
  ])('%s', check);

  it('a service that does not spread over zones may be crowded into one', () => {
    const services = [web(2, { placementStrategy: [{ type: 'random' }] })];
    const instances = [inZone('a', { web: 1 }), inZone('a'), inZone('b', { web: 1 })];
    expect(verdictOn({ group: anyZones, instances, services })).toBe('web would be left in one zone');
    expect(verdictOn({ group: anyZones, instances })).toBe('goes');
  });

  it('moved tasks may all go to the zone that is nearest to losing its headroom', () => {
    const services = [service('small', 1, { cpu: 768, memoryMiB: 512 }), service('large', 1, { cpu: 2048 })];
    const story = (jobs) => ({
      ...{ group: anyZones, services, settings: { headroomTasks: 1 } },
      instances: [
        inZone('a', { small: 1 }),
        inZone('a'),
        inZone('b', { job: jobs }),
        inZone('b', { large: 1, job: 8 }),
      ],
    });
    expect(verdictOn(story(7))).toBe('us-east-1b would have no headroom for large (2048 CPU units, 2048 MiB)');
    expect(verdictOn(story(0))).toBe('goes');
  });
});

describe('an instance stays if there is one order in which ECS could do harm', () => {
  const [ROOM, ZONE, SLOT] = ['sure of room elsewhere', 'left in one zone', 'would have no headroom'];
  const sizeOf = ([cpu, memory]) => ({ cpu: cpu * 256, memoryMiB: memory * 1024 });
  const countIn = (tasks, name) => tasks.split(name).length - 1;

  // Sizes are in quarters of a vCPU and GiB. Each other instance is its zone, what it has free, and its tasks.
  it.each([
    [SLOT, { x: [1, 1], y: [3, 1] }, 'xy', ['a 3 9', 'a 7 9'], [4, 1]],
    [SLOT, { x: [1, 1], y: [2, 3] }, 'xy', ['a 7 1', 'a 3 5'], [3, 1]],
    [ROOM, { x: [1, 5], y: [1, 2], z: [5, 3] }, 'xyz', ['a 5 8', 'a 9 1', 'a 8 3 y'], [3, 1]],
    [ZONE, { x: [1, 1], y: [2, 1], z: [3, 1] }, 'xyz', ['a 3 9', 'b 7 9', 'b 8 9 z']],
    [ZONE, { x: [4, 2], y: [5, 1] }, 'xxy', ['a 6 9', 'b 5 5', 'b 6 2 x', 'a 5 1']],
    [ZONE, { x: [3, 1], z: [1, 5] }, 'xxz', ['b 7 6 x', 'a 5 5']],
    [ZONE, { x: [3, 1], y: [3, 1] }, 'xy', ['a 5 9', 'b 3 9 y']],
    [ZONE, { x: [4, 2], y: [1, 1] }, 'xy', ['b 9 9 xy', 'c 4 9 x']],
    [ZONE, { x: [4, 1], y: [1, 1], z: [1, 1] }, 'xyz', ['b 9 99 xyz', 'c 4 99 xz']],
  ])('%s: %j, moving %s to %j', (harm, sizes, moved, others, slot = undefined) => {
    const names = Object.keys(sizes);
    const runsOf = (tasks) => Object.fromEntries(names.map((name) => [name, countIn(tasks, name)]));
    const instances = others.map((other) => {
      const [zone, cpu, memory, tasks = ''] = other.split(' ');
      return inZone(zone, { ...runsOf(tasks), job: 1 }, { remaining: sizeOf([cpu, memory]) });
    });
    const services = names.map((name) => service(name, countIn(moved + others, name), sizeOf(sizes[name])));
    const { cpu, memoryMiB } = sizeOf(slot ?? []);
    const settings = slot && { headroomTasks: 1, headroomCpu: cpu, headroomMemory: memoryMiB };
    const story = { group: anyZones, services, settings, instances: [inZone('a', runsOf(moved)), ...instances] };
    expect(verdictOn(story)).toContain(harm);
  });
});

describe('the headroom', () => {
  const slot = { headroomTasks: 1, headroomCpu: 1024, headroomMemory: 2048 };
  const zoned = (instances, more = {}) => ({ group: anyZones, settings: slot, instances, ...more });
  const [empty, full] = [(letter) => inZone(letter), (letter) => inZone(letter, { job: 16 })];
  const parked = (id) => ({ notes: { drains: [drain(id, { cause: 'park', emptySince: ago(1) })] } });
  const draining = (letter) => inZone(letter, {}, { status: 'DRAINING' });
  const tight = (cpu, memoryMiB) => inZone('a', { job: 1 }, { remaining: { cpu, memoryMiB } });
  const ELSEWHERE = "It holds another zone's headroom";
  it.each([
    ['keeps the last instance when its size is given', zoned([empty('a')]), 'It holds the headroom'],
    ['does not when there is to be none', zoned([empty('a')], { settings: { ...slot, headroomTasks: 0 } }), 'goes'],
    ['does not when a parked instance holds it', zoned([empty('a'), draining('a')], parked('i-2')), 'goes'],
    [
      'is not held by one that is parked in another zone',
      zoned([empty('a'), full('a'), draining('b')], parked('i-3')),
      'no headroom',
    ],
    ['is not kept in a zone without instances', zoned([empty('a'), inZone('b', { job: 1 })]), 'goes'],
    [
      'is kept where an agent is away',
      zoned([empty('a'), inZone('a', {}, { agentConnected: false }), empty('b')]),
      'no headroom',
    ],
    [
      'is kept in a zone that an instance may be on its way to',
      zoned([empty('a'), inZone('b', { job: 1 })], { group: { ...anyZones, desired: 3 } }),
      'no headroom',
    ],
    ['has a margin of half a task', zoned([empty('a'), tight(1536, 3072)]), 'goes'],
    ['has it in CPU', zoned([empty('a'), tight(1535, 3072)]), 'too thin a margin'],
    ['has it in memory', zoned([empty('a'), tight(1536, 3071)]), 'too thin a margin'],
    [
      'has it on top of every slot',
      zoned([empty('a'), tight(2559, 9000)], { settings: { ...slot, headroomTasks: 2 } }),
      'too thin',
    ],
    ['of a full zone may be in an unused one', zoned([empty('a'), full('b')]), ELSEWHERE],
    [
      'of a zone whose agent is away may be too',
      zoned([empty('a'), inZone('b', {}, { agentConnected: false }), inZone('c', { job: 1 })]),
      ELSEWHERE,
    ],
    ['of a full zone needs only one unused one', zoned([empty('a'), full('b'), empty('c')]), 'goes'],
    ['of a full zone is not in one that is in use', zoned([empty('a'), full('b'), inZone('c', { job: 1 })]), ELSEWHERE],
    ['that a zone already lacks keeps nothing', zoned([empty('a'), inZone('a', { job: 1 }), full('b')]), 'goes'],
    [
      'of a full zone is not in one that the moved task would use',
      zoned([inZone('a', { web: 1 }), full('b'), empty('c')]),
      ELSEWHERE,
    ],
    [
      'is not asked of a zone that lacks it because another has it parked',
      zoned([inZone('a', {}, { remaining: { cpu: 0, memoryMiB: 0 } }), full('a'), draining('b')], parked('i-3')),
      'goes',
    ],
    ['of a full zone stays in an unused one beside others', zoned([empty('a'), full('b'), full('c')]), ELSEWHERE],
    ['of two full zones fits on one unused instance', zoned([empty('a'), empty('a'), full('b'), full('c')]), 'goes'],
  ])('%s', check);
});

it('an instance that cannot be parked is no headroom', () => {
  const services = [web(4, { memberOf: ['ec2InstanceId == i-2'] })];
  const settings = { headroomTasks: 1, headroomCpu: 1024, headroomMemory: 2048 };
  const assessment = assessed({ instances: running(0, 4), services, settings });
  expect(findSpare(assessment, { mayPark: ({ id }) => id === 'i-2' }).kept.get('i-1')).toContain('no headroom');
});

describe('the room for expected tasks', () => {
  const tasks = (count, cpu = 1024, memoryMiB = 1024) => ({
    workload: plainWorkload('next', { cpu, memoryMiB }),
    count,
    why: 'soon',
  });
  function spareWith(instances, lists, { dip = { cpu: 0, memoryMiB: 0 }, parks = [], ...more } = {}) {
    const assessment = assessed({ instances, ...more });
    const search = { among: new Set(['i-1', ...parks]), mayPark: ({ id }) => parks.includes(id) };
    const { disruptions, kept } = findSpare({ ...assessment, forecast: { lists, dip } }, search);
    return disruptions.map(({ cause, candidate }) => `${cause} ${candidate.id}`).join() || kept.get('i-1');
  }
  const [GOES, KEPT] = [/^scaleIn i-1$/, /^The cluster keeps room for \d more tasks? of next/];
  const leaves = (cpu, memoryMiB = 9000) => [
    ...running(1),
    { runs: { job: 1 }, remaining: { cpu: cpu + 1024, memoryMiB: memoryMiB + 2048 } },
  ];

  it.each([
    ['is kept', running(0, 2), [[tasks(3)]], {}, KEPT],
    ['needs no margin where no task moves', running(0, 2), [[tasks(2)]], {}, GOES],
    ['is kept for each list', running(0, 2), [[tasks(1)], [tasks(3)]], {}, KEPT],
    ['is shared by the lists', running(0, 2), [[tasks(2)], [tasks(2)]], {}, GOES],
    ['is not kept for tasks that had none', running(1, 2), [[tasks(1, 9000)]], {}, GOES],
    ['is not on an instance that takes no task', [...running(0, 2), { agentConnected: false }], [[tasks(3)]], {}, KEPT],
    ['has a margin of half a task where tasks move', leaves(2560), [[tasks(2)]], {}, GOES],
    ['has it in CPU', leaves(2559), [[tasks(2)]], {}, KEPT],
    ['has it in memory', leaves(2560, 2559), [[tasks(2)]], {}, KEPT],
    ['has it of the largest task', leaves(1791), [[tasks(1), tasks(1, 256)]], {}, KEPT],
    [
      'has a margin for what services have just given up',
      leaves(2560),
      [[tasks(2)]],
      { dip: { cpu: 513, memoryMiB: 0 } },
      KEPT,
    ],
    [
      'is not lost to a list that had none',
      leaves(2560),
      [[tasks(1, 9000)], [tasks(2)]],
      { dip: { cpu: 9000, memoryMiB: 0 } },
      KEPT,
    ],
    [
      'is not where the moved tasks land',
      [...running(1, 2), ...times(3, { runs: { job: 13 } })],
      [[tasks(1, 2048)]],
      {},
      KEPT,
    ],
  ])('%s', (_what, instances, lists, more, outcome) => expect(spareWith(instances, lists, more)).toMatch(outcome));

  it('keeps an instance that then still takes the tasks of the next', () => {
    const instances = [{ type: 'm5.2xlarge' }, ...running(1), ...times(3, { runs: { job: 13 } })];
    const forecast = { lists: [[tasks(1, 6000)]], dip: { cpu: 0, memoryMiB: 0 } };
    const { disruptions } = findSpare({ ...assessed({ instances }), forecast }, {});
    expect(disruptions.map(({ candidate }) => candidate.id)).toEqual(['i-2']);
  });

  it('may be one parked instance, if the largest task of each list would fit on it', () => {
    const instances = [...running(1), { type: 'm5.large' }, ...running(3)];
    const parking = (...lists) => spareWith(instances, lists, { parks: ['i-2'] });
    expect(parking([tasks(1)])).toBe('park i-2,scaleIn i-1');
    expect(parking([tasks(1, 256), tasks(1, 3072)])).not.toContain('park');
    expect(parking([tasks(1)], [tasks(1, 3072)])).not.toContain('park');
    expect(parking()).not.toContain('park');
    expect(spareWith(running(1, 0, 0, 3), [[tasks(1)]], { parks: ['i-2', 'i-3'] })).toBe(
      'park i-2,scaleIn i-3,scaleIn i-1',
    );
  });
});
