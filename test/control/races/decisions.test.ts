import { describe, expect, it } from 'vitest';
import { startDrains, takeBack, terminateReady } from '../../../lambdas/control/act/drains';
import { drain, NOW, service, web } from '../../support/clusters';
import { FROZEN_SECONDS, LEASE_LOST, stub } from './stub';

const services = [web(2), service('shipper', 1, { daemon: true, cpu: 128 })];
const withFirst = (first, group = {}) => ({
  groups: [{ zones: ['us-east-1a'], ...group }],
  instances: [first, { runs: { web: 1 } }],
  services,
});
const busy = { runs: { web: 1 } };

describe('a drain that a decision has planned', () => {
  const removal = { instanceId: 'i-1', group: 'main', cause: 'scaleIn', reason: 'It is spare', busy: true };
  async function planned(changes = {}, options = {}) {
    const account = await stub(withFirst(busy), options);
    return { ...account, run: await account.decided({ drains: [{ ...removal, ...changes }] }) };
  }

  it.each([
    ['starts when nothing has changed', busy, true],
    ['starts when a daemon has arrived', { runs: { web: 1, shipper: 1 } }, true],
    ['starts when the new task is already stopping', { runs: { web: 2 }, eachTask: { stopping: true } }, true],
    ['does not when a task has arrived', { runs: { web: 2 } }, false],
    ['does not when somebody else drains it', { ...busy, status: 'DRAINING' }, false],
    ['does not when it has been deregistered', { unregistered: true }, false],
  ])('%s', async (_what, first, starts) => {
    const { run, becomes, writes, history, drainOf } = await planned();
    becomes(withFirst(first));
    await startDrains(run);
    expect([writes, await history()]).toEqual(starts ? [['DRAINING i-1'], ['drain i-1']] : [[], []]);
    expect((await drainOf('i-1'))?.phase).toBe(starts ? 'draining' : undefined);
  });

  it('does not start when a task that the plan saw queued has landed there', async () => {
    const { run, seen, writes } = await planned();
    const tasks = seen.tasks.map((task) => ({ ...task, instanceArn: undefined }));
    await startDrains({ ...run, cluster: { ...seen, tasks } });
    expect(writes).toEqual([]);
  });

  it('is put off for ten minutes when a task has become protected', async () => {
    const { run, becomes, writes, store } = await planned();
    becomes(withFirst({ ...busy, eachTask: { protected: true } }));
    await startDrains(run);
    expect(writes).toEqual([]);
    expect(await store.notes('prod')).toMatchObject({ drains: [], drainBackoffs: [{ until: NOW + 600_000 }] });
  });

  it('does not start on a proof from over 90 seconds ago', async () => {
    const { run, writes, drainOf } = await planned();
    await startDrains({ ...run, readAt: NOW - 91_000 });
    expect([writes, await drainOf('i-1')]).toEqual([[], undefined]);
  });

  it('is taken back when the proof gets that old while it starts', async () => {
    const { run, writes, drainOf, after, pass } = await planned();
    after('startDrain', () => pass(5));
    await startDrains({ ...run, readAt: NOW - 88_000 });
    expect([writes, (await drainOf('i-1')).phase]).toEqual([[], 'undoing']);
  });

  it.each([
    ['inspect', undefined],
    ['isAnyProtected', 'draining'],
  ])('goes no further when the lease runs out during %s', async (call, phase) => {
    const { run, writes, drainOf, after, pass } = await planned();
    after(call, () => pass(FROZEN_SECONDS));
    await expect(startDrains(run)).rejects.toThrow(LEASE_LOST);
    expect([writes, (await drainOf('i-1'))?.phase]).toEqual([[], phase]);
  });

  it('needs no registration if the plan saw none', async () => {
    const { decided, writes, history } = await stub(withFirst({ unregistered: true }));
    await startDrains(await decided({ drains: [{ ...removal, cause: 'replace', busy: false }] }));
    expect([writes, await history()]).toEqual([[], ['drain i-1']]);
  });

  it('watches its tasks from the start, and is checked a second after the last if it is empty', async () => {
    const { decided, started } = await stub({ instances: [busy, {}, {}], services });
    const empty = ['i-2', 'i-3'].map((instanceId) => ({ ...removal, instanceId, busy: false }));
    await startDrains(await decided({ drains: [removal, ...empty] }));
    expect(started.toSorted((a, b) => a.waitSeconds - b.waitSeconds)).toMatchObject([
      { instanceId: 'i-1', watch: { taskArns: ['task/i-1/web/0'], until: NOW + 45_000 } },
      { instanceId: 'i-2', waitSeconds: 11, figures: { group: 'main', cause: 'scaleIn' } },
      { instanceId: 'i-3', waitSeconds: 12 },
    ]);
  });

  it('leaves alone an instance that a hook has got to first', async () => {
    const { run, writes, started } = await planned({}, { drains: [drain('i-1', { cause: 'hook' })] });
    await startDrains(run);
    expect([writes, started]).toEqual([[], []]);
  });

  it('notes what its services ran, unless its tasks were out of reach', async () => {
    const notedWith = async (changes) => {
      const { run, drainOf } = await planned(changes);
      await startDrains(run);
      return (await drainOf('i-1')).runningBefore;
    };
    expect(await notedWith({})).toEqual([{ service: 'web', tasks: 2 }]);
    expect(await notedWith({ unreachable: true })).toBeUndefined();
  });
});

it.each([
  ['a drain of ours', {}, ['ACTIVE i-2']],
  ['no drain whose termination has begun', { phase: 'terminating' }, []],
  ['no drain that a hook has taken over', { cause: 'hook' }, []],
])('waiting tasks take back %s', async (_what, record, written) => {
  const { decided, writes } = await stub(withFirst(busy), { drains: [drain('i-2', record)] });
  await takeBack(await decided({ takeBacks: [{ instanceId: 'i-2', reason: 'Tasks wait' }] }));
  expect(writes).toEqual(written);
});

describe('an instance that a decision has found empty', () => {
  const memory = { groups: [{ name: 'main', sized: true }] };
  async function found({ first = {}, group, record, stored, ...options } = {}) {
    const own = drain('i-1', { startedAt: NOW - 120_000, emptySince: NOW - 1000, ...record });
    const sketch = withFirst({ status: 'DRAINING', ...first }, group);
    const account = await stub(sketch, { memory, drains: [{ ...own, ...stored }], ...options });
    return { ...account, run: await account.decided({ terminations: [own] }) };
  }
  const takeover = { memory: { groups: [{ name: 'main', sized: true, takeover: { since: 0 } }] } };
  const tags = { Cluster: 'prod', 'ecs-headroom:takeover': 'true' };
  const daemon = { first: { runs: { shipper: 1 } } };
  const stray = { record: { cause: 'stray', busy: false } };

  it.each([
    ['is terminated', {}, ['remove i-1']],
    ['is not with a task', { first: busy }, []],
    ['is not when it is ACTIVE again', { first: { status: 'ACTIVE' } }, []],
    ['is not while its daemon stops', daemon, []],
    ['is then after a Spot notice', { ...daemon, record: { cause: 'spotInterruption' } }, ['remove i-1']],
    ['is not where we do not set the size', { memory: {} }, []],
    ['is not once its group has lost its tag', { group: { tags: {} } }, []],
    ['is not once all scaling is paused', { switches: { paused: 'all' } }, []],
    ['is not once the stack has left', { switches: { left: true } }, []],
    ['is under takeover', { ...takeover, group: { tags, suspendedProcesses: ['AlarmNotification'] } }, ['remove i-1']],
    ["is not once ECS's policy can act again", { ...takeover, group: { tags } }, []],
    ['is not once it has been taken back', { stored: { phase: 'undoing' } }, []],
    ['is not once a hook has taken it over', { stored: { cause: 'hook' } }, []],
    ['is not once another drain of it has begun', { stored: { startedAt: NOW } }, []],
    ['is not a second time before the first could show', { stored: { terminatedAt: NOW - 44_000 } }, []],
    ['is again if the first never showed', { stored: { terminatedAt: NOW - 45_000 } }, ['remove i-1']],
    ['is ended in EC2 if it is a stray', { ...stray, first: { group: 'none' } }, ['end i-1']],
    ['is not if that stray has joined a group', stray, []],
  ])('%s', async (_what, story, written) => {
    const { run, writes } = await found(story);
    await terminateReady(run);
    expect(writes).toEqual(written);
  });

  it('is not terminated on a look from over 15 seconds ago', async () => {
    const { run, writes, after, pass } = await found();
    after('inspect', () => {
      pass(16);
      return run.lease.save();
    });
    await terminateReady(run);
    expect(writes).toEqual([]);
  });

  it('is not terminated without the lease', async () => {
    const { run, writes, after, pass } = await found();
    after('putDrain', () => pass(FROZEN_SECONDS));
    await expect(terminateReady(run)).rejects.toThrow(LEASE_LOST);
    expect(writes).toEqual([]);
  });
});
