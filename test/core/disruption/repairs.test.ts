import { describe, expect, it } from 'vitest';
import { drain, NOW, service, web, ZONES } from '../../support/clusters';
import {
  ago,
  backoff,
  check,
  DRAINS,
  decided,
  full,
  inZone,
  LAUNCHES,
  NOTHING,
  running,
  saying,
  underWay,
} from './support';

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

it.each([
  ['disconnectedSince', { agentConnected: false }],
  ['impairedSince', { impaired: true }],
])('%s starts again after five minutes without a decision', (clock, fault) => {
  const afterGap = (minutes) =>
    decided({ instances: [full(fault), full()], memory: { [clock]: { 'i-1': ago(10) }, decidedAt: ago(minutes) } });
  expect(afterGap(4.9).memory[clock]).toEqual({ 'i-1': ago(10) });
  expect(afterGap(5).memory[clock]).toEqual({ 'i-1': ago(0) });
});

it('tasks stuck in PROVISIONING under a lost agent need room only once, although it does not count them', () => {
  const lost = { agentConnected: false, runs: { api: 3 }, eachTask: { lastStatus: 'PROVISIONING' }, taskCount: 0 };
  const story = {
    instances: [lost, full(), {}],
    services: [web(4), service('api', 3, { deployments: [{ running: 0, pending: 3 }] })],
    memory: { disconnectedSince: { 'i-1': ago(15) } },
    remembered: underWay('disconnected'),
  };
  expect(decided(story)).toMatchObject(DRAINS);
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
