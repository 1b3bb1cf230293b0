import type { UpdateAutoScalingGroupType } from '@aws-sdk/client-auto-scaling';
import { describe, expect, test } from 'vitest';
import { burst, DIRECT, EITHER_KIND_OF_GROUP, NO_SPOT, staged, USE_SPOT } from '../support/purchases';
import { web } from '../support/simulation';

const ONE_ZONE = { zones: 1, tags: USE_SPOT };

describe.each(EITHER_KIND_OF_GROUP)('changing the purchase option of $kind', ({ behaviours }) => {
  test.each([
    [1, 1],
    [30, 1],
    [60, 2],
    [100, 3],
  ])('a budget of %i percent replaces %i of three at a time, launch first', async (percent, atOnce) => {
    const story = await staged(ONE_ZONE, { behaviours, settings: { disruptionBudgetPercent: percent } });
    await story.run(atOnce === 1 ? 10 : 7);

    expect(story.bought()).toEqual({ spot: 3 });
    expect(story.seen.mostDraining).toBe(atOnce);
    expect(story.ended).toEqual(['terminate-call', 'terminate-call', 'terminate-call']);
    expect(story.main()?.onDemandPercent).toBe(0);
    expect(await story.unharmed()).toMatchObject({ launches: 3, waitTaskSeconds: 0 });
  });

  test('no-spot moves a group to On-Demand, and nothing is written once it is there', async () => {
    const story = await staged(
      { desired: 2, zones: 1, onDemandPercent: 0, tags: NO_SPOT },
      { behaviours, services: [web(8)] },
    );
    await story.run(12);

    expect(story.bought()).toEqual({ 'on-demand': 2 });
    expect(story.main()?.onDemandPercent).toBe(100);
    expect(Math.max(...story.minutesOf('UpdateAutoScalingGroup'))).toBeLessThan(7);
    expect((await story.unharmed()).launches).toBe(2);
  });

  test("the owner's base, types and strategies are kept", async () => {
    const group = { ...ONE_ZONE, onDemandBase: 2, instanceTypes: ['m5.xlarge', 'm6i.xlarge'] };
    const story = await staged(group, { behaviours });
    await story.run(7);

    expect(story.bought()).toEqual({ 'on-demand': 2, spot: 1 });
    expect(
      story.sent<UpdateAutoScalingGroupType>('UpdateAutoScalingGroup').map((one) => one.MixedInstancesPolicy),
    ).toEqual([
      { InstancesDistribution: { OnDemandPercentageAboveBaseCapacity: 1 } },
      { InstancesDistribution: { OnDemandPercentageAboveBaseCapacity: 0 } },
    ]);
    await story.unharmed();
  });

  test('a large instance gives way to as many small ones as its tasks need', async () => {
    const group = { ...ONE_ZONE, desired: 1, instanceTypes: ['m5.2xlarge', 'm5.large'] };
    const story = await staged(group, { behaviours, services: [web(8)] });
    await story.run(5);

    expect(story.bought()).toEqual({ spot: 4 });
    await story.unharmed();
  });

  test('a group whose minimum is its maximum moves one instance at a time', async () => {
    const story = await staged({ ...ONE_ZONE, desired: 2, min: 2, max: 2 }, { behaviours, services: [web(4)] });
    await story.run(behaviours.mixChangeSwapsInstances ? 9 : 19);

    expect(story.bought()).toEqual({ spot: 2 });
    expect(story.seen.mostDraining).toBe(1);
    expect(story.main()).toMatchObject({ min: 2, max: 2, desired: 2 });
    expect((await story.unharmed()).launches).toBe(2);
  });

  test('a price spike ends Spot, which returns only once the price is a margin below the threshold', async () => {
    const incidents = [
      { kind: 'spotPrice' as const, zone: 'us-east-1b', share: 0.9, atMinute: 1, minutes: 24 },
      { kind: 'spotPrice' as const, zone: 'us-east-1b', share: 0.78, atMinute: 25, minutes: 15 },
    ];
    const group = { desired: 1, zones: 2, onDemandPercent: 0, tags: USE_SPOT };
    const story = await staged(group, { behaviours, incidents, services: [web(4)] });

    await story.run(22);
    expect(story.bought()).toEqual({ 'on-demand': 1 });
    await story.run(22);
    expect(story.launched).toHaveLength(1);
    await story.run(10);
    expect(story.bought()).toEqual({ spot: 1 });
    await story.unharmed();
  });

  test('while the Price List API is down the group grows On-Demand, and it moves afterwards', async () => {
    const incidents = [{ kind: 'priceListDown' as const, minutes: 4 }];
    const story = await staged({ ...ONE_ZONE, desired: 1 }, { behaviours, incidents, services: burst(4, 8) });

    await story.run(4);
    expect(story.bought()).toEqual({ 'on-demand': 2 });
    expect(story.warnings()).toContain('prices are unknown');
    await story.run(10);
    expect(story.bought()).toEqual({ spot: 2 });
    await story.unharmed();
  });

  test('a new tag takes effect within five minutes, and a group that loses it is left as it is', async () => {
    const story = await staged({ zones: 1 }, { behaviours, settings: { spotManagement: true } });
    await story.run(1);
    story.cluster.setGroupTag('main', 'ecs-headroom:spot', 'use-spot');
    await story.run(3);
    const percent = story.main()?.onDemandPercent;
    expect(story.launched).toHaveLength(1);

    story.cluster.setGroupTag('main', 'ecs-headroom:spot', undefined);
    await story.run(8);
    expect(story.bought()).toEqual({ 'on-demand': 2, spot: 1 });
    expect(story.main()?.onDemandPercent).toBe(percent);
    await story.unharmed();
  });

  test('not-terminate keeps the instances and the mix, and a direct launch still buys Spot', async () => {
    const tags = { ...USE_SPOT, ...DIRECT, 'ecs-headroom:not-terminate': 'true' };
    const story = await staged({ tags }, { behaviours, services: burst(12, 16) });
    await story.run(6);

    expect(story.bought()).toEqual({ 'on-demand': 3, spot: 1 });
    expect([...story.ended, ...story.sent('UpdateAutoScalingGroup')]).toEqual([]);
    expect(story.warnings()).toContain('not-terminate forbids');
    await story.unharmed();
  });

  test('with direct launch, each replacement goes to the zone of the instance that it replaces', async () => {
    const story = await staged({ tags: { ...USE_SPOT, ...DIRECT } }, { behaviours });
    await story.run(14);

    expect(story.bought()).toEqual({ spot: 3 });
    expect(story.ended).toEqual(['terminate-call', 'terminate-call', 'terminate-call']);
    expect((await story.unharmed()).launches).toBe(3);
  });
});

describe('a tagged group whose purchase option cannot be changed', () => {
  test.each([
    ['a launch configuration', { launchConfiguration: true, tags: USE_SPOT }, {}, 'Copy that to a launch template'],
    ['a stack without the setting', { tags: USE_SPOT }, { spotManagement: false }, 'does not have spotManagement on'],
    [
      'a template that asks for Spot',
      { templateAsksForSpot: true, tags: NO_SPOT },
      {},
      'without InstanceMarketOptions',
    ],
  ])('%s gets a warning, and still scales', async (_, group, overrides, warning) => {
    const story = await staged(group, { services: burst(12, 16) }, overrides);
    await story.run(4);

    expect(story.warnings()).toContain(warning);
    expect([...story.ended, ...story.sent('UpdateAutoScalingGroup')]).toEqual([]);
    expect((await story.unharmed()).launches).toBe(1);
  });

  test('a dry run records the recommendation once, and changes nothing', async () => {
    const story = await staged({ tags: USE_SPOT }, { settings: { dryRun: true } });
    await story.run(7);

    const { actions, launches } = await story.unharmed();
    expect(actions.map(({ action, dryRun }) => `${action} ${dryRun}`).sort()).toEqual([
      'launch true',
      'purchaseOption true',
    ]);
    expect([launches, story.main()?.onDemandPercent]).toEqual([0, 100]);
  });
});
