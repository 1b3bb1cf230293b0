import { describe, expect, it } from 'vitest';
import { answer, cli, deny, files, report } from '../support/cli';
import { web } from '../support/simulation';
import { NO_HEADROOM, story } from '../support/story';

const metric = ({ platform }, name) =>
  platform.journal.metrics.filter((one) => one.name === name).map(({ value }) => value);

describe('a service that does not start', () => {
  it('for its role is counted, named and explained, although there is room', async () => {
    const told = await story({ settings: NO_HEADROOM, groups: [{ desired: 3, min: 3 }], services: [web(0)] });
    const message = "(service web) failed to launch a task with (error ECS was unable to assume the role 'web').";
    const events = [{ id: '1', createdAt: new Date(told.cloud.clock.now()), message }];
    const wantsThree = (one) => ({ ...one, desiredCount: 3 });
    answer(told, 'ecs:DescribeServices', (input, usual) => ({
      failures: [],
      services: usual(input).services.map((one) => ({
        ...wantsThree(one),
        deployments: one.deployments.map(wantsThree),
        events,
      })),
    }));
    await told.run(7.5);

    expect(metric(told, 'WaitingTasks').slice(-4)).toContain(0);
    expect(metric(told, 'WaitingTasks').at(-1)).toBe(3);
    expect(await told.history('tasksWait')).toMatchObject([{ reason: expect.stringContaining('web') }]);
    const { stdout } = await cli(['explain', 'web'], told);
    expect(stdout).toMatch(/^Capacity is not the cause. ECS says: .*assume the role.*\nweb runs 0 of 3 tasks/);
    expect(stdout).toMatch(/Waiting for [67] min/);
    expect((await cli(['status'], told)).stdout).toMatch(/web +0 of 3 +ECS says: .*assume the role/);
    expect((await report(['doctor'], told)).findings).toMatchObject([{ check: 'waiting', level: 'problem' }]);
  });

  it("for its group's maximum has only the tasks beyond that called blocked, and the history has it once", async () => {
    const told = await story({ settings: NO_HEADROOM, groups: [{ desired: 3, max: 11 }], services: [web(12)] });
    told.cluster.setDesired('web', 72);
    await told.run(1);
    const waiting = [
      { count: 28, reason: 'Group main is at its maximum of 11' },
      { count: 32, reason: 'Instances are on their way' },
    ];
    expect((await report(['status'], told)).waiting).toMatchObject(waiting.toReversed());
    const done = [{ action: 'atMaximum' }, { action: 'launch', count: 8 }];
    expect(await report(['explain', 'web'], told)).toMatchObject({ capacityIsCause: true, running: 12, waiting, done });

    const file = files()('cluster.json');
    await cli(['snapshot', '--cluster', told.cluster.name, '--output', file], told);
    expect(await report(['explain', 'web', '--snapshot', file])).toMatchObject({ capacityIsCause: true, waiting });
    await told.run(3);
    expect(await told.history('atMaximum')).toMatchObject([{ reason: expect.stringContaining('28 tasks of web') }]);
  });

  it('because its tasks hang in PENDING, or crash, is listed too', async () => {
    const rising = (name, more) => web(0, { name, cpu: 128, changes: [{ atMinute: 0.5, desired: 2 }], ...more });
    const services = [web(3), rising('slow', { startSeconds: 900 }), rising('bad', { fails: 'crash' })];
    const told = await story({ settings: NO_HEADROOM, services });
    await told.run(2);
    const slow = { service: 'slow', pending: 2, capacityIsCause: false, reason: expect.stringContaining('PENDING') };
    expect((await report(['status'], told)).short).toContainEqual(expect.objectContaining(slow));
    expect((await report(['explain', 'bad'], told)).lastStop.reason).toMatch(/Essential container.*exit code/);
    expect((await cli(['explain', 'web'], told)).stdout).toMatch(/^It is not short of tasks/);
    const unknown = await cli(['explain', 'wbe'], told);
    expect(unknown).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no service wbe on EC2. It has: bad, slow'),
    });

    const found = async () => (await report(['doctor'], told)).findings.map(({ message }) => message).join('\n');
    expect(await found()).not.toContain('slow runs');
    await told.run(4);
    expect(await found()).toMatch(/slow runs 0 of 2 tasks.*PENDING/);
    expect((await cli(['explain', 'slow'], told)).stdout).toMatch(/with 2 pending, the oldest for [56] min/);
    const file = files()('cluster.json');
    await cli(['snapshot', '--cluster', told.cluster.name, '--output', file], told);
    const { pendingSince } = await report(['explain', 'slow', '--snapshot', file]);
    expect(pendingSince).toMatch(/T00:00:3/);
  });
});

it("reads that keep failing for the functions silence the poll's metric, and doctor tells of them", async () => {
  const told = await story({ settings: NO_HEADROOM });
  const allow = deny(told, 'ecs:DescribeServices');
  await told.run(9.5);
  allow();
  expect(metric(told, 'WaitingTasks')).toEqual([]);
  expect(metric(told, 'Instances')).toHaveLength(6);
  const message = expect.stringMatching(/nothing is removed.*not authorized/);
  expect((await report(['doctor'], told)).findings).toMatchObject([
    { check: 'function-reads', level: 'problem', message },
  ]);
  await told.run(1);
  expect((await report(['doctor'], told)).passed).toContain('function-reads');
  expect(metric(told, 'Instances')).toHaveLength(7);
});
