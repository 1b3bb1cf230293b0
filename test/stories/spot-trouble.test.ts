import { describe, expect, test } from 'vitest';
import { burst, DIRECT, EITHER_KIND_OF_GROUP, staged, USE_SPOT } from '../support/purchases';
import { web } from '../support/simulation';

const ON_SPOT = { onDemandPercent: 0, tags: USE_SPOT };
/** Leaves time to start the tasks, see them healthy and stop the old ones within the two minutes of a notice. */
const QUICK_BOOT = 20;
const shortage = (minutes: number, more = {}) => ({ kind: 'spotShortage' as const, minutes, ...more });
const shortagesIn = (actions: readonly { subject: string; minute: number }[]) =>
  actions.filter(({ subject }) => subject.includes('Spot shortage')).map(({ minute }) => minute);

describe.each(EITHER_KIND_OF_GROUP)('Spot trouble in $kind', ({ behaviours }) => {
  test('only the shortfall is bought On-Demand, within seconds of the failed launch', async () => {
    const story = await staged(ON_SPOT, { behaviours, services: burst(12, 28) });
    story.world.startIncident(shortage(60, { instancesLeft: 1 }));
    await story.run(8);

    expect(story.bought()).toEqual({ spot: 4, 'on-demand': 3 });
    expect(story.ended).toEqual([]);
    const times = story.launched.map(({ launchedAt }) => launchedAt);
    expect(Math.max(...times) - Math.min(...times)).toBeLessThan(15_000);
    await story.unharmed();
  });

  test('Spot is tried again after 15 minutes, then after 30, and nothing is drained until it is back', async () => {
    const group = { ...ON_SPOT, zones: 1, desired: 1 };
    const story = await staged(group, { behaviours, services: burst(4, 8), incidents: [shortage(30)] });

    await story.run(46);
    expect(story.bought()).toEqual({ spot: 1, 'on-demand': 1 });
    expect([story.launched.length, story.seen.mostDraining]).toEqual([1, 0]);
    await story.run(7);
    expect(story.bought()).toEqual({ spot: 2 });
    expect(shortagesIn((await story.unharmed()).actions).map(Math.floor)).toEqual([1, 16]);
  });

  test('a move to Spot stops when Spot fails, and buys no On-Demand in its place', async () => {
    const story = await staged({ zones: 1, tags: USE_SPOT }, { behaviours });
    story.world.startIncident(shortage(60, { instancesLeft: 1 }));
    await story.run(10);

    expect(story.bought()).toEqual({ spot: 1, 'on-demand': 2 });
    expect(story.main()?.desired).toBe(3);
    expect((await story.unharmed()).launches).toBe(1);
  });

  test('a group of fixed size refills On-Demand when an interrupted instance cannot be had again', async () => {
    const story = await staged(
      { ...ON_SPOT, min: 3, max: 3 },
      { behaviours, services: [web(8)], incidents: [shortage(60)] },
    );
    story.cluster.interruptSpot(story.instances()[0]?.id ?? '');
    await story.run(7);

    expect(story.bought()).toEqual({ spot: 2, 'on-demand': 1 });
    await story.unharmed();
  });

  test('a zone whose Spot instances are reclaimed minutes after each launch is not bought from for ever', async () => {
    const incidents = [{ kind: 'spotInterruptions' as const, zone: 'us-east-1b', afterMinutes: 4 }];
    const group = { desired: 2, zones: 2, bootSeconds: QUICK_BOOT, tags: { ...USE_SPOT, ...DIRECT } };
    const story = await staged(group, { behaviours, incidents, services: [web(8)] });
    await story.run(55);

    // Two before the first pause, and one more to find that nothing has changed.
    expect(story.launched.filter(({ zone, purchase }) => zone === 'us-east-1b' && purchase === 'spot')).toHaveLength(3);
    expect(story.instances().find(({ zone }) => zone === 'us-east-1b')?.purchase).toBe('on-demand');
    expect(shortagesIn((await story.unharmed()).actions)).toHaveLength(2);
  });

  test('a group that launches by itself also leaves a zone that keeps reclaiming', async () => {
    const incidents = [{ kind: 'spotInterruptions' as const, afterMinutes: 4 }];
    const group = { ...ON_SPOT, desired: 0, zones: 1, bootSeconds: QUICK_BOOT };
    const story = await staged(group, { behaviours, incidents, services: burst(0, 4) });
    await story.run(20);

    expect(story.launched.map(({ purchase }) => purchase)).toEqual(['spot', 'spot', 'on-demand']);
    await story.unharmed();
  });

  test('an interruption drains and launches at once, and the group adds no second replacement', async () => {
    const story = await staged({ ...ON_SPOT, zones: 1, bootSeconds: QUICK_BOOT }, { behaviours });
    await story.run(1);
    const [doomed] = story.instances();
    story.cluster.interruptSpot(doomed?.id ?? '');

    await story.run(0.25);
    expect([doomed?.status, story.launched.length]).toEqual(['DRAINING', 1]);
    await story.run(6);
    expect([story.bought(), story.launched.length]).toEqual([{ spot: 3 }, 1]);
    await story.unharmed();
  });

  test('an instance that boots too slowly for the notice is not one of two for long', async () => {
    const story = await staged({ ...ON_SPOT, zones: 1, bootSeconds: 200 }, { behaviours });
    story.cluster.interruptSpot(story.instances()[0]?.id ?? '');
    await story.run(16);

    expect(story.bought()).toEqual({ spot: 3 });
    expect(await story.result()).toMatchObject({ faults: [], finalWaitingTasks: 0 });
  });

  test('rebalance recommendations launch first and then drain, though every replacement gets one too', async () => {
    const story = await staged({ ...ON_SPOT, zones: 1 }, { behaviours });
    const originals = story.instances();
    story.world.onInstanceLaunched(({ id }) =>
      story.cloud.clock.after(40_000, () => story.cluster.recommendRebalance(id)),
    );
    for (const { id } of originals) story.cluster.recommendRebalance(id);
    await story.run(16);

    expect(originals.map(({ state }) => state)).toEqual(['terminated', 'terminated', 'terminated']);
    expect(await story.unharmed()).toMatchObject({ launches: 3, finalInstances: 3, waitTaskSeconds: 0 });
  });
});
