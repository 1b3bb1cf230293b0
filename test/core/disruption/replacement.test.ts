import { describe, expect, it } from 'vitest';
import { whyNotReplaced } from '../../../lambdas/core/disruption/kept';
import { outdated } from '../../../lambdas/core/disruption/methods/outdated';
import { drain, NOW, service, times, web, ZONES } from '../../support/clusters';
import { ago, assessed, backoff, decided, inZone, running } from './support';

const check = (_what, story, outcome) => expect(decided(story)).toMatchObject(outcome);
const saying = (words) => expect.stringContaining(words);
const NOTHING = { launched: 0, drained: [] };
const LAUNCHES = { launched: 1, drained: [] };
const DRAINS = { launched: 0, drained: ['i-1'] };
const full = (more = {}) => ({ runs: { web: 4 }, ...more });
const underWay = (method, more = {}) => ({ replacing: { method, since: ago(3), count: 1, retries: 0, ...more } });

describe('an instance that stays IMPAIRED', () => {
  const broken = (others = [full()], more = {}) => ({
    instances: [full({ impaired: true }), ...others],
    memory: { impairedSince: { 'i-1': ago(10) } },
    ...more,
  });
  const held = full({ member: { lifecycleState: 'Terminating:Wait' }, runs: {} });
  const hook = (minutes) => ({ notes: { drains: [drain('i-3', { cause: 'hook', startedAt: ago(minutes) })] } });
  const begun = (more) => ({ remembered: underWay('impaired', more) });
  const replacing = (value) => ({ remembered: expect.objectContaining({ replacing: value }) });
  const stuck = { instances: [{ impaired: true, runs: { job: 1 } }] };

  it.each([
    [
      'gets a successor first',
      broken(),
      { ...LAUNCHES, ...replacing({ method: 'impaired', since: NOW, count: 1, retries: 0 }) },
    ],
    ['gets one although it is empty', broken([], { instances: [{ impaired: true }] }), LAUNCHES],
    ['gets one under a budget of 0', broken([full()], { settings: { disruptionBudgetPercent: 0 } }), LAUNCHES],
    [
      'gets two if its tasks need them',
      broken([], { instances: [{ impaired: true, type: 'm5.2xlarge', runs: { web: 8 } }] }),
      { launched: 2 },
    ],
    ['gets none before ten minutes', broken([full()], { memory: { impairedSince: { 'i-1': ago(9) } } }), NOTHING],
    [
      'gets none while somebody drains it',
      broken([], { instances: [{ impaired: true, status: 'DRAINING' }] }),
      { ...NOTHING, warned: '' },
    ],
    ['waits for an instance that is on its way', broken([full()], { group: { desired: 3 } }), NOTHING],
    [
      'waits for one that is to be attached',
      broken([full()], { unattached: [{ id: 'i-9', group: 'main', zone: ZONES[0], launchedAt: NOW }] }),
      NOTHING,
    ],
    ['waits for one in a launch hook', broken([full({ member: { lifecycleState: 'Pending:Wait' } })]), NOTHING],
    [
      'waits for one that tasks wait for',
      broken([full()], { services: [web(9)] }),
      { launched: 1, ...replacing(undefined) },
    ],
    ['waits while the group has more than it wants', broken([full()], { group: { desired: 1 } }), NOTHING],
    ['waits while the group ends one', broken([full(), held]), NOTHING],
    [
      "does not wait for another's hook once it has drained",
      broken([full(), { ...held, status: 'DRAINING' }]),
      LAUNCHES,
    ],
    ['waits while our hook holds one', broken([full(), held], hook(19)), NOTHING],
    ['does not wait for a long hold', broken([full(), held], hook(20)), LAUNCHES],
    [
      "does not wait for another group's drain",
      broken([full()], { notes: { drains: [drain('i-9', { group: 'other' })] } }),
      LAUNCHES,
    ],
    [
      'waits after a failed read',
      broken([full()], { failedReads: ['No services.'] }),
      { ...NOTHING, warned: 'No services.' },
    ],
    [
      'waits while launches back off',
      broken([full(), {}], { remembered: { launchBackoff: backoff(5, { since: NOW }) } }),
      NOTHING,
    ],
    [
      'waits after an attempt was given up',
      broken([full()], { remembered: { methodBackoffs: { impaired: backoff() } } }),
      NOTHING,
    ],
    [
      "does not wait for another method's back-off",
      broken([full()], { remembered: { methodBackoffs: { outdated: backoff() } } }),
      LAUNCHES,
    ],
    [
      'is left alone during an instance refresh',
      broken([full()], { group: { refreshing: true } }),
      { ...NOTHING, warned: expect.not.stringContaining('i-1') },
    ],
    [
      'is reported if it has to stay',
      broken([], stuck),
      { ...NOTHING, warned: saying('i-1 should be replaced, but stays') },
    ],
    ['is drained without one in a full group', broken([{}], { group: { max: 2 } }), DRAINS],
    [
      'is reported if its tasks would not fit then',
      broken([full()], { group: { max: 2 } }),
      { ...NOTHING, warned: saying('i-1 cannot be replaced for now: Group main is at its max') },
    ],
    ['is drained once its successor is there', broken([{}], begun()), { ...DRAINS, ...replacing(undefined) }],
    [
      'leaves a second successor for the next',
      broken([{}], begun({ count: 2, retries: 1 })),
      { ...DRAINS, ...replacing({ method: 'impaired', since: ago(3), count: 1, retries: 0 }) },
    ],
    [
      'gets another if tasks have taken the first',
      broken([full()], begun()),
      { ...LAUNCHES, remembered: underWay('impaired', { retries: 1 }) },
    ],
    [
      'is given up after one more for each zone',
      broken([full()], begun({ retries: 1 })),
      {
        ...NOTHING,
        warned: saying('its tasks or its zone need it'),
        remembered: { replacing: undefined, methodBackoffs: { impaired: { until: ago(-30) } } },
      },
    ],
    [
      'is given up when no other can be launched',
      broken([full()], { ...begun(), group: { max: 2 } }),
      { ...NOTHING, warned: saying('is at its max') },
    ],
    [
      'is forgotten once it has recovered',
      { instances: [full(), full()], ...begun() },
      { ...NOTHING, ...replacing(undefined) },
    ],
    ['is forgotten once it has to stay', broken([], { ...stuck, ...begun() }), { ...NOTHING, ...replacing(undefined) }],
  ])('%s', check);

  it("ends its own method's back-off when it drains, and no other", () => {
    const methodBackoffs = { impaired: backoff(0), outdated: backoff() };
    const { remembered } = decided(broken([{}], { remembered: { ...underWay('impaired'), methodBackoffs } }));
    expect(remembered.methodBackoffs).toEqual({ outdated: backoff() });
  });

  it('goes after one that has fewer tasks, and one at a time', () => {
    const instances = [...running(2, 1).map((one) => ({ ...one, impaired: true })), {}];
    const memory = { impairedSince: { 'i-1': ago(10), 'i-2': ago(10) } };
    expect(decided({ instances, memory, group: { max: 3 } }).drained).toEqual(['i-2']);
    expect(decided({ instances, memory }).launched).toBe(1);
    const lax = { services: [web(3, { minimumHealthyPercent: 50 })], settings: { disruptionBudgetPercent: 100 } };
    expect(decided({ instances, memory, group: { max: 3 }, ...lax }).drained).toEqual(['i-2']);
  });
});

it('a broken instance of a later group is repaired there', () => {
  const groups = [{ zones: ZONES.slice(0, 1) }, { name: 'other', zones: ZONES.slice(0, 1) }];
  const { plan } = decided({
    ...{ groups, instances: [full(), full({ group: 'other', impaired: true })] },
    memory: { impairedSince: { 'i-2': ago(10) } },
  });
  expect(plan.resizes).toMatchObject([{ group: { name: 'other' }, desired: 2 }]);
});

it('a successor that is launched directly is of the cheapest type, and in the zone of its instance', () => {
  const tags = { Cluster: 'prod', 'ecs-headroom:launch': 'direct' };
  const { plan } = decided({
    group: { tags, zones: ZONES, types: ['m5.2xlarge', 'm5.xlarge'], suspendedProcesses: ['AZRebalance'] },
    ...{ instances: [inZone('b', {}, { impaired: true })], settings: { directLaunch: true } },
    memory: { impairedSince: { 'i-1': ago(10) } },
  });
  expect(plan.launches[0].requests).toMatchObject([{ zone: ZONES[1], types: ['m5.xlarge'] }]);
});

it('an instance whose agent stays away is drained as one that will report nothing, whatever the budget', () => {
  const { plan } = decided({
    ...{
      instances: [full({ agentConnected: false }), {}],
      group: { max: 2 },
      settings: { disruptionBudgetPercent: 0 },
    },
    memory: { disconnectedSince: { 'i-1': ago(10) } },
  });
  expect(plan.drains).toMatchObject([{ instanceId: 'i-1', cause: 'replace', unreachable: true, busy: true }]);
});

it.each([
  ['is drained if its task never started', 'PENDING', { running: 0, pending: 1 }, ['i-1']],
  ['stays if it runs the last task', 'RUNNING', {}, []],
  ['stays if the last task has its containers up', 'ACTIVATING', {}, []],
])('with no minimum of healthy tasks, an instance whose agent is lost %s', (_what, lastStatus, counts, drained) => {
  const story = {
    instances: [{ agentConnected: false, runs: { web: 1 }, eachTask: { lastStatus } }, {}],
    services: [web(1, { minimumHealthyPercent: 0, deployments: [counts] })],
    group: { max: 2 },
    memory: { disconnectedSince: { 'i-1': ago(10) } },
  };
  expect(decided(story).drained).toEqual(drained);
});

describe('an instance that never registered', () => {
  const late = (instances, more = {}) => ({
    instances,
    ...more,
    remembered: { unregistered: { 'i-1': { since: ago(11), seenArriving: true, overdue: true } }, ...more.remembered },
  });
  const absent = { unregistered: true };
  const atMinimum = { group: { min: 2 } };
  it.each([
    ['is removed', late([absent, full()]), { drained: ['i-1'], warned: expect.not.stringContaining('stays') }],
    ["is removed at its group's minimum too", late([absent, full()], atMinimum), { drained: ['i-1'] }],
    [
      'stays there while launches back off',
      late([absent, full()], { ...atMinimum, remembered: { launchBackoff: backoff(5, { since: NOW }) } }),
      { drained: [], warned: saying('i-1 should go, but stays') },
    ],
    [
      'is not reported while it drains',
      late([absent, full()], { notes: { drains: [drain('i-1', { cause: 'replace' })] } }),
      { drained: [], warned: expect.not.stringContaining('stays') },
    ],
    [
      'stays until the group has launched what it lacks',
      late([absent, full()], { group: { desired: 3 } }),
      { drained: [] },
    ],
    [
      'does not where zones do not matter',
      late([absent, full()], { group: { desired: 3, suspendedProcesses: ['AZRebalance'] } }),
      { drained: ['i-1'] },
    ],
  ])('%s', check);
});

describe('an instance that we launched for a group that is gone', () => {
  const launched = (minutes, more = {}) => ({
    instances: [full()],
    unattached: [{ id: 'i-9', group: 'gone', zone: ZONES[0], state: 'running', launchedAt: ago(minutes) }],
    ...more,
  });
  const GOES = { plan: { drains: [{ instanceId: 'i-9', cause: 'stray', group: 'gone', busy: false }] } };
  it.each([
    ['stays for launchTimeoutMinutes', launched(9), NOTHING],
    ['then goes', launched(10), GOES],
    ['goes for up to an hour', launched(60), GOES],
    ['is then taken to have been detached on purpose', launched(61), NOTHING],
    ['stays during a pause', launched(10, { notes: { switches: { paused: 'scaleIn' } } }), NOTHING],
    ['stays if its group is there after all', launched(10, { groups: [{}, { name: 'gone' }] }), NOTHING],
  ])('%s', check);
});

describe('outdated instances', () => {
  const version = (number) => ({ id: 'lt-1', version: String(number) });
  const old = (web = 4, more = {}) => ({ runs: { web }, ...more, member: { source: version(1), ...more.member } });
  const fresh = (web = 0, more = {}) => ({ runs: { web }, member: { source: version(2) }, ...more });
  const begun = { launchKey: 'version 2 of lt-1 ami-2', since: ago(30) };
  const rotating = (instances, { canary = { passed: true }, group, remembered, settings, ...more } = {}) => ({
    ...{ instances, settings: { replaceOutdated: true, disruptionBudgetPercent: 50, ...settings }, ...more },
    group: { template: version(2), spec: { source: version(2), image: 'ami-2' }, ...group },
    remembered: { canary: { ...begun, ...canary }, ...remembered },
  });
  const four = times(4, old());
  const busyDrain = fresh(1, { status: 'DRAINING' });
  const ten = { disruptionBudgetPercent: 10 };
  const halted = (minutes, more = {}) => ({ canary: { halt: backoff(minutes) }, ...more });
  const threeZones = { group: { zones: ZONES }, settings: ten };
  const pending = { down: { execution: 'down', startedAt: NOW, checkedAt: NOW, checksPassed: 5 } };

  it.each([
    ['get one successor as a canary', rotating(four, { canary: {} }), LAUNCHES],
    [
      'get no more while it is being tried',
      rotating([...four, fresh(1, { registeredAt: ago(1) })], { canary: { busySince: NOW } }),
      NOTHING,
    ],
    ['then get as many as the budget allows', rotating(four), { launched: 2, remembered: { replacing: { count: 2 } } }],
    ['get one in each zone whatever the budget', rotating(times(6, old()), threeZones), { launched: 3 }],
    ['get none where the rest has room', rotating([old(), fresh()]), DRAINS],
    [
      'get none then for the sake of the zones',
      rotating([...times(3, old(1)), ...times(3, fresh())], threeZones),
      DRAINS,
    ],
    [
      'go one at a time then until the canary has passed',
      rotating([old(1), old(1), fresh(), fresh(1)], { canary: {} }),
      DRAINS,
    ],
    [
      'do not go together if their tasks would stop first',
      rotating([old(1), old(1), fresh(), fresh(1)], { services: [web(3, { minimumHealthyPercent: 50 })] }),
      { drained: [] },
    ],
    [
      'wait for the budget if one of them is busy',
      rotating([old(0), old(), busyDrain, fresh(1)], { settings: ten }),
      NOTHING,
    ],
    ['do not wait once nothing is pending', rotating(four, { memory: { pending: {} } }), { launched: 2 }],
    [
      'get a Spot successor for none that the base needs',
      rotating(times(2, old(4, { member: { purchase: 'on-demand' } })), {
        group: { mix: { onDemandBase: 2, onDemandPercent: 50 } },
        settings: { disruptionBudgetPercent: 100 },
      }),
      LAUNCHES,
    ],
    ['do not count on room that goes later', rotating([old(2), old(2)]), LAUNCHES],
    [
      'get one for those that the rest cannot hold',
      rotating([...four, fresh()]),
      { launched: 1, remembered: { replacing: { count: 2 } } },
    ],
    [
      'wait for the waves of a scale-in',
      rotating(four, { memory: { pending: { down: { ...pending.down, drained: 1 } } } }),
      NOTHING,
    ],
    ['do not wait for its checks', rotating(four, { memory: { pending } }), { launched: 2 }],
    [
      'wait while other drains use up the budget',
      rotating([old(), busyDrain, fresh(1)], { settings: ten }),
      { ...NOTHING, warned: saying('use up the disruption budget') },
    ],
    ['do not wait for that when they are empty', rotating([old(0), busyDrain, fresh(1)], { settings: ten }), DRAINS],
    [
      'wait for the budget once the successor is there',
      rotating([old(), busyDrain, fresh()], { settings: ten, remembered: underWay('outdated', { since: ago(19) }) }),
      { ...NOTHING, remembered: { replacing: { count: 1 } } },
    ],
    [
      'give up on that after drainTimeoutMinutes',
      rotating([old(), busyDrain, fresh()], { settings: ten, remembered: underWay('outdated', { since: ago(20) }) }),
      { ...NOTHING, warned: saying('use up the disruption budget'), remembered: { replacing: undefined } },
    ],
    [
      "wait for another method's replacement",
      rotating([old(), fresh(4, { impaired: true })], {
        group: { desired: 3 },
        memory: { impairedSince: { 'i-2': ago(10) } },
        remembered: underWay('impaired'),
      }),
      { remembered: underWay('impaired') },
    ],
    [
      'drain no more than the budget allows',
      rotating([...four, fresh(), fresh()], { settings: ten, remembered: underWay('outdated', { count: 2 }) }),
      { drained: ['i-1'], remembered: underWay('outdated') },
    ],
    [
      'do not wait for another group',
      rotating([old()], {
        groups: [
          { template: version(2), spec: { source: version(2), image: 'ami-2' } },
          { name: 'other', desired: 1 },
        ],
      }),
      LAUNCHES,
    ],
    [
      'are reported in a full group',
      rotating([old()], { group: { max: 1 } }),
      { ...NOTHING, warned: saying('cannot be replaced for now') },
    ],
    [
      'drain no more than have successors',
      rotating([...four, fresh(), fresh()], { remembered: underWay('outdated') }),
      DRAINS,
    ],
    ['stay while the rotation is halted', rotating(four, halted(1)), NOTHING],
    ['are tried again afterwards', rotating(four, halted(0)), LAUNCHES],
    [
      'are not in a full group',
      rotating([old(), fresh()], halted(0, { group: { max: 2 } })),
      { ...NOTHING, warned: saying('last canary failed') },
    ],
    [
      'unless the successor has filled it',
      rotating([old(), fresh()], halted(0, { group: { max: 2 }, remembered: underWay('outdated') })),
      DRAINS,
    ],
    [
      'stay for their age beside a warm pool',
      rotating([fresh(4)], { group: { hasWarmPool: true }, settings: { maxInstanceAgeHours: 1 } }),
      { ...NOTHING, warned: saying('warm pool') },
    ],
    ['are left to the repairs when broken', rotating([old(4, { agentConnected: false })]), NOTHING],
    [
      'keep the On-Demand base',
      rotating(
        [old(0, { member: { purchase: 'on-demand' } }), fresh(0, { member: { source: version(2), purchase: 'spot' } })],
        { group: { max: 2, mix: { onDemandBase: 1, onDemandPercent: 0 } } },
      ),
      NOTHING,
    ],
    [
      'get an On-Demand successor for it',
      rotating([old(4, { member: { purchase: 'on-demand' } })], {
        group: { mix: { onDemandBase: 1, onDemandPercent: 100 } },
      }),
      LAUNCHES,
    ],
    [
      'get no Spot one for it',
      rotating([old(4, { member: { purchase: 'on-demand' } })], {
        group: { mix: { onDemandBase: 1, onDemandPercent: 0 } },
      }),
      NOTHING,
    ],
  ])('%s', check);

  it('stand by, once drained, only for a canary', () => {
    const standsByWith = (canary) => decided(rotating([old(), fresh()], { canary })).plan.drains[0].standsByMs;
    expect([standsByWith({}), standsByWith({ passed: true })]).toEqual([300_000, undefined]);
  });

  it('get successors in the zones that the first launch missed, while those are the emptiest', () => {
    const instances = [...[...'abc'].map((letter) => old(4, { zone: `us-east-1${letter}` })), fresh(0, inZone('a'))];
    const launchedWith = (group) => {
      const remembered = underWay('outdated', { count: 3 });
      const { drained, launched } = decided(rotating(instances, { group: { zones: ZONES, ...group }, remembered }));
      return [drained, launched];
    };
    expect(launchedWith({})).toEqual([['i-1'], 2]);
    expect(launchedWith({ suspendedProcesses: ['AZRebalance'] })).toEqual([['i-1'], 0]);
  });

  it('get no more of those than were planned, and one a zone', () => {
    const launchedFor = (count, zones) => {
      const instances = [...[...zones].map((letter) => old(4, { zone: `us-east-1${letter}` })), fresh(0, inZone('a'))];
      const remembered = underWay('outdated', { count });
      return decided(rotating(instances, { group: { zones: ZONES }, remembered })).launched;
    };
    expect([launchedFor(2, 'aabbcc'), launchedFor(5, 'aabbcc')]).toEqual([1, 2]);
  });

  it('lose failed canaries at the pace of the budget', () => {
    const canary = { halt: backoff(), failed: ['instance/i-2', 'instance/i-3'] };
    expect(decided(rotating([old(1), fresh(1), fresh(1)], { canary, settings: ten })).drained).toEqual(['i-2']);
  });

  it('leave a failed canary that has lost its agent to be replaced as out of reach', () => {
    const canary = { halt: backoff(), failed: ['instance/i-2'] };
    const drainedWith = (agentConnected) =>
      decided(rotating([old(1), fresh(1, { agentConnected }), old(1)], { canary })).drained;
    expect([drainedWith(true), drainedWith(false)]).toEqual([['i-2'], []]);
  });

  it('get as many successors as it takes for one to reach their zone', () => {
    const services = [web(4, { memberOf: ['attribute:ecs.availability-zone == us-east-1a'] })];
    expect(decided(rotating([old()], { group: { zones: ZONES }, services })).launched).toBe(3);
  });

  it('get a further successor where the first would leave a service in one zone', () => {
    const instances = [
      old(1, { zone: ZONES[0] }),
      old(1, { zone: ZONES[0], runs: { job: 16 } }),
      fresh(1, { zone: ZONES[1] }),
    ];
    const launchedWith = (max) =>
      decided(rotating(instances, { group: { zones: ZONES.slice(0, 2), max }, canary: {} })).launched;
    expect([launchedWith(5), launchedWith(4)]).toEqual([2, 0]);
  });

  it('are drained with a note of protection that ECS manages', () => {
    const provider = { name: 'cp', managedScaling: true, managedProtection: true };
    const tags = { Cluster: 'prod', 'ecs-headroom:takeover': 'true' };
    const flagWith = (group) => decided(rotating([old(), fresh()], { group })).plan.drains[0].managedProtection;
    expect([flagWith({ provider, tags, suspendedProcesses: ['AlarmNotification'] }), flagWith({})]).toEqual([
      true,
      undefined,
    ]);
  });

  it('go by urgency, then by the hour of their start, then the emptiest first', () => {
    const instances = [
      old(2, { id: 'full', registeredAt: ago(110) }),
      old(3, { id: 'empty', registeredAt: ago(70), runs: { web: 1 } }),
      fresh(4, { id: 'aged', registeredAt: ago(600) }),
      old(4, { id: 'asked', registeredAt: ago(5) }),
      old(4, { id: 'retired later', member: { retiresAt: ago(-600) } }),
      old(4, { id: 'retired', member: { retiresAt: ago(-300) } }),
      old(4, { id: 'failed', registeredAt: ago(1) }),
    ];
    const notes = { requests: [{ kind: 'replace', instanceId: 'asked', at: NOW }] };
    const canary = { failed: ['instance/failed'] };
    const assessment = assessed(rotating(instances, { notes, canary, settings: { maxInstanceAgeHours: 5 } }));
    const order = outdated.propose(assessment, assessment.groups[0]).map(({ candidate }) => candidate.id);
    expect(order).toEqual(['failed', 'retired', 'retired later', 'asked', 'aged', 'empty', 'full']);
  });

  it('lose a canary on which tasks fail at once, whatever the budget', () => {
    const story = { canary: { halt: backoff(), failed: ['instance/i-2'] }, settings: { disruptionBudgetPercent: 0 } };
    const { plan } = decided(rotating([old(2), fresh(1), fresh(4)], story));
    expect(plan.drains).toMatchObject([{ instanceId: 'i-2', cause: 'replace', reason: 'Why' }]);
  });

  it.each([
    ['nothing while it waits for its turn', rotating([old()]), undefined],
    ['what keeps it', rotating([old(0, { runs: { job: 1 } })]), 'It runs a standalone task (family:job)'],
    [
      'that we do not size its group',
      rotating([old()], { notes: { switches: { paused: 'all' } } }),
      'Scaling is paused',
    ],
    ['that its group is full', rotating([old()], { group: { max: 1 } }), saying('at its max')],
    ['nothing if it can go without a successor', rotating([old(), fresh()], { group: { max: 2 } }), undefined],
    ['nothing while an instance is on its way', rotating([old()], { group: { max: 2, desired: 2 } }), undefined],
    [
      'nothing while others are replaced',
      rotating([old()], { group: { max: 1 }, remembered: underWay('outdated') }),
      undefined,
    ],
    [
      'that it was given up',
      rotating([old()], { remembered: { methodBackoffs: { outdated: backoff() } } }),
      'The last attempt was given up: Why',
    ],
  ])('status says of one %s', (_what, story, reason) => {
    const assessment = assessed(story);
    expect([...whyNotReplaced(assessment, outdated, assessment.groups[0])]).toEqual(reason ? [['i-1', reason]] : []);
  });
});

describe('with a Spot tag', () => {
  const prices = { onDemand: { 'm5.xlarge': 0.2 }, spot: { 'm5.xlarge': { [ZONES[0]]: 0.05 } } };
  const [onDemand, spot] = ['on-demand', 'spot'].map(
    (purchase) =>
      (more = {}) =>
        full({ member: { purchase }, ...more }),
  );
  const tagged = (instances, { group, settings, ...more } = {}) => ({
    ...{ instances, prices, settings: { spotManagement: true, ...settings }, ...more },
    group: { tags: { Cluster: 'prod', 'ecs-headroom:spot': 'use-spot' }, ...group },
  });

  describe('On-Demand instances', () => {
    const two = [onDemand(), onDemand()];
    const atMaximum = { group: { max: 2 } };
    const byMix = { purchase: 'spot', leaves: 1 };
    const swapping = (minutes, mix = byMix) => ({
      ...atMaximum,
      remembered: underWay('purchaseOption', { since: ago(minutes), byMix: mix }),
    });
    const pending = { down: { execution: 'down', startedAt: NOW, checkedAt: NOW, checksPassed: 0 } };
    const NO_SWAP = { ...NOTHING, warned: saying('needs a higher maximum') };
    const everyOne = { settings: { disruptionBudgetPercent: 100 } };
    const takenOver = {
      ...{
        max: 2,
        provider: { name: 'cp', managedScaling: true, managedProtection: true },
        suspendedProcesses: ['AlarmNotification'],
      },
      tags: { Cluster: 'prod', 'ecs-headroom:spot': 'use-spot', 'ecs-headroom:takeover': 'true' },
    };
    it.each([
      ['get a Spot successor', tagged(two), LAUNCHES],
      [
        'get one each, but for the base',
        tagged([...two, onDemand()], { ...everyOne, group: { mix: { onDemandBase: 1, onDemandPercent: 100 } } }),
        { launched: 2 },
      ],
      ['get one only at a poll', tagged(two, { trigger: {} }), NOTHING],
      ['get none while a scale-in is pending', tagged(two, { memory: { pending } }), NOTHING],
      ['get none while their agents are away', tagged([onDemand({ agentConnected: false })]), NOTHING],
      [
        'are the ones that drain',
        tagged([spot({ runs: {} }), onDemand()], { remembered: underWay('purchaseOption') }),
        { drained: ['i-2'] },
      ],
      [
        'are left to a full group to swap, one at a time',
        tagged(two, atMaximum),
        { ...NOTHING, remembered: { replacing: { count: 1, byMix } } },
      ],
      [
        'are left to it beside a Spot one that has to stay',
        tagged([onDemand(), spot({ runs: { job: 1 } })], atMaximum),
        { remembered: { replacing: { byMix: { leaves: 0 } } } },
      ],
      [
        'are not if a task would not fit a new instance',
        tagged([onDemand({ type: 'm5.2xlarge', runs: { big: 1, web: 1 } }), onDemand()], {
          ...atMaximum,
          services: [web(5), service('big', 1, { cpu: 6000 })],
        }),
        NO_SWAP,
      ],
      [
        'are left to it although they would fit on the rest',
        tagged([onDemand(), onDemand({ runs: {} })], atMaximum),
        { ...NOTHING, remembered: { replacing: { byMix } } },
      ],
      [
        'are not left to a group that could grow',
        tagged([onDemand({ type: 'm5.2xlarge', runs: { big: 1 } })], { services: [service('big', 1, { cpu: 6000 })] }),
        { ...NOTHING, warned: saying('cannot be replaced for now') },
      ],
      [
        'are drained only as far as it has not swapped',
        tagged(times(3, onDemand({ runs: {} })), {
          remembered: underWay('purchaseOption', { since: ago(5), count: 2, byMix: { ...byMix, leaves: 2 } }),
        }),
        DRAINS,
      ],
      ['are not where ECS protects them', tagged(two, { group: takenOver }), NO_SWAP],
      [
        'give it five minutes',
        tagged([onDemand(), onDemand({ runs: {} })], swapping(4)),
        { ...NOTHING, remembered: { replacing: { byMix } } },
      ],
      [
        'are then drained if their tasks fit',
        tagged([onDemand(), onDemand({ runs: {} })], swapping(5)),
        { drained: ['i-2'] },
      ],
      [
        'are done when it has swapped',
        tagged([onDemand(), spot()], swapping(1)),
        { remembered: { replacing: undefined } },
      ],
      [
        'are done when the goal has changed',
        tagged(two, swapping(1, { purchase: 'on-demand', leaves: -1 })),
        { remembered: { replacing: undefined } },
      ],
    ])('%s', check);
  });

  it('a full group is asked to swap by the lowest share that leaves one of two On-Demand', () => {
    const { plan } = decided(tagged([onDemand(), onDemand()], { group: { max: 2 } }));
    expect(plan.resizes).toMatchObject([{ desired: 2, mix: { onDemandPercent: 1 } }]);
  });

  describe('an instance that EC2 expects to reclaim', () => {
    const warned = (first, rebalancedAt) =>
      tagged([spot(first), spot()], {
        ...{ group: { mix: { onDemandBase: 0, onDemandPercent: 0 } }, remembered: { rebalancedAt } },
        notes: { requests: [{ kind: 'rebalance', instanceId: 'i-1', at: NOW }] },
      });
    it.each([
      ['gets a successor', warned({}), { ...LAUNCHES, remembered: { rebalancedAt: NOW } }],
      [
        'gets one soon after others did, and the quiet time stands',
        warned({}, ago(60)),
        { ...LAUNCHES, remembered: { rebalancedAt: ago(60) } },
      ],
      ['gets none if it is itself a successor', warned({ registeredAt: ago(119) }, ago(119)), NOTHING],
      [
        'gets one two hours later',
        warned({ registeredAt: ago(119) }, ago(120)),
        { ...LAUNCHES, remembered: { rebalancedAt: NOW } },
      ],
      [
        'is not left to a full group to swap',
        { ...warned({}), group: { ...warned({}).group, max: 2 } },
        { ...NOTHING, warned: saying('cannot be replaced for now') },
      ],
      ['gets none while its agent is away', warned({ agentConnected: false }), NOTHING],
    ])('%s', check);
  });
});
