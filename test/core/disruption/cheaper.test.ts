import { describe, expect, it } from 'vitest';
import { DAY } from '../../../lambdas/core/util/time';
import { drain, NOW, service, times, web, ZONES } from '../../support/clusters';
import { ago, backoff, decided, running } from './support';

const zones = ZONES.slice(0, 1);
const ON_DEMAND = { 'm5.4xlarge': 0.8, 'm5.2xlarge': 0.4, 'm5.xlarge': 0.2, 'c5.xlarge': 0.17, 'm5.large': 0.1 };
const large = (web = 4, more = {}) => ({ runs: { web }, member: { purchase: 'on-demand' }, ...more });

/** An m5.4xlarge runs four tasks that an m5.xlarge of the group `small` would hold, and has done so for long. */
function tooLarge({
  main,
  small,
  others = [],
  ofMain,
  ofSmall,
  memory,
  prices,
  settings,
  steadyFor = 30,
  ...more
} = {}) {
  const { instances = [large()] } = more;
  const tasks = instances.reduce((sum, { runs }) => sum + (runs?.web ?? 0), 0);
  return {
    ...{ instances, prices: { onDemand: ON_DEMAND, spot: {}, ...prices }, ...more },
    settings: { replaceWithCheaper: true, ...settings },
    groups: [{ zones, types: ['m5.4xlarge'], ...main }, { name: 'small', zones, ...small }, ...others],
    memory: {
      ...{ steadyDemand: { cpu: tasks * 1024, memoryMiB: tasks * 2048, since: ago(steadyFor) }, polledAt: ago(1) },
      ...{
        groups: [
          { name: 'main', ...ofMain },
          { name: 'small', ...ofSmall },
        ],
        ...memory,
      },
    },
  };
}
const bought = (story) =>
  decided(tooLarge(story))
    .plan.launches.map(({ group, count }) => `${count} ${group}`)
    .join();
const pending = (direction) => ({
  pending: { [direction]: { execution: 'x', startedAt: NOW, checkedAt: NOW, checksPassed: 0 } },
});

describe('a cheaper instance', () => {
  const costing = (price) => ({ prices: { onDemand: { ...ON_DEMAND, 'm5.4xlarge': 1, 'm5.xlarge': price } } });
  const spot = { onDemandBase: 0, onDemandPercent: 0 };
  const onSpot = (prices) => ({
    instances: [large(4, { member: { purchase: 'spot' } })],
    main: { mix: spot },
    small: { mix: spot },
    prices: { spot: prices },
  });
  const inZone = (price) => ({ [zones[0]]: price });
  const direct = { types: ['m5.4xlarge', 'm5.xlarge'], tags: { Cluster: 'prod', 'ecs-headroom:launch': 'direct' } };
  const givenUp = (ms) => ({ ofSmall: { givenUpAt: { 'm5.xlarge': NOW - ms } } });

  it.each([
    ['is bought', {}, '1 small'],
    ['is not while the setting is off', { settings: { replaceWithCheaper: false } }, ''],
    ['is not before demand has been steady for 30 minutes', { steadyFor: 29 }, ''],
    ['is not soon after a scale-out', { memory: { scaledOutAt: ago(14) } }, ''],
    ['is not soon after a scale-in', { memory: { scaledInAt: ago(14) } }, ''],
    ['is 15 minutes after', { memory: { scaledInAt: ago(15) } }, '1 small'],
    ['is looked for once in five minutes', { memory: { polledAt: NOW } }, ''],
    ['is not at an event', { trigger: {} }, ''],
    ['is in a plan at any time', { trigger: { preview: true }, steadyFor: 0 }, '1 small'],
    ['is not while a scale-in is pending', { memory: pending('down') }, ''],
    [
      'is not while a task waits',
      { services: [web(4), service('api', 1, { cpu: 128 })], small: { types: ['m5.2xlarge'] } },
      '',
    ],
    ['is bought to save 15%', costing(0.85), '1 small'],
    ['is not to save less', costing(0.86), ''],
    ['is not without its price', costing(undefined), ''],
    ['is not for one that was bought in an unknown way', { instances: running(4) }, ''],
    ['is not for one whose agent is away', { instances: [large(4, { agentConnected: false })] }, ''],
    ['is not for one that has to stay', { instances: [large(4, { eachTask: { protected: true } })] }, ''],
    ['is not for an empty one, which is left to scale-in', { instances: [large(0)], services: [] }, ''],
    [
      'is not under a budget that is used up',
      {
        instances: [large(), large(1, { status: 'DRAINING', eachTask: { stopping: true } })],
        services: [web(4)],
        trigger: { preview: true },
      },
      '',
    ],
    ['is bought on Spot for a Spot one', onSpot({ 'm5.4xlarge': inZone(0.3), 'm5.xlarge': inZone(0.1) }), '1 small'],
    ['is not without its Spot price', onSpot({ 'm5.4xlarge': inZone(0.3) }), ''],
    [
      'is not bought on Spot for an On-Demand one',
      { small: { mix: spot }, prices: { spot: { 'm5.xlarge': inZone(0.1) } } },
      '',
    ],
    [
      'is not if its second would be Spot',
      {
        instances: [large(8)],
        small: { mix: { ...spot, onDemandBase: 1 } },
        prices: { spot: { 'm5.xlarge': inZone(0.1) } },
      },
      '',
    ],
    ['is not in a group that might choose a dear type', { small: { types: ['m5.xlarge', 'm5.4xlarge'] } }, ''],
    ['is in one whose types are all cheaper', { small: { types: ['m5.xlarge', 'm5.2xlarge'] } }, '1 small'],
    [
      'is then bought in another group',
      { small: { types: ['c5.xlarge', 'm5.4xlarge'] }, others: [{ name: 'third', zones }], instances: [large(3)] },
      '1 third',
    ],
    ['is not in a full group', { small: { max: 0 } }, ''],
    ['is not in one that cannot hold all the tasks', { instances: [large(8)], small: { max: 1 } }, ''],
    ['is not in one that is being refreshed', { small: { refreshing: true } }, ''],
    ['is not in one with a drain', { notes: { drains: [drain('i-9', { group: 'small', cause: 'hook' })] } }, ''],
    [
      'is not in one whose image has failed',
      { ofSmall: { canary: { launchKey: '', since: NOW, halt: backoff() } } },
      '',
    ],
    [
      'is not in its own group, which chooses the type',
      { main: { types: ['m5.xlarge'] }, small: { max: 0 }, instances: [large(4, { type: 'm5.4xlarge' })] },
      '',
    ],
    ['is there by a direct launch', { main: direct, small: { max: 0 }, settings: { directLaunch: true } }, '1 main'],
    ['is not of a type that was too dear today', givenUp(DAY - 1), ''],
    [
      'is not in a group that might choose such a type',
      { ...givenUp(1), small: { types: ['m5.xlarge', 'm5.2xlarge'] } },
      '',
    ],
    [
      'is then bought in a third',
      { ...givenUp(1), others: [{ name: 'third', zones, types: ['m5.2xlarge'] }] },
      '1 third',
    ],
    ['is not for an instance that its group needs', { main: { min: 1 } }, ''],
    ['is of one that was yesterday', givenUp(DAY), '1 small'],
    ['comes with two more for more headroom', { settings: { headroomTasks: 5 } }, '3 small'],
    [
      'is not in a plan while the setting is off',
      { trigger: { preview: true }, settings: { replaceWithCheaper: false } },
      '',
    ],
    ['comes with another for the headroom', { settings: { headroomTasks: 1 } }, '2 small'],
  ])('%s', (_what, story, launches) => expect(bought(story)).toBe(launches));

  it('is noted with what it saves, and with the type that it replaces', () => {
    const givenUpAt = { 'r5.xlarge': NOW - DAY, 'c5.xlarge': NOW - DAY + 1 };
    const { remembered, plan } = decided(
      tooLarge({
        ofMain: { givenUpAt },
        small: { types: ['m5.large'] },
        instances: [large(2)],
        prices: { onDemand: { 'm5.4xlarge': 0.8, 'm5.large': 0.096 } },
      }),
    );
    const reason =
      'The cluster gets 1 m5.large at $0.096 an hour in place of 1 m5.4xlarge at $0.80, which saves $0.70 an hour';
    expect(plan.launches).toMatchObject([{ reason }]);
    expect(remembered.replacing).toEqual({
      method: 'cheaper',
      since: NOW,
      count: 1,
      retries: 0,
      found: { instanceIds: ['i-1'], groups: ['small'], reason },
    });
    expect(remembered.givenUpAt).toEqual({ 'c5.xlarge': NOW - DAY + 1, 'm5.4xlarge': NOW });
  });

  it('replaces the instance that does least for its price, where only one may go', () => {
    const { remembered } = decided(tooLarge({ main: { min: 1 }, instances: [large(16), large(3)] }));
    expect(remembered.replacing.found.instanceIds).toEqual(['i-2']);
  });

  it('replaces six at a time where that saves most', () => {
    const full = large(2, { type: 'm5.large' });
    const prices = { onDemand: { 'm5.large': 0.1, 'm5.4xlarge': 0.3 } };
    const story = {
      main: { types: ['m5.large'] },
      small: { types: ['m5.4xlarge'] },
      instances: times(7, full),
      prices,
    };
    expect(decided(tooLarge(story)).remembered.replacing.count).toBe(6);
  });

  it('takes instances from each zone in turn, so that they stay in balance', () => {
    const instances = [...'baaaabbb'].map((letter) => large(letter === 'a' ? 1 : 2, { zone: `us-east-1${letter}` }));
    const both = { zones: ZONES.slice(0, 2) };
    const { remembered } = decided(tooLarge({ main: both, small: both, instances }));
    expect(remembered.replacing.found.instanceIds).toEqual(['i-2', 'i-1', 'i-3', 'i-6', 'i-4', 'i-7']);
  });

  it('is noted only with the groups that launch', () => {
    const { remembered } = decided(tooLarge({ others: [{ name: 'third', zones, types: ['m5.2xlarge'] }] }));
    expect(remembered.replacing.found.groups).toEqual(['small']);
  });

  it('is said to be ruled out by a missing price', () => {
    const warnedWith = (more) =>
      decided(tooLarge({ instances: [large(), large(), { unregistered: true }], ...more })).plan.warnings.filter(
        (one) => one.includes('price'),
      );
    const unpriced = { prices: { onDemand: {} } };
    expect(warnedWith(unpriced)).toEqual([
      'No price is known for m5.4xlarge in group main, so no cheaper instance replaces it.',
    ]);
    expect(warnedWith({ instances: [large(4, { attributes: { 'ecs.os-type': 'windows' } })] })).toHaveLength(1);
    expect(warnedWith({ instances: running(4) })).toHaveLength(1);
    expect([...warnedWith({}), ...warnedWith({ ...unpriced, settings: { replaceWithCheaper: false } })]).toEqual([]);
  });
});

describe('once the cheaper instance is bought', () => {
  const found = { instanceIds: ['i-2'], groups: ['small'], reason: 'It saves' };
  const ofMain = { replacing: { method: 'cheaper', since: ago(3), count: 1, retries: 0, found } };
  const after = (successors, more = {}) =>
    decided(tooLarge({ instances: [large(16), large(), ...successors], ofMain, steadyFor: 0, ...more }));

  it('the instance that it was found for drains', () => {
    expect(after([{ group: 'small' }]).plan.drains).toMatchObject([
      { instanceId: 'i-2', cause: 'scaleIn', reason: 'It saves' },
    ]);
  });

  it('nothing happens until it has registered', () => {
    expect(after([], { small: { desired: 1 } })).toMatchObject({ drained: [], launched: 0, remembered: ofMain });
  });

  it('it is not taken for spare', () => {
    expect(after([{ group: 'small' }], { trigger: { preview: true } }).plan.kept.get('i-3')).toContain(
      'has successors',
    );
  });

  it('no other is bought if tasks have taken it', () => {
    const { launched, drained, remembered } = after([large(4, { group: 'small' })]);
    expect([launched, drained, remembered.methodBackoffs.cheaper.failures]).toEqual([0, [], 1]);
  });

  it('it is forgotten without a word if the instance has to stay', () => {
    const instances = [large(16), large(4, { eachTask: { protected: true } }), { group: 'small', ...large(0) }];
    expect(after([], { instances })).toMatchObject({ drained: [], warned: '', remembered: { replacing: undefined } });
  });
});
