// Room for tasks that nobody has asked for yet.

import { describe, expect, it } from 'vitest';
import { report } from '../support/cli';
import { web } from '../support/simulation';
import { rewriteReplies, story } from '../support/story';

describe('a scheduled action', () => {
  const scheduled = [{ schedule: 'cron(12 1 * * ? *)', timeZone: 'Europe/Berlin', min: 24 }];
  const rush = { settings: { optimizeFor: 'cost' }, services: [web(12, { scaler: { min: 12, max: 50, scheduled } })] };

  it('finds its instances registered, and they were not launched long before', async () => {
    const { run, group, figures, history } = await story(rush);
    await run(7);
    expect(group.desired).toBe(3);
    await run(7);
    const { waitTaskSeconds, ...totals } = await figures();
    expect(totals).toMatchObject({ launches: 3, finalWaitingTasks: 0 });
    expect(waitTaskSeconds).toBeLessThan(30);
    expect(await history('launch')).toMatchObject([{ reason: expect.stringContaining('raises to 24 at 00:12') }]);
  });

  it('gets nothing while scheduled scaling is suspended', async () => {
    const started = await story(rush);
    rewriteReplies(started, 'application-autoscaling', 'DescribeScalableTargets', (reply) => {
      for (const target of reply.ScalableTargets) target.SuspendedState.ScheduledScalingSuspended = true;
      return reply;
    });
    await started.run(11.5);
    expect(started.group.desired).toBe(3);
  });

  it('that cannot be read is warned of, and scaling goes on', async () => {
    const started = await story({ ...rush, groups: [{ desired: 4 }] });
    rewriteReplies(started, 'application-autoscaling', 'DescribeScheduledActions', () => {
      throw Object.assign(new Error('Not for you'), { name: 'AccessDeniedException' });
    });
    await started.run(11);
    expect(started.group.desired).toBe(3);
    expect(JSON.stringify(started.platform.journal.logs)).toMatch(/Scheduled actions could not be read.*Not for you/);
    await started.run(5);
    expect(await started.figures()).toMatchObject({ finalInstances: 6, finalWaitingTasks: 0 });
  });
});

it('stays ahead of a ramp on instances that take five minutes to boot, once it has seen one boot', async () => {
  const trace = {
    points: [
      [0, 8],
      [30, 68],
    ],
    peakTasks: 68,
  };
  const { run, figures } = await story({
    durationMinutes: 30,
    groups: [{ desired: 3, bootSeconds: 300 }],
    services: [web(8, { trace })],
  });
  await run();
  const { samples } = await figures();
  expect(samples.slice(16).map(({ waitingTasks }) => waitingTasks)).toEqual(Array(samples.length - 16).fill(0));
  expect(samples[25].expectedTasks).toBeGreaterThanOrEqual(12);
});

it('finds room for a job that it has seen before, although nothing else runs', async () => {
  const jobs = [1, 15].map((atMinute) => ({ atMinute, cpu: 2048, memory: 4096, runSeconds: 20 }));
  const { run, figures } = await story({ services: [], jobs });
  await run(17);
  expect(await figures()).toMatchObject({ tasksRefused: 0, finalInstances: 1, launches: 0 });
});

it('removes nothing while the history cannot be read, and still launches for waiting tasks', async () => {
  const started = await story({ groups: [{ desired: 6 }] });
  const read = started.cloud.services.get('dynamodb').GetItem;
  const handle = read.handle.bind(read);
  read.handle = (input) => {
    if (input.Key.pk.S.includes('demand#')) throw Object.assign(new Error('Broken'), { name: 'ValidationException' });
    return handle(input);
  };
  await started.run(6);
  expect(started.group.desired).toBe(6);
  started.cluster.setDesired('web', 31);
  await started.run(1);
  expect(started.group.desired).toBe(8);
});

it('parks the instance that holds a large slot, so that moved tasks cannot keep the cluster from shrinking', async () => {
  const { run, figures } = await story({
    groups: [{ desired: 14, zones: 2 }],
    services: [web(22, { cpu: 512 }), web(2, { name: 'big', cpu: 3584 })],
    settings: { disruptionBudgetPercent: 30 },
  });
  await run(25);
  const { finalInstances, launches, tasksKilled } = await figures();
  expect({ finalInstances, launches, tasksKilled }).toEqual({ finalInstances: 6, launches: 0, tasksKilled: 0 });
});

it('backs off from a zone that has no capacity for the slot', async () => {
  const { run, figures } = await story({
    groups: [{ desired: 3 }],
    services: [web(1, { cpu: 3072, awsvpc: true, zones: ['us-east-1a'] })],
    incidents: [{ kind: 'zoneShortage', zone: 'us-east-1a' }],
  });
  await run(40);
  const { actions } = await figures();
  expect(actions.filter(({ action, minute }) => action === 'launch' && minute > 15).length).toBeLessThanOrEqual(2);
  expect(actions.map(({ action }) => action)).toContain('launchMissed');
});

it('tasks that restart into the room for expected ones do not have an instance bought and removed in turns', async () => {
  const services = [
    web(3, { exitsAfterSeconds: 420, cpu: 2048 }),
    web(1, { name: 'large', cpu: 3072 }),
    web(3, { name: 'api', cpu: 2048 }),
  ];
  const jobs = [10, 25, 40, 55, 70].map((atMinute) => ({ atMinute, cpu: 16, memory: 16, runSeconds: 60 }));
  const told = await story({ groups: [{ desired: 3, zones: 1, max: 40 }], services, jobs });
  await told.run(45);
  expect((await report(['status'], told)).warnings.join()).toMatch(/Group main keeps \d instances until demand falls/);
  const { launches } = await told.figures();
  await told.run(40);
  expect((await told.figures()).launches - launches).toBeLessThan(2);
});
