import { describe, expect, it } from 'vitest';
import { HOUR } from '../../lambdas/core/util/time';
import { answer } from '../support/cli';
import { web } from '../support/simulation';
import { A, B, endings, NO_HEADROOM, noneSpare, oneSpare, oneZone, overhear, story } from '../support/story';

const INSTANCE_CHANGED = 'ECS Container Instance State Change';

describe('scaling out', () => {
  it('launches all that forty waiting tasks need in one call, within seconds, and leaves a record', async () => {
    const { cluster, run, figures, loops, history } = await story({ settings: NO_HEADROOM, services: [web(12)] });
    cluster.setDesired('web', 52);
    await run(5);

    const { maxReactionSeconds, ...totals } = await figures();
    expect(totals).toMatchObject({ launches: 10, launchCalls: 1, finalWaitingTasks: 0 });
    expect(maxReactionSeconds).toBeLessThan(5);
    expect(loops('up')).toMatchObject([
      {
        name: expect.stringMatching(`^${cluster.name}-up-20270104T`),
        state: 'Launched',
        input: { figures: { instances: 10 } },
      },
    ]);
    expect(await history('launch')).toMatchObject([
      { subject: 'main', count: 10, reason: expect.stringContaining('web') },
    ]);
  });

  it('launches for waiting tasks during the cooldown', async () => {
    const { cluster, group, run } = await story(noneSpare());
    cluster.setDesired('web', 12);
    await run(0.5);
    cluster.setDesired('web', 16);
    await run(0.5);
    expect(group.desired).toBe(4);
  });

  it.each([
    ['fills its instance', { cpu: 3072 }],
    ['has a fixed port', { ports: [80] }],
  ])('keeps one spare instance, in whatever zone, for a lone task that %s', async (_, task) => {
    const { run, figures } = await story({
      settings: { headroomTasks: 1 },
      groups: [{ desired: 1 }],
      services: [web(1, task)],
    });
    await run(30);
    expect(await figures()).toMatchObject({ launches: 1, finalInstances: 2, tasksMoved: 0 });
  });

  it('restores headroom at once, and the next time only after the cooldown', async () => {
    const { cluster, group, run, until, writes } = await story({
      settings: { headroomTasks: 1 },
      groups: oneZone([A]),
      services: [web(3)],
    });
    cluster.setDesired('web', 4);
    await run(0.25);
    expect(group.desired).toBe(2);

    await run(2.5);
    cluster.setDesired('web', 8);
    await until(() => group.desired === 3);
    const [first, second] = writes('SetDesiredCapacity');
    expect((second.at - first.at) / 60_000).toSatisfy((minutes: number) => minutes >= 4.99 && minutes < 6.1);
  });

  it('launches once for events that arrive together', async () => {
    const { cluster, platform, run, figures, loops } = await story(noneSpare());
    platform.faults.event = () => 'double';
    cluster.setDesired('web', 16);
    await run(4);
    expect(await figures()).toMatchObject({ launches: 2, launchCalls: 1 });
    expect(endings(loops('up'))).toEqual(['Launched']);
  });

  it('answers 1,000 events with a few decisions, and does not lose the last', async () => {
    const told = await story(noneSpare());
    const { cloud, cluster, group, platform, run, figures } = told;
    const heard = overhear(told, INSTANCE_CHANGED);
    cluster.setDesired('web', 7);
    await told.until(() => heard.length > 0);
    platform.faults.event = ({ source }) => (source === 'aws.events' ? 'drop' : undefined);
    for (let sent = 0; sent < 1000; sent++) cloud.clock.after(sent * 5, () => cloud.emit(heard[0]));
    cloud.clock.after(5000, () => cluster.setDesired('web', 12));
    await run(0.25);

    expect(platform.journal.invocations.filter((call) => call.function === 'decide').length).toBeGreaterThan(1000);
    expect(platform.journal.logs.filter(({ message }) => message === 'Decided').length).toBeLessThan(12);
    expect(group.desired).toBe(3);
    expect(await figures()).toMatchObject({ launchCalls: 1 });
  });

  it('sees the room on every page of 250 instances', async () => {
    const { cluster, run, figures } = await story({
      settings: NO_HEADROOM,
      groups: [{ desired: 250, max: 300, zones: 1 }],
      services: [web(250, { cpu: 3072 })],
    });
    // Each instance has room for one of these, and a new one for four.
    cluster.addService({ name: 'api', cpu: 1024, memory: 1024, desired: 258 });
    await run(1.5);
    expect(await figures()).toMatchObject({ launches: 2, launchCalls: 1 });
  });

  it('stops at the maximum of the group', async () => {
    const { cluster, group, run, figures } = await story(noneSpare({}, { max: 3 }));
    cluster.setDesired('web', 20);
    await run(4);
    expect(group).toMatchObject({ desired: 3, max: 3 });
    expect(await figures()).toMatchObject({ finalWaitingTasks: 8 });
  });
});

describe('one kind of event, with no poll and no other, wakes a decision', () => {
  async function hearingOnly(type: string) {
    const told = await story(noneSpare());
    told.platform.faults.event = (event) => (event['detail-type'] === type ? undefined : 'drop');
    return told;
  }

  it.each([
    [INSTANCE_CHANGED, ({ cluster }) => cluster.setDesired('web', 12)],
    ['ECS Service Action', ({ cluster }) => cluster.addService({ name: 'big', cpu: 4096, memory: 1024, desired: 1 })],
    ['ECS Deployment State Change', ({ cluster }) => cluster.deploy('web')],
  ])('%s', async (type, happen) => {
    const told = await hearingOnly(type);
    happen(told);
    await told.run(0.25);
    expect(told.group.desired).toBe(3);
  });

  it('EC2 Instance Launch Unsuccessful', async () => {
    const { world, cluster, run, history } = await hearingOnly('EC2 Instance Launch Unsuccessful');
    world.startIncident({ kind: 'launchesFail', cause: 'quota' });
    await run(0.1);
    cluster.resizeGroup('main', { desired: 3 });
    await run(3);
    expect((await history('launchFailed'))[0]).toMatchObject({ subject: 'main' });
  });
});

describe('events that are not ours', () => {
  const arn = (resource) => `arn:aws:ecs:us-east-1:123456789012:${resource}`;
  const event = (source, type, detail, resources: string[] = []) => ({
    ...{ id: '1', time: '2027-01-04T00:00:00Z', source: `aws.${source}`, 'detail-type': type, resources, detail },
  });

  it('ignores those of other clusters, groups, hooks and services', async () => {
    const { world, platform, run, writes, figures } = await story(noneSpare());
    const other = world.addCluster('other');
    other.addGroup({ name: 'theirs', instanceTypes: ['m5.xlarge'], instances: [{ id: 'i-0f', zone: 'us-east-1a' }] });
    other.addService(web(4));
    other.settle();
    platform.faults.event = ({ source }) => (source === 'aws.events' ? 'drop' : undefined);
    other.setDesired('web', 40);
    other.deploy('web');
    other.interruptSpot('i-0f');
    await platform.invoke(
      'decide',
      event('autoscaling', 'EC2 Instance Launch Unsuccessful', { AutoScalingGroupName: 'theirs' }),
    );
    await platform.invoke('decide', event('s3', 'Object Created', {}));
    const hook = { AutoScalingGroupName: 'main', EC2InstanceId: A, LifecycleHookName: 'backup' };
    await platform.invoke('lifecycle', event('autoscaling', 'EC2 Instance-terminate Lifecycle Action', hook));
    await run(1);

    expect(writes()).toEqual([]);
    expect(platform.journal.logs).toEqual([]);
    expect((await figures()).actions).toEqual([]);
  });

  it.each([
    ['decide', event('ecs', INSTANCE_CHANGED, { clusterArn: 7 }, [arn('container-instance/x')]), 'clusterArn'],
    ['lifecycle', event('ec2', 'EC2 Spot Instance Interruption Warning', {}), 'instance-id'],
    ['recheck', { formatVersion: 1, direction: 'up' }, 'cluster'],
  ])('%s names the field of a malformed one', async (name, malformed, field) => {
    const { platform, writes } = await story(noneSpare());
    await expect(platform.invoke(name, malformed)).rejects.toThrow(field);
    expect(writes()).toEqual([]);
  });
});

describe('a failed read', () => {
  it.each([
    'DescribeAutoScalingGroups',
    'DescribeContainerInstances',
    'ListServices',
    'DescribeTaskDefinition',
    'ListTasks',
  ])('of %s removes nothing, until it works again', async (failing) => {
    const { cluster, platform, run, until, writes } = await story(oneSpare());
    platform.faults.call = ({ action }) => (action === failing ? 'serverError' : undefined);
    await run(9);
    expect(writes()).toEqual([]);

    platform.faults.call = undefined;
    await until(() => !cluster.instances.has(B));
  });
});

it('a call to drain that fails raises no alarm of an undone drain, and is made again after a few minutes', async () => {
  const { cluster, platform, run, drains, history } = await story({
    settings: { ...NO_HEADROOM, replaceOutdated: true },
    groups: oneZone([A]),
    services: [web(4)],
    incidents: [{ kind: 'newImage', atMinute: 1 }],
  });
  platform.faults.call = ({ action, input }) =>
    action === 'UpdateContainerInstancesState' && input.status === 'DRAINING' ? 'serverError' : undefined;
  await run(12);
  expect(drains().length).toBeGreaterThan(0);
  expect(drains().length).toBeLessThan(5);
  platform.faults.call = undefined;
  await run(12);
  expect(cluster.instances.has(A)).toBe(false);
  expect(await history('undo')).toEqual([]);
});

it('a drain that ECS refuses is undone with its reason, and not tried again at once', async () => {
  const told = await story(oneSpare());
  answer(told, 'ecs:UpdateContainerInstancesState', (input, usual) =>
    input.status === 'DRAINING'
      ? { failures: [{ arn: input.containerInstances[0], reason: 'INTERNAL' }] }
      : usual(input),
  );
  await told.until(() => told.drains().length > 0);
  await told.run(15);
  const undos = (await told.history('undo')).filter(({ subject }) => subject === B);
  expect(undos).toMatchObject([{ reason: 'ECS refused to drain it: INTERNAL' }]);
  expect(await told.history('drain')).toEqual([]);
});

describe('the history', () => {
  it('has each action with its reason, and expires after 30 days', async () => {
    const { cloud, cluster, platform, until, figures } = await story(oneSpare(), { recordCalls: true });
    await until(() => !cluster.instances.has(B));
    cluster.setDesired('web', 8);
    await until(() => cluster.instances.size === 2);
    await cloud.clock.advance(30_000);

    const { actions } = await figures();
    expect(actions.map(({ action, subject }) => `${action} ${subject}`).sort()).toEqual([
      `drain ${B}`,
      'launch main',
      `terminate ${B}`,
    ]);
    for (const { reason } of actions) expect(reason).toMatch(/\w+ \w+/);
    const stored = platform.journal.calls.filter(
      ({ action, input }) => action === 'PutItem' && /history/.test(JSON.stringify(input)),
    );
    const lifetimes = stored.map(
      ({ at, input }) => (Number(/"expiresAt":\D*(\d+)/.exec(JSON.stringify(input))?.[1]) * 1000 - at) / (24 * HOUR),
    );
    expect(lifetimes.map(Math.round)).toEqual([30, 30, 30]);
  });
});

describe('a pause', () => {
  it('holds launches back until it is lifted', async () => {
    const { cluster, group, run, setSwitches, writes } = await story(noneSpare());
    await setSwitches({ paused: 'all' });
    cluster.setDesired('web', 12);
    await run(3);
    expect(writes()).toEqual([]);

    await setSwitches({ paused: undefined });
    await run(1.1);
    expect(group.desired).toBe(3);
  });

  it('of scale-in keeps a spare instance, and still launches', async () => {
    const { cluster, group, run, setSwitches, writes } = await story(oneSpare());
    await setSwitches({ paused: 'scaleIn' });
    await run(8);
    expect(writes()).toEqual([]);

    cluster.setDesired('web', 12);
    await run(0.5);
    expect(group.desired).toBe(3);
  });

  it('still drains an instance that its group terminates', async () => {
    const { cluster, until, setSwitches, figures } = await story(oneSpare());
    await setSwitches({ paused: 'all' });
    cluster.terminateInstance(B);
    await until(() => !cluster.instances.has(B), 4);
    expect(await figures()).toMatchObject({ tasksMoved: 1, tasksKilled: 0 });
  });
});
