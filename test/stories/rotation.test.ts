import { describe, expect, it } from 'vitest';
import { web } from '../support/simulation';
import { A, B, C, NO_HEADROOM, oneZone, rewriteReplies, type Story, story } from '../support/story';

const ROTATING = { ...NO_HEADROOM, replaceOutdated: true };
const newImage = (more = {}) => ({ kind: 'newImage' as const, atMinute: 1, ...more });

/** A and B are full. */
const twoFull = (parts = {}, group = {}) =>
  story({ settings: ROTATING, groups: oneZone([A, B], group), services: [web(8)], incidents: [newImage()], ...parts });

const idsOf = ({ cluster }: Story) => [...cluster.instances.keys()];
const drained = async (told: Story) => (await told.history('drain')).map(({ subject }) => subject);

describe('a new image', () => {
  it.each([
    ['a new version of the template', {}],
    ['an SSM parameter', { imageParameter: true }],
    ['a new launch configuration', { launchConfiguration: true }],
  ])('replaces each instance once, successor first, when it comes through %s', async (_, group) => {
    const told = await twoFull({}, group);
    await told.run(24);
    const figures = await told.figures();
    expect(figures).toMatchObject({ launches: 2, finalInstances: 2, finalOutdatedInstances: 0, tasksMoved: 8 });
    expect(figures).toMatchObject({ tasksKilled: 0, waitTaskSeconds: 0 });
  });

  it('does not give up on a successor that a stale read of its group does not show', async () => {
    const told = await twoFull({ behaviours: { staleReadMs: 20_000 } });
    await told.until(() => told.group.desired === 3);
    // Each complaint of ECS wakes a decision.
    for (let count = 0; count < 4; count++) {
      told.cluster.addService({ name: `giant-${count}`, cpu: 65_536, memory: 512, desired: 1 });
      await told.run(0.06);
    }
    await told.run(3);
    expect(await drained(told)).toHaveLength(1);
  });

  it('replaces nothing during an instance refresh', async () => {
    const told = await twoFull();
    rewriteReplies(told, 'autoscaling', 'DescribeInstanceRefreshes', () => ({
      InstanceRefreshes: [{ Status: 'Baking' }],
    }));
    await told.run(6);
    expect(await told.figures()).toMatchObject({ launches: 0, tasksMoved: 0 });
  });

  it('keeps an instance that runs a job, and replaces the other', async () => {
    const told = await twoFull({
      services: [web(7, { tasksOn: [A, A, A, B, B, B, B] })],
      jobs: [{ cpu: 1024, memory: 512, on: A }],
    });
    await told.run(20);
    expect(await drained(told)).toEqual([B]);
    expect(await told.figures()).toMatchObject({ launches: 1, finalOutdatedInstances: 1, tasksKilled: 0 });
  });

  it("keeps the group's On-Demand base, for which a Spot successor would not do", async () => {
    const told = await twoFull({}, { onDemandBase: 1, onDemandPercent: 0 });
    await told.run(20);
    expect(await drained(told)).toEqual([B]);
  });
});

describe('the canary', () => {
  it.each([
    ['register', 'did not register', 'hold'],
    ['tasks', 'does not run the tasks of web', 'hold'],
    ['tasks', 'does not run the tasks of web', 'off'],
    ['crash', 'does not run the tasks of web', 'stop'],
  ])('halts at an image that fails to %s, and keeps the old instances (%s, %s)', async (fails, what, stormAction) => {
    const settings = { ...ROTATING, stormAction, stormThreshold: 3 };
    const told = await twoFull({ settings, incidents: [newImage({ fails })] });
    await told.run(22);
    expect(idsOf(told)).toEqual([A, B]);
    expect(await told.figures()).toMatchObject({ launches: 1, tasksKilled: 0, finalWaitingTasks: 0 });
    expect(await told.history('quarantine')).toEqual([]);
    const halts = await told.history('haltRotation');
    expect(halts.map(({ reason }) => reason)).toEqual([expect.stringMatching(`ami-\\w+ \\(version 2 .* ${what}`)]);
  });

  it('halts a move to Spot too', async () => {
    const told = await twoFull(
      { settings: { ...ROTATING, spotManagement: true }, incidents: [newImage({ atMinute: 0, fails: 'tasks' })] },
      { tags: { 'ecs-headroom:spot': 'use-spot' } },
    );
    await told.run(12);
    expect(await told.history('haltRotation')).toHaveLength(1);
    expect(await told.figures()).toMatchObject({ launches: 1, finalInstances: 2 });
  });

  it('replaces what was bought of a bad image during the halt, once the template is mended', async () => {
    const told = await twoFull({
      services: [web(8, { changes: [{ atMinute: 10, desired: 10 }] })],
      incidents: [newImage({ fails: 'tasks' }), newImage({ atMinute: 20 })],
    });
    await told.run(55);
    expect(told.cluster.services.get('web')?.running).toBe(10);
    expect(await told.history('quarantine')).toEqual([]);
  });

  it('gives up no second instance of a group that has no room for a successor', async () => {
    const told = await twoFull({
      groups: oneZone([A, B, C], { min: 3, max: 3 }),
      services: [web(3)],
      incidents: [newImage({ fails: 'register' })],
    });
    await told.run(85);
    expect(await told.figures()).toMatchObject({ finalOutdatedInstances: 2, tasksKilled: 0 });
  });

  it('gives up no instance when the next try does not register either, though its tasks would fit', async () => {
    const told = await twoFull({
      settings: { ...ROTATING, strategies: ['PendingTasksUp'] },
      services: [web(4)],
      incidents: [newImage({ fails: 'register' })],
    });
    await told.run(95);
    // The third is kept a while, to see if it is only slow.
    expect(idsOf(told)).toEqual([A, B, expect.any(String)]);
    expect(await told.figures()).toMatchObject({ launches: 2, tasksMoved: 0 });
    expect(await told.history('haltRotation')).toHaveLength(2);
  });

  it('goes on as soon as the template changes again', async () => {
    const told = await twoFull({ incidents: [newImage({ fails: 'register' }), newImage({ atMinute: 16 })] });
    await told.run(40);
    expect(await told.figures()).toMatchObject({ launches: 3, finalInstances: 2, finalOutdatedInstances: 0 });
  });
});

it('replaces an instance that AWS will retire before one that is only outdated', async () => {
  const told = await twoFull({ incidents: [newImage({ atMinute: 0 }), { kind: 'retirement', instance: B }] });
  await told.run(6);
  expect(await drained(told)).toEqual([B]);
});

it('replaces instances once they are too old', async () => {
  // Those of minute 0 are an hour old.
  const told = await twoFull({ settings: { ...NO_HEADROOM, maxInstanceAgeHours: 1.1 }, incidents: [] });
  await told.run(5);
  expect(await told.figures()).toMatchObject({ launches: 0 });
  await told.run(23);
  expect((await drained(told)).sort()).toEqual([A, B]);
  expect(await told.figures()).toMatchObject({ launches: 2, finalInstances: 2, tasksKilled: 0 });
});

it('buys no successor for tasks that fit on current instances', async () => {
  const told = await story({
    settings: { ...ROTATING, strategies: ['PendingTasksUp'] },
    groups: oneZone([A, B, C]),
    services: [web(6)],
    incidents: [{ kind: 'retirement', instance: B }],
  });
  await told.run(12);
  expect(idsOf(told)).toEqual([A, C]);
  expect(await told.figures()).toMatchObject({ launches: 0, tasksKilled: 0 });
});
