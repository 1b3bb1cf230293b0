import { describe, expect, it } from 'vitest';
import { web } from '../support/simulation';
import { A, B, NO_HEADROOM, oneZone, rewriteReplies, type Story, story } from '../support/story';
import { ALARMS, managed, QUEUED, TAKEOVER_TAG, takenOver } from '../support/takeover';

/** Two fill an m5.xlarge. */
const jobs = (count: number) => ({ cpu: 2048, memory: 4096, count, runSeconds: 1800, ...QUEUED });

/** Two full instances. */
const full = (group = takenOver(), more = {}) =>
  story({ settings: NO_HEADROOM, groups: oneZone([A, B], group), services: [web(8, QUEUED)], ...more });

/** B runs one task that would fit on A. */
const spare = (group = takenOver(), more = {}) =>
  story({
    settings: { ...NO_HEADROOM, downCooldownMinutes: 1, downPeriods: 1 },
    groups: oneZone([A, B], group),
    services: [web(4, { tasksOn: [A, A, A, B], ...QUEUED })],
    ...more,
  });

const alarms = ({ platform }: Story) => platform.journal.metrics.filter(({ name }) => name === 'GroupsStoodDown');
const sizing = ({ writes }: Story) => writes().filter(({ action }) => /Desired|Terminate|UpdateAuto/.test(action));

describe('queued tasks', () => {
  it('are bought for within five seconds, and once', async () => {
    const { cluster, group, run, figures } = await full();
    await run(1.3);
    cluster.runTask(jobs(10));
    await run(5 / 60);
    expect(group.desired).toBe(7);
    await run(4);
    expect(await figures()).toMatchObject({ launches: 5, tasksRefused: 0, finalWaitingTasks: 0 });
  });

  it('are bought for by Polling alone, although ECS never complains of them', async () => {
    const { cluster, run, figures } = await full(takenOver(), { settings: { strategies: ['Polling'] } });
    cluster.runTask(jobs(2));
    cluster.setDesired('web', 12);
    await run(5);
    expect(await figures()).toMatchObject({ launches: 2, finalWaitingTasks: 0 });
  });

  it.each([
    ['balanced', 4],
    ['cost', 2],
  ])(
    'leave room behind under %s for %i instances in all, which is given back in the end',
    async (optimizeFor, kept) => {
      const { cluster, group, run } = await full(takenOver(), { settings: { optimizeFor } });
      await run(1);
      cluster.runTask({ ...jobs(4), runSeconds: 120 });
      await run(11);
      expect(group.desired).toBe(kept);
      await run(11);
      expect(group.desired).toBe(2);
    },
  );

  it('are bought for as fast in a cluster too large to list at each decision', async () => {
    const { cluster, group, run, figures } = await story({
      settings: NO_HEADROOM,
      groups: [takenOver({ desired: 30, max: 60 })],
      services: [web(960, { cpu: 128, memory: 128, ...QUEUED })],
    });
    await run(2.3);
    for (const desired of [35, 40]) {
      cluster.runTask(jobs(10));
      await run(5 / 60);
      expect(group.desired).toBe(desired);
      await run(0.4);
    }
    await run(4);
    expect(await figures()).toMatchObject({ launches: 10, finalWaitingTasks: 0 });
  });

  it('are found by the poll if ECS sends no event for them', async () => {
    const { cluster, group, run } = await full(takenOver(), { behaviours: { queuedTasksSendEvents: false } });
    await run(1.3);
    cluster.runTask(jobs(4));
    await run(1.1);
    expect(group.desired).toBe(4);
  });

  it('are sized with their overrides', async () => {
    const told = await full();
    const overrides = { containerOverrides: [{ name: 'app', cpu: 4096 }] };
    rewriteReplies(told, 'ecs', 'DescribeTasks', (reply) => ({
      ...reply,
      tasks: reply.tasks.map((task) => (task.containerInstanceArn ? task : { ...task, overrides })),
    }));
    told.cluster.runTask(jobs(4));
    await told.run(0.5);
    expect(told.group.desired).toBe(6);
  });

  it.each([true, false])("count once, also beyond ECS's 500 (pendingCount has them: %s)", async (included) => {
    const { cluster, group, run } = await story({
      settings: NO_HEADROOM,
      behaviours: { pendingCountIncludesQueue: included },
      groups: [takenOver({ desired: 1, max: 60 })],
      services: [web(32, { cpu: 128, memory: 128, ...QUEUED })],
    });
    cluster.setDesired('web', 672);
    await run(1.8);
    expect(cluster.provisioning.size).toBe(500);
    expect(group.desired).toBe(21);
  });

  it('get an instance where managed scaling left the group wanting fewer than it has', async () => {
    const { cluster, run, figures } = await full();
    await run(1.2);
    cluster.resizeGroup('main', { desired: 1 });
    cluster.runTask(jobs(2));
    await run(4);
    expect(await figures()).toMatchObject({ launches: 1, finalInstances: 3, finalWaitingTasks: 0 });
  });
});

describe('scale-in protection', () => {
  it('keeps no instance where ECS manages it and never lifts it', async () => {
    const { run, figures } = await spare(takenOver(), { behaviours: { suspensionLiftsProtection: false } });
    await run(8);
    expect(await figures()).toMatchObject({ finalInstances: 1, tasksKilled: 0 });
  });

  it("keeps an instance where it can only be the owner's", async () => {
    const { cluster, run, figures } = await spare(takenOver({}, { managedProtection: false }));
    for (const id of [A, B]) cluster.protectInstance(id);
    await run(8);
    expect(await figures()).toMatchObject({ finalInstances: 2, tasksMoved: 0 });
  });
});

describe('standing down', () => {
  it('leaves a resumed group to ECS, with an alarm, and takes it again once it is suspended', async () => {
    const told = await full();
    const { cluster, run, figures, history } = told;
    await run(1.3);
    cluster.suspendProcess('main', ALARMS, false);
    cluster.runTask(jobs(4));
    await run(5);
    expect(sizing(told)).toEqual([]);
    expect(alarms(told).length).toBeGreaterThan(3);
    expect(await figures()).toMatchObject({ launches: 2, finalWaitingTasks: 0 });
    expect(await history('standDown')).toMatchObject([{ reason: expect.stringContaining('is not suspended') }]);

    const sounded = alarms(told).length;
    cluster.suspendProcess('main', ALARMS);
    cluster.runTask(jobs(2));
    await run(1.5);
    expect(sizing(told)).toHaveLength(1);
    expect(alarms(told)).toHaveLength(sounded);
  });

  it('writes nothing when the process is resumed during a decision', async () => {
    const told = await full();
    await told.run(1.3);
    told.platform.onCall(({ action }) => action === 'ListTasks' && told.cluster.suspendProcess('main', ALARMS, false));
    told.cluster.runTask(jobs(4));
    await told.run(0.5);
    expect(sizing(told)).toEqual([]);
  });

  it('terminates nothing when the process is resumed during a drain', async () => {
    const told = await spare();
    await told.until(() => told.statusOf(B) === 'DRAINING');
    told.cluster.suspendProcess('main', ALARMS, false);
    await told.run(4);
    expect(sizing(told)).toEqual([]);
    expect(told.statusOf(B)).toBe('ACTIVE');
  });

  it('stays down once ECS has sized the group despite the suspension', async () => {
    const told = await full();
    const { cluster, run, history } = told;
    await run(1.3);
    cluster.resizeByPolicy('main', 3);
    await run(33);
    cluster.runTask(jobs(6));
    await run(1);
    expect(sizing(told)).toEqual([]);
    expect(alarms(told).length).toBeGreaterThan(30);
    expect(await history('standDown')).toMatchObject([{ reason: expect.stringContaining('although') }]);
  });

  it('buys nothing twice if the suspension does not stop ECS at all', async () => {
    const { cluster, run, figures } = await full(takenOver(), { behaviours: { suspensionStopsManagedScaling: false } });
    await run(1.3);
    cluster.runTask(jobs(10));
    await run(10);
    expect(await figures()).toMatchObject({ launches: 5, finalWaitingTasks: 0 });
  });

  it('does not hold against ECS what it did before the takeover', async () => {
    const told = await full(managed());
    const { cluster, group, run } = told;
    cluster.runTask(jobs(2));
    await run(1.5);
    expect(group.desired).toBe(3);
    cluster.suspendProcess('main', ALARMS);
    cluster.setGroupTag('main', TAKEOVER_TAG, 'true');
    cluster.runTask(jobs(2));
    await run(1);
    expect(group.desired).toBe(4);
    expect(alarms(told)).toEqual([]);
  });
});

describe('other tags', () => {
  it('moves the group to Spot', async () => {
    const group = takenOver({ tags: { 'ecs-headroom:spot': 'use-spot' } });
    const { run, figures } = await full(group, { settings: { ...NO_HEADROOM, spotManagement: true } });
    await run(20);
    expect(await figures()).toMatchObject({ finalInstances: 2, finalSpotInstances: 2, tasksKilled: 0 });
  });

  it('refuses direct launch with the reason, and raises desired capacity', async () => {
    const tagged = takenOver({ tags: { 'ecs-headroom:launch': 'direct' } });
    const told = await full(tagged, { settings: { ...NO_HEADROOM, directLaunch: true } });
    told.cluster.runTask(jobs(2));
    await told.run(1.5);
    expect(told.writes('CreateFleet')).toEqual([]);
    expect(told.group.desired).toBe(3);
    expect(JSON.stringify(told.platform.journal.logs)).toContain('provider cp may ignore attached instances');
  });
});
