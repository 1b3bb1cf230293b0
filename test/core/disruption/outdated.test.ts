import { describe, expect, it } from 'vitest';
import { whyNotReplaced } from '../../../lambdas/core/disruption/kept';
import { outdated } from '../../../lambdas/core/disruption/methods/outdated';
import { NOW, times, web, ZONES } from '../../support/clusters';
import { ago, assessed, backoff, check, DRAINS, decided, inZone, LAUNCHES, NOTHING, saying, underWay } from './support';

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
      'go in turn, with no successor, if their tasks would stop first',
      rotating([old(1), old(1), fresh(), fresh(1)], { services: [web(3, { minimumHealthyPercent: 50 })] }),
      DRAINS,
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
