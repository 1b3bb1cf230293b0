// An instance that its group terminates under a long job.
import { describe, expect, it } from 'vitest';
import { web } from '../support/simulation';
import { A, B, C, dropEvents, endings, NO_HEADROOM, noneSpare, oneZone, type Story, story } from '../support/story';

const HOUR_MS = 3_600_000;

/** B runs a job, for good unless `jobMinutes` says otherwise. */
async function withJob({ jobMinutes = undefined, settings = {}, group = {} } = {}) {
  const told = await story({ ...noneSpare({}, group), settings: { ...NO_HEADROOM, ...settings } });
  const runSeconds = jobMinutes && jobMinutes * 60;
  const [job] = told.cluster.runTask({ family: 'report', cpu: 256, memory: 256, on: B, runSeconds }).tasks;
  return { ...told, job, named: `task ${job.arn.split('/').at(-1)} (family:report)` };
}

async function held(parts = {}) {
  const told = await withJob(parts);
  told.cluster.terminateInstance(B);
  await told.run(0.5);
  return told;
}

/** Simulating days would take too long, so the record is changed to say that they have passed. */
async function editDrain({ cloud, cluster, store, notes }: Story, change) {
  const [drain] = (await notes()).drains;
  await cloud.clock.finish(store.putDrain(cluster.name, { ...drain, ...change(drain), revision: drain.revision + 1 }));
}

const shortenHook = ({ group }: Story) => {
  for (const [name, hook] of group.hooks) group.hooks.set(name, { ...hook, heartbeatSeconds: 300 });
};

describe('a group that replaces an instance only after its hooks', () => {
  const parts = { ...noneSpare(), behaviours: { replacesDuringTerminatingWait: false } };

  it('is grown for the tasks that the hold waits for', async () => {
    const { cluster, run, figures } = await story({ ...parts, settings: { ...NO_HEADROOM, launchTimeoutMinutes: 3 } });
    cluster.terminateInstance(B);
    await run(9);
    expect(cluster.instances.has(B)).toBe(false);
    expect(await figures()).toMatchObject({ tasksKilled: 0, finalWaitingTasks: 0 });
  });

  it('replaces one that it retains', async () => {
    const groups = oneZone([A, B], { retainsAbandoned: true });
    const { cluster, run } = await story({
      ...parts,
      groups,
      settings: { ...NO_HEADROOM, terminationHoldHours: 0.02 },
    });
    cluster.terminateInstance(B);
    await run(3);
    expect([...cluster.instances.values()].map(({ lifecycleState }) => lifecycleState)).toEqual([
      'InService',
      'Terminating:Retained',
      'InService',
    ]);
  });
});

describe('a long hold', () => {
  it('lasts until the job ends, names it, raises the alarm, and checks seldom enough to last 48 hours', async () => {
    const { cluster, platform, run, drains, notes, named, figures } = await held({ jobMinutes: 45 });
    const alarms = () => platform.journal.metrics.filter(({ name }) => name === 'LongHolds');
    await run(19);
    expect(alarms()).toEqual([]);
    await run(3);
    const quickChecks = drains()[0].checks.length;
    await run(20);
    expect(alarms().length).toBeGreaterThanOrEqual(10);
    expect((await notes()).drains).toMatchObject([{ waitsFor: named }]);
    const checksIn48Hours = quickChecks + (drains()[0].checks.length - quickChecks) * 3 * 48;
    expect(checksIn48Hours * 9).toBeLessThan(25_000);

    await run(6);
    expect([cluster.instances.has(B), endings(drains())]).toEqual([false, ['Drained and released']]);
    expect(await figures()).toMatchObject({ tasksKilled: 0 });
  });

  it('ends at terminationHoldHours in a failed execution that names the job', async () => {
    const { cluster, run, drains, history, named } = await held({ settings: { terminationHoldHours: 0.1 } });
    await run(5);
    expect(cluster.instances.has(B)).toBe(true);
    await run(1.5);
    const reason = `It was held for terminationHoldHours, and it still had ${named}`;
    expect(drains()).toMatchObject([{ status: 'FAILED', error: { name: 'Tasks were cut short', cause: reason } }]);
    expect([cluster.instances.has(B), await history('releaseHook')]).toMatchObject([false, [{ reason }]]);
  });

  it('still names the job when the function dies as it lets go', async () => {
    const { platform, run, drains, named } = await held({ settings: { terminationHoldHours: 0.1 } });
    platform.faults.call = ({ action }) => (action === 'CompleteLifecycleAction' ? 'killAfter' : undefined);
    await run(9);
    expect(drains().at(-1)).toMatchObject({ status: 'FAILED', error: { cause: expect.stringContaining(named) } });
  });

  it.each([
    ['48 hours', 47.95, {}],
    ['the 500 minutes of a hold that 0.1.0 began', 8.3, { heartbeatSeconds: undefined }],
  ])('has a retaining group keep the instance just before %s are over', async (_, hours, fields) => {
    const told = await held({ group: { retainsAbandoned: true } });
    await editDrain(told, ({ startedAt }) => ({ ...fields, startedAt: startedAt - (hours - 0.2) * HOUR_MS }));
    await told.run(2.5);
    expect(told.cluster.instances.get(B).lifecycleState).toBe('Terminating:Wait');
    await editDrain(told, ({ startedAt }) => ({ startedAt: startedAt - 0.2 * HOUR_MS }));
    await told.run(2.5);
    expect([told.cluster.instances.get(B).lifecycleState, told.job.lastStatus]).toEqual([
      'Terminating:Retained',
      'RUNNING',
    ]);
    expect((await told.notes()).drains).toEqual([]);
  });

  it("is possible under an earlier release's hook once the poll has lengthened its heartbeat", async () => {
    const told = await withJob();
    shortenHook(told);
    told.cluster.terminateInstance(B);
    await told.run(1.1);
    expect([...told.group.hooks.values()]).toMatchObject([{ heartbeatSeconds: 1800 }]);
    expect((await told.notes()).drains).toMatchObject([{ heartbeatSeconds: 300 }]);
  });

  it('does not last for a hung instance, but outlasts an agent that comes back', async () => {
    const { cluster, run, drains, named } = await held();
    cluster.disconnectAgent(B);
    await run(6);
    cluster.reconnectAgent(B);
    await run(1);
    cluster.disconnectAgent(B);
    await run(9);
    expect(cluster.instances.has(B)).toBe(true);
    await run(2.5);
    expect(cluster.instances.has(B)).toBe(false);
    expect(drains()[0].error.cause).toContain(named);
  });

  it('counts ten minutes afresh for an agent that is back for the one check before its release', async () => {
    const told = await held();
    const { cluster, cloud, run } = told;
    const earlyRelease = { result: 'CONTINUE', ending: 'cutShort', reason: 'Its agent has been gone' };
    await editDrain(told, () => ({ earlyRelease, disconnectedSince: cloud.clock.now() - HOUR_MS }));
    while ((await told.notes()).drains[0].earlyRelease) await run(0.005);
    cluster.disconnectAgent(B);
    await run(9);
    expect(cluster.instances.has(B)).toBe(true);
  });

  it.each([
    ['a health check', ({ cluster }) => cluster.terminateInstance(B)],
    [
      'an instance refresh',
      ({ cluster }) => {
        cluster.startRefresh('main');
        cluster.terminateInstance(B);
      },
    ],
  ])("after %s does not keep its group's broken instance from being replaced", async (_, begin) => {
    const told = await withJob({ settings: { drainTimeoutMinutes: 5 } });
    told.cluster.disconnectAgent(A);
    begin(told);
    // The refresh has got as far as B, and waits for it.
    told.group.refresh?.left.delete(told.cluster.instances.get(A));
    await told.run(20);
    expect([A, B].map((id) => told.cluster.instances.has(id))).toEqual([false, true]);
  });

  it("does not hide its group's failed launch, even when it is one of hundreds", async () => {
    const told = await story({ settings: NO_HEADROOM, groups: oneZone([C]), services: [web(4)] });
    for (let count = 0; count < 300; count++) {
      const activity = told.group.record({
        Description: `Terminating EC2 instance: i-${count}`,
        StatusCode: 'MidTerminatingLifecycleAction',
      });
      activity.StartTime = new Date(told.cloud.clock.now() - HOUR_MS);
    }
    told.world.startIncident({ kind: 'launchesFail', cause: 'quota' });
    told.cluster.setDesired('web', 8);
    await told.run(3);
    expect((await told.history('launchFailed'))[0]?.reason).toMatch(/limit/i);
  });

  it.each([
    ['its job ends in time', 5, 'SUCCEEDED'],
    ['its job would not', undefined, 'FAILED'],
  ])('ends, touching nothing, when its group loses its tag and %s', async (_, jobMinutes, status) => {
    const { cluster, run, drains, notes, figures } = await held({ jobMinutes });
    await run(0.05);
    cluster.setGroupTag('main', 'Cluster', undefined);
    await run(21);
    expect([drains(), (await notes()).drains]).toMatchObject([[{ status }], []]);
    await figures();
  });
});

it.each([
  ['arrives', () => {}],
  ['is lost', dropEvents],
])('a new root volume waits for the job, and the instance then works again, when the event %s', async (_, deliver) => {
  const told = await withJob({ jobMinutes: 7 });
  deliver(told);
  told.cluster.replaceRootVolume(B);
  await told.run(6);
  expect(told.cluster.instances.get(B)).toMatchObject({
    status: 'DRAINING',
    lifecycleState: 'ReplacingRootVolume:Wait',
  });
  await told.run(3);
  expect(told.cluster.instances.get(B)).toMatchObject({ status: 'ACTIVE', lifecycleState: 'InService' });
  expect(await told.figures()).toMatchObject({ tasksKilled: 0 });
});

it('a function that is held up does not leave an instance with a new root volume DRAINING', async () => {
  const { cluster, platform, run } = await story(noneSpare());
  let isHeldUp = false;
  platform.faults.call = ({ caller, action }) => {
    if (isHeldUp || caller !== 'lifecycle' || action !== 'StartExecution') return undefined;
    isHeldUp = true;
    return { pauseMs: 100_000 };
  };
  const { members } = cluster.addGroup({ name: 'empty', instanceTypes: ['m5.large'], min: 1, desired: 1 });
  await run(4);
  const [empty] = members;
  cluster.replaceRootVolume(empty.id);
  await run(5);
  expect([isHeldUp, empty.status, empty.lifecycleState]).toEqual([true, 'ACTIVE', 'InService']);
});

it('a function that dies as it completes the hook does not leave an instance with a new root volume DRAINING', async () => {
  const { cluster, platform, run } = await story(noneSpare());
  const { members } = cluster.addGroup({ name: 'empty', instanceTypes: ['m5.large'], min: 1, desired: 1 });
  await run(4);
  platform.faults.call = ({ action }) => (action === 'CompleteLifecycleAction' ? { pauseMs: 200_000 } : undefined);
  const [empty] = members;
  cluster.replaceRootVolume(empty.id);
  await run(12);
  expect([empty.status, empty.lifecycleState]).toEqual(['ACTIVE', 'InService']);
});

describe('deleting the stack', () => {
  const killed = ({ cluster }: Story) => cluster.meter.figures().tasksKilled;

  it('waits for a held job for longer than a function or a heartbeat lasts', async () => {
    const told = await held({ jobMinutes: 50 });
    await told.platform.destroy();
    expect([told.job.ending.code, killed(told), told.group.hooks.size]).toEqual(['EssentialContainerExited', 0, 0]);
  });

  it('also drains an instance that the group terminates meanwhile', async () => {
    const told = await held({ jobMinutes: 4 });
    told.cloud.clock.after(180_000, () => told.cluster.terminateInstance(A));
    await told.platform.destroy();
    await told.run(0.5);
    expect([told.cluster.instances.has(A), killed(told)]).toEqual([false, 0]);
  });

  it('names the job that it cuts short, within the hour, and succeeds when tried again', async () => {
    const told = await held();
    await expect(told.platform.destroy()).rejects.toThrow(
      `${B}: CloudFormation allows no longer wait, and it still had ${told.named}`,
    );
    expect(told.group.hooks.size).toBe(0);
    await told.platform.destroy();
  });

  it('leaves a job that outlasts it to a group that retains its instance', async () => {
    const told = await held({ group: { retainsAbandoned: true } });
    await told.platform.destroy();
    await told.run(1);
    expect(told.job.lastStatus).toBe('RUNNING');
  });
});
