import { describe, expect, it } from 'vitest';
import { drain, NOW, service, times, web, ZONES } from '../../support/clusters';
import { ago, decided, inZone, running } from './support';

const pending = (more = {}) => ({
  pending: {
    down: { execution: 'down', startedAt: ago(5), checkedAt: ago(1), checksPassed: 0, spare: ['i-1'], ...more },
  },
});
const asked = { checks: ['down'] };
/** i-3 is in a wave that drains. */
const wave = (record = {}) => ({
  instances: [...running(0, 1), { runs: { web: 1 }, status: 'DRAINING' }],
  notes: { drains: [drain('i-3', record)] },
});
const unreadable = { failedReads: ['No services.'] };

describe('the wait-loop for an empty instance', () => {
  it.each([
    ['starts at a poll', {}, true],
    ['does not at an event', { trigger: {} }, false],
    ['does not soon after a scale-out', { memory: { scaledOutAt: ago(4), scaledInAt: ago(9) } }, false],
    ['does not soon after a scale-in', { memory: { scaledOutAt: ago(9), scaledInAt: ago(4) } }, false],
    ['starts when the cooldown is over', { memory: { scaledOutAt: ago(5), scaledInAt: ago(5) } }, true],
    ['does not during a wave', wave(), false],
    ['does not while an instance waits for its termination', wave({ emptySince: NOW }), false],
    ['does not while one drains for managed scaling', wave({ cause: 'assist' }), false],
    ['starts once that is empty', wave({ cause: 'assist', emptySince: NOW }), true],
    ['starts while one is being terminated', wave({ phase: 'terminating' }), true],
    ['starts while a hook holds one', wave({ cause: 'hook' }), true],
    ['does not without a strategy for it', { settings: { strategies: ['PendingTasksUp'] } }, false],
    ['does not while an instance is on its way', { group: { desired: 3 } }, false],
    [
      'does not while one is to be attached',
      { unattached: [{ id: 'i-9', group: 'main', zone: ZONES[0], launchedAt: NOW }] },
      false,
    ],
    ['does not while the group replaces instances', { remembered: { replacing: { method: 'outdated' } } }, false],
  ])('%s', (_what, story, starts) => {
    const { start } = decided({ instances: running(0, 1), ...story }).plan.waitLoops.down;
    expect(start?.figures).toEqual(starts ? { spare: 1, instances: ['i-1'] } : undefined);
  });
});

describe('a check of the wait-loop', () => {
  const checked = (story, held = {}) =>
    decided({ instances: running(0, 1), memory: pending(held), trigger: asked, ...story });
  const deploying = (name) => service(name, 1, { deployments: [{ rollout: 'IN_PROGRESS' }] });
  const twoServices = (...services) => ({ instances: [{ runs: { web: 1 } }, { runs: { api: 1, job: 12 } }], services });

  it.each([
    ['passes', {}, 'wait', '1 instance could still go'],
    ['ends when the cluster grows', { services: [web(20)] }, 'superseded', 'The cluster is growing'],
    ['ends then even between checks', { services: [web(20)], trigger: {} }, 'superseded', 'The cluster is growing'],
    ['ends in a pause', { notes: { switches: { paused: 'scaleIn' } } }, 'paused', 'Scale-in is paused'],
    ['is made again after a failed read', unreadable, 'wait', 'could not be read in full'],
    ['ends when the instance is needed', { instances: running(4, 1) }, 'needPassed', 'i-1: A task of web would not'],
    [
      'ends when the instance has gone',
      { instances: [{ id: 'i-9', runs: { web: 1 } }] },
      'needPassed',
      'no longer spare',
    ],
    ['ends when tasks wait for it', { instances: running(0, 4), services: [web(5)] }, 'tasksShort', 'i-1: '],
    [
      'ends when its tasks are deployed',
      twoServices(deploying('web'), service('api', 1)),
      'deploying',
      'i-1: web is being',
    ],
    [
      'does not blame a deployment elsewhere',
      twoServices(web(1), { ...deploying('api'), cpu: 512 }),
      'needPassed',
      'i-1: ',
    ],
  ])('%s', (_what, story, verdict, reason) => {
    expect(checked(story)).toMatchObject({ drained: [], answer: { verdict, reason: expect.stringContaining(reason) } });
  });

  it('drains at the last one only what was spare at each', () => {
    const { drained, answer, plan } = checked({ instances: running(0, 0, 1) }, { checksPassed: 4 });
    expect([drained, plan.surplus]).toEqual([['i-1'], []]);
    expect(answer).toMatchObject({ verdict: 'removed', figures: { drained: 1, instances: ['i-1'] } });
  });

  it('drains nothing when it is asked too early', () => {
    expect(checked({}, { checksPassed: 4, checkedAt: ago(0.5) })).toMatchObject({
      drained: [],
      answer: { waitSeconds: 30 },
    });
  });

  const waves = { checksPassed: 4, spare: ['i-1', 'i-2'] };
  it('drains busy instances in waves, and comes back when the first could be over', () => {
    const { drained, answer, memory } = checked({ instances: running(1, 1, 2) }, waves);
    expect([drained, answer.verdict, answer.waitSeconds]).toEqual([['i-1'], 'wait', 95]);
    expect(memory.pending.down).toMatchObject({ spare: ['i-2'], drained: 1 });
    const mixed = checked({ instances: running(0, 1, 1, 2) }, { ...waves, spare: ['i-1', 'i-2', 'i-3'] });
    expect([mixed.drained, mixed.answer.waitSeconds]).toEqual([['i-1', 'i-2'], 95]);
  });

  it('names all that would go in a dry run', () => {
    const { plan, answer } = checked(
      { instances: running(1, 1, 2), settings: { headroomTasks: 0, dryRun: true } },
      waves,
    );
    expect([plan.drains.length, plan.surplus.length, answer.verdict]).toEqual([1, 2, 'dryRun']);
  });

  it.each([
    [
      'waits for the wave before',
      wave(),
      { drained: 1 },
      { verdict: 'wait', waitSeconds: 30, figures: { drained: 1 } },
      [],
    ],
    ['starts the next wave', {}, { drained: 2 }, { verdict: 'removed', figures: { drained: 3 } }, ['i-1']],
    ['starts one after six hours', {}, { drained: 2, startedAt: ago(360) }, { verdict: 'removed' }, ['i-1']],
    ['starts none later', {}, { drained: 2, startedAt: ago(361) }, { verdict: 'removed', figures: { drained: 2 } }, []],
    ['ends when the rest is needed', { instances: running(4, 1) }, { drained: 2 }, { verdict: 'removed' }, []],
    [
      'ends without a removal if none has gone',
      { instances: running(4, 1) },
      { drained: 0 },
      { verdict: 'needPassed' },
      [],
    ],
    [
      'says how many went before a pause',
      { notes: { switches: { paused: 'all' } } },
      { drained: 2 },
      { figures: { drained: 2 } },
      [],
    ],
    [
      "is not put off by another method's drain",
      wave({ cause: 'replace' }),
      {},
      { reason: '1 instance could still go' },
      [],
    ],
  ])('%s', (_what, story, held, answer, drained) => expect(checked(story, held)).toMatchObject({ answer, drained }));
});

describe('an instance that falls empty during a wave', () => {
  const since = (minutes, more = {}) => ({ memory: { spareSince: { 'i-1': ago(minutes) }, ...more } });
  const withFirst = (first) => ({ ...since(5), instances: [first, ...wave().instances.slice(1)] });
  it.each([
    ['is noted', {}, [], 0],
    ['stays for as long as the checks would take', since(4.9), [], 4.9],
    ['then goes', since(5), ['i-1'], 5],
    ['goes only at a poll', { ...since(5), trigger: {} }, [], 5],
    ['is remembered between two waves', { ...since(5, pending({ drained: 1 })), notes: {}, trigger: {} }, [], 5],
    ['is forgotten after the last', { ...since(5), notes: {}, trigger: {} }, [], undefined],
    ['is forgotten after a failed read', { ...since(5), ...unreadable }, [], undefined],
    ['starts afresh after a scale-out', since(5, { scaledOutAt: ago(4) }), [], undefined],
    [
      'stays while the cluster grows',
      {
        ...since(5),
        groups: [{}, { name: 'large', types: ['m5.4xlarge'] }],
        services: [web(1), service('giant', 1, { cpu: 9000 })],
      },
      [],
      undefined,
    ],
    ['goes when that was a cooldown ago', since(5, { scaledOutAt: ago(5) }), ['i-1'], 5],
    ['does not go with a task', withFirst({ runs: { web: 1 } }), [], undefined],
    ['does not go with one to come', { ...since(5), services: [web(3)] }, [], undefined],
    ['does not go if it is to be parked', since(5, pending({ drained: 1, toPark: ['i-1'] })), [], undefined],
    ['goes while only a scale-out is pending', since(5, { pending: {} }), ['i-1'], 5],
  ])('%s', (_what, story, going, minutes) => {
    const services = [web(2, { placementStrategy: [{ type: 'binpack', field: 'cpu' }] })];
    const { drained, memory } = decided({ ...wave(), services, ...story });
    expect([drained, memory.spareSince?.['i-1']]).toEqual([going, minutes === undefined ? undefined : ago(minutes)]);
  });
});

describe('of instances that cannot all go, scale-in takes', () => {
  const firstOf = (story) =>
    decided({ group: { min: 1 }, trigger: { preview: true }, ...story }).plan.surplus[0]?.instanceId;
  const bought = (...purchases) => purchases.map((purchase) => ({ member: { purchase } }));
  const priced = (onDemand, spot) => ({ prices: { onDemand, spot } });
  const mixed = (mix) => ({
    groups: [
      { zones: ZONES.slice(0, 1), mix },
      { name: 'small', types: ['m5.large'] },
    ],
    instances: [{}, { group: 'small' }],
  });
  const version = (number) => ({ id: 'lt-1', version: number });
  const outdated = (runs) => ({
    ...{
      settings: { replaceOutdated: true },
      group: { min: 1, template: version('2'), spec: { source: version('2') } },
    },
    instances: [
      { runs, member: { source: version('2') } },
      { runs: { web: 2 }, member: { source: version('1') } },
    ],
  });
  const sizes = (...pairs) => ({
    services: pairs.map(([cpu, memoryMiB], index) => service(`s${index}`, 1, { cpu, memoryMiB })),
    instances: pairs.map((_, index) => ({ runs: { [`s${index}`]: 1 } })),
  });
  it.each([
    ['an empty one before a dearer one', { instances: [{ type: 'm5.4xlarge', runs: { web: 1 } }, {}] }, 'i-2'],
    ['an empty one before an outdated one', outdated({}), 'i-1'],
    ['an outdated one before an emptier one', outdated({ web: 1 }), 'i-2'],
    [
      'the one that saves most for each task',
      { instances: [{ type: 'm5.2xlarge', runs: { web: 3 } }, ...running(1)] },
      'i-2',
    ],
    ['the larger of two empty ones', { instances: [{}, { type: 'm5.2xlarge' }] }, 'i-2'],
    [
      'a Spot one that costs more',
      { instances: bought('on-demand', 'spot'), ...priced({ 'm5.xlarge': 1 }, { 'm5.xlarge': { [ZONES[0]]: 2 } }) },
      'i-2',
    ],
    ['a small On-Demand one before one of a Spot group', mixed({ onDemandPercent: 0, onDemandBase: 0 }), 'i-2'],
    ['the large one where the group is mixed', mixed({ onDemandPercent: 50, onDemandBase: 0 }), 'i-1'],
    ['the one with less CPU in use', sizes([2048, 512], [1024, 1024]), 'i-2'],
    ['the one with less memory in use', sizes([128, 8192], [1024, 1024]), 'i-2'],
  ])('%s', (_what, story, id) => expect(firstOf(story)).toBe(id));
});

describe('a scale-in that parks an instance in each zone', () => {
  const zones = ZONES.slice(0, 2);
  /** In each zone: one that is full, one to park and two that are spare. */
  const ofZone = (letter, holder) => [
    inZone(letter, { big: 1 }),
    inZone(letter, holder, { id: `${letter}-park` }),
    ...['1', '2'].map((number) => inZone(letter, { web: 1 }, { id: `${letter}-${number}` })),
    inZone(letter, { web: 4 }),
  ];
  function nextWave(
    percent,
    { spare = ['a-1', 'b-1', 'a-2', 'b-2'], holders = [{ web: 1 }, { web: 1 }], held = {} } = {},
  ) {
    const instances = [...ofZone('a', holders[0]), ...ofZone('b', holders[1])];
    const tasks = instances.reduce((sum, { runs }) => sum + (runs.web ?? 0), 0);
    const { plan } = decided({
      ...{ instances, group: { zones }, trigger: asked },
      services: [service('big', 2, { cpu: 3584 }), web(tasks, { cpu: 256, memoryMiB: 512 })],
      settings: { headroomTasks: 1, disruptionBudgetPercent: percent },
      memory: pending({ drained: 1, spare, toPark: ['a-park', 'b-park'], ...held }),
    });
    return plan.drains.map(({ instanceId }) => instanceId).sort();
  }

  it('parks each in the same wave as the first to go from its zone', () => {
    expect(nextWave(20)).toEqual(['a-1', 'a-park']);
    expect(nextWave(30)).toEqual(['a-1', 'a-park']);
    expect(nextWave(40)).toEqual(['a-1', 'a-park', 'b-1', 'b-park']);
  });

  it('counts on the one that is parked later from the first wave on', () => {
    expect(nextWave(20, { held: { drained: undefined, checksPassed: 4 } })).toEqual(['a-1', 'a-park']);
  });

  it('parks an empty one at once', () => {
    expect(nextWave(20, { holders: [{ web: 1 }, {}] })).toEqual(['a-1', 'a-park', 'b-park']);
  });

  it('parks one with nothing left to remove only where its zone lacks headroom', () => {
    expect(nextWave(40, { spare: [], holders: [{ web: 1 }, {}] })).toEqual([]);
  });
});

describe('where only headroom is in the way of a scale-in', () => {
  /** An empty instance holds the slot, and any task that moves would land on it. */
  const blocked = (light, more = {}) => ({
    instances: [{ runs: { big: 1 } }, {}, ...running(...times(light, 2))],
    services: [web(2 * light, { cpu: 512 }), service('big', 1, { cpu: 3840 })],
    settings: { headroomTasks: 1 },
    ...more,
  });
  const heldOf = (story) => {
    const { spare = [], toPark = [] } = decided(story).memory.pending?.down ?? {};
    return [spare.length, toPark.length];
  };
  const held = (spare, more) => ({ memory: pending({ spare, toPark: ['i-2'], ...more }), trigger: asked });

  it('one is parked if more than one can then go', () => {
    expect([heldOf(blocked(2)), heldOf(blocked(3))]).toEqual([
      [0, 0],
      [2, 1],
    ]);
  });

  it('none is for a gain of one beside those that go anyway', () => {
    const story = blocked(2);
    story.instances.push({}, {});
    expect(heldOf(story)[1]).toBe(0);
  });

  it('one is parked for expected tasks too', () => {
    expect(heldOf(blocked(4, { settings: { optimizeFor: 'balanced' } }))).toEqual([2, 1]);
  });

  it('parking is given up once fewer can go than it parks', () => {
    const story = blocked(3, { ...held(['i-3'], { toPark: ['i-2', 'i-6'] }), settings: { headroomTasks: 2 } });
    story.instances.push({});
    expect(heldOf(story)[1]).toBe(0);
  });

  it('it is emptied after the last removal if tasks have landed on it', () => {
    const story = blocked(2, held([], { drained: 1 }));
    story.instances[1] = { runs: { api: 1 } };
    story.services.push(service('api', 1));
    expect(decided(story).drained).toEqual(['i-2']);
  });

  it('one that can no longer be parked is dropped, and the other is not', () => {
    const story = blocked(3, held(['i-3'], { drained: 1, toPark: ['i-2', 'i-6'] }));
    story.instances.push({ runs: { job: 1 } });
    expect(decided(story).memory.pending.down.toPark).toEqual(['i-2']);
  });

  it('it stays to be parked while one can go', () => {
    expect(heldOf(blocked(3, held(['i-3'])))).toEqual([1, 1]);
  });

  it('it is not among those that go', () => {
    expect(decided(blocked(3, { trigger: { preview: true } })).plan.surplus).toHaveLength(2);
  });

  it('it stays parked after the last wave, for that to end', () => {
    const { drained, answer } = decided(blocked(3, held(['i-3'], { drained: 1 })));
    expect([drained, answer.verdict]).toEqual([['i-2', 'i-3'], 'wait']);
  });

  it('it is parked although the budget allows only one drain', () => {
    const story = blocked(4, held(['i-3'], { drained: 1 }));
    story.instances[1] = { runs: { tiny: 1 } };
    story.services.push(service('tiny', 1, { cpu: 128, memoryMiB: 128 }));
    expect(decided(story).drained).toEqual(['i-2']);
  });
});

describe('LargestContainerDown', () => {
  const strategies = ['PendingTasksUp', 'LargestContainerUp', 'LargestContainerDown'];
  const surplusOf = (story) =>
    decided({ settings: { strategies, headroomTasks: 1 }, trigger: { preview: true }, ...story }).plan.surplus.length;
  const leaving = (cpu, memoryMiB) => ({
    instances: [{}, { runs: { web: 1 }, remaining: { cpu, memoryMiB } }],
    settings: { strategies, headroomTasks: 0 },
  });
  it.each([
    ['removes one with an instance and one and a half tasks free', leaving(1536, 3072), 1],
    ['removes none with less CPU', leaving(1535, 3072), 0],
    ['removes none with less memory', leaving(1536, 3071), 0],
    [
      'is not held up by a task that no group can run',
      { instances: times(3, {}), services: [service('giant', 1, { cpu: 9000 })] },
      1,
    ],
  ])('%s', (_what, story, count) => expect(surplusOf(story)).toBe(count));
});

it('no more instances that have fallen empty during a wave go at once than in a wave', () => {
  const spareSince = Object.fromEntries(times(60).map((_, index) => [`i-${index + 1}`, ago(5)]));
  const story = { instances: times(60, {}), memory: { spareSince }, notes: { drains: [drain('i-60')] } };
  expect(decided(story).drained).toHaveLength(47);
});

it('a group whose spare instances ECS wants to keep holds up no other', () => {
  const provider = { name: 'cp', managedScaling: true, managedProtection: true, targetCapacity: 80 };
  const groups = [{ provider, tags: { 'ecs-headroom:assist': 'true' } }, { name: 'other' }];
  const { plan } = decided({ groups, instances: [...running(4, 0), { group: 'other' }], trigger: { preview: true } });
  expect(plan.surplus).toMatchObject([{ instanceId: 'i-3' }]);
});

it('an empty instance is found behind a larger one that is full, and beside a group that replaces instances', () => {
  const instances = [{ type: 'm5.4xlarge', runs: { web: 16 } }, { group: 'other' }];
  const story = { groups: [{}, { name: 'other' }], instances, remembered: { replacing: { method: 'outdated' } } };
  expect(decided(story).memory.pending.down.spare).toEqual(['i-2']);
});

it('a scale-in ends while a zone waits for its headroom, since what went to other zones on the way looks spare', () => {
  const { answer, launched } = decided({
    ...{ group: { zones: ZONES.slice(0, 2) }, settings: { headroomTasks: 1 }, trigger: asked },
    instances: [inZone('a'), inZone('a', { web: 1 }), inZone('b', { web: 4 })],
    memory: { ...pending(), scaledOutAt: ago(1) },
  });
  expect([launched, answer.verdict, answer.reason]).toEqual([0, 'needPassed', 'us-east-1b lacks headroom']);
});

it('LargestContainerDown waits for a task whose instance is on its way', () => {
  const { plan } = decided({
    ...{ group: { desired: 3 }, instances: [{}, {}], services: [service('api', 3, { distinctInstance: true })] },
    ...{ settings: { strategies: ['PendingTasksUp', 'LargestContainerDown'] }, trigger: { preview: true } },
  });
  expect(plan.kept.get('i-1')).toBe('api is short of tasks');
});

it('LargestContainerDown does not wait for a task that only a place in its full group would help', () => {
  const keptAt = (max) =>
    decided({
      group: { max },
      instances: [{ type: 'm5.large' }, { type: 'm5.large' }],
      services: [service('api', 1, { cpu: 3072 })],
      ...{ settings: { strategies: ['LargestContainerDown'] }, trigger: { preview: true } },
    }).plan.kept.get('i-1');
  expect([keptAt(3), keptAt(2)]).toEqual(['api is short of tasks', undefined]);
});
