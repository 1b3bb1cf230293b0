import { describe, expect, it } from 'vitest';
import { NOW, service, times, web, ZONES } from '../../support/clusters';
import { ago, check, DRAINS, decided, full, LAUNCHES, NOTHING, saying, underWay } from './support';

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
