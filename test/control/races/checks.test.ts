import { describe, expect, it } from 'vitest';
import { checkDrain } from '../../../lambdas/control/drain/check';
import { onLifecycleEvent } from '../../../lambdas/control/drain/forced';
import { updateDrain } from '../../../lambdas/control/drain/records';
import { drain, NOW, times, web } from '../../support/clusters';
import { stub } from './stub';

const STARTED = NOW - 120_000;
const memory = { groups: [{ name: 'main', sized: true }] };
const busy = { runs: { web: 1 } };
const held = { member: { lifecycleState: 'Terminating:Wait' } };
const sketchOf = (first) => ({
  groups: [{ zones: ['us-east-1a'] }, { name: 'other' }],
  instances: [{ status: 'DRAINING', ...first }, { runs: { web: 2 } }],
  services: [web(2)],
});

/** i-1 has been draining for two minutes. */
async function draining({ first, record, others = [], ...options } = {}) {
  const drains = [drain('i-1', { startedAt: STARTED, checkedAt: STARTED, ...record }), ...others];
  const account = await stub(sketchOf(first), { memory, drains, ...options });
  const { tools } = account;
  return {
    ...account,
    check: (state = {}) => checkDrain(tools, { cluster: 'prod', instanceId: 'i-1', execution: 'drain-i-1', ...state }),
    /** Another function changes the record while the check reads. */
    meanwhile: (changes) => account.after('inspect', () => updateDrain(tools, 'prod', 'i-1', () => changes)),
  };
}

describe('a check of a drain', () => {
  const watch = { taskArns: ['task/i-1/web/0'], until: NOW + 60_000 };

  it.each([
    ['that another execution has taken over', { record: { execution: 'newer' } }],
    ['in a dry run', { changes: { dryRun: true } }],
    ['in a cluster that the stack has dropped', { changes: { clusters: ['other'] } }],
  ])('%s does nothing', async (_what, story) => {
    const { check, writes } = await draining(story);
    expect([(await check()).verdict, writes]).toEqual(['superseded', []]);
  });

  it('terminates an empty instance, and ends only once its group must show that', async () => {
    const { check, writes, becomes, pass, history, drainOf } = await draining();
    expect(await check()).toMatchObject({ verdict: 'wait', reason: 'It is terminating', waitSeconds: 20 });
    expect((await drainOf('i-1')).emptySince).toBe(NOW);
    expect((await check()).reason).toBe('It is being terminated, or taken back');
    becomes(sketchOf({ group: 'none' }));
    pass(19);
    expect((await check()).verdict).toBe('wait');
    pass(1);
    expect((await check()).verdict).toBe('terminated');
    expect([writes, await history(), await drainOf('i-1')]).toEqual([['remove i-1'], ['terminate i-1'], undefined]);
  });

  it('goes by the record of its own instance', async () => {
    const { check } = await draining({ others: [drain('i-0')] });
    expect((await check()).reason).toBe('It is terminating');
  });

  it('raises no alarm for a drain that a decision takes back meanwhile', async () => {
    const { check, meanwhile, metrics, store } = await draining({ first: { status: 'ACTIVE' } });
    meanwhile({ phase: 'undoing', undo: { ending: 'takenBack', reason: 'Tasks wait' } });
    expect(await check()).toMatchObject({ verdict: 'takenBack', reason: 'Tasks wait' });
    expect([metrics, (await store.notes('prod')).drainBackoffs]).toEqual([[], []]);
  });

  it('learns from the table that a replacement has failed to start', async () => {
    const { check, store, becomes } = await draining({ record: { runningBefore: [{ service: 'web', tasks: 3 }] } });
    becomes({ services: [web(3, { minimumHealthyPercent: 50 })] });
    await store.putFailure('prod', { id: '1', service: 'web', kind: 'failedToStart', at: NOW });
    expect((await check()).reason).toBe('A replacement task of web failed to start');
  });

  it.each([
    ['keeps our hook alive', { cause: 'hook' }, {}, 1],
    ['does not once the group has lost its tag', { cause: 'hook' }, { groups: [{ tags: {} }] }, 0],
    ['does not once the group is gone', { cause: 'hook' }, { groups: [] }, 0],
    ['does not before it knows of the hook', {}, {}, 0],
  ])('%s', async (_what, record, changed, count) => {
    let heartbeats = 0;
    const { check, becomes } = await draining({
      first: { ...busy, ...held },
      record,
      replies: { heartbeat: () => ++heartbeats },
    });
    becomes(changed);
    await check();
    expect(heartbeats).toBe(count);
  });

  it('has no right to release an instance that we terminated, once its group has lost its tag', async () => {
    const { check, becomes, writes } = await draining({ first: held, record: { phase: 'terminating' } });
    becomes({ groups: [{ tags: {} }] });
    expect([(await check()).verdict, writes]).toEqual(['terminated', []]);
  });

  it('takes over from a hook whose event was lost, drains again, and lets go once the tasks have stopped', async () => {
    const { check, becomes, pass, writes, drainOf } = await draining({ first: { ...busy, ...held, status: 'ACTIVE' } });
    await check();
    expect(await drainOf('i-1')).toMatchObject({ cause: 'hook', heartbeatSeconds: 1800 });
    await check();
    becomes(sketchOf(held));
    pass(10);
    expect([(await check()).verdict, writes]).toEqual(['released', ['DRAINING i-1', 'release i-1']]);
  });

  it('stores why it cuts a hold short before it does', async () => {
    const story = { first: { ...busy, ...held }, record: { cause: 'hook' }, changes: { terminationHoldHours: 0 } };
    const { check, writes } = await draining(story);
    expect([(await check()).verdict, writes.length]).toEqual(['wait', 0]);
    expect([(await check()).verdict, writes]).toEqual(['cutShort', ['release i-1']]);
  });

  it('notes that an instance is held for a new root volume', async () => {
    const first = { ...busy, member: { lifecycleState: 'ReplacingRootVolume:Wait' } };
    const { check, drainOf } = await draining({ first, record: { cause: 'hook' } });
    await check();
    expect((await drainOf('i-1')).replacesRootVolume).toBe(true);
  });

  it('gives it back at the first check that finds its hook over', async () => {
    const first = { agentConnected: false, member: { lifecycleState: 'ReplacingRootVolume:Proceed' } };
    const { check, writes } = await draining({ first, record: { cause: 'hook' }, replies: { heartbeat: () => false } });
    await check();
    expect(writes).toEqual(['ACTIVE i-1']);
  });

  it('gives an instance back at once when its group has reached its minimum', async () => {
    const { check, becomes, writes, history } = await draining();
    becomes({ groups: [{ min: 2 }] });
    expect([(await check()).verdict, writes, await history()]).toEqual(['takenBack', ['ACTIVE i-1'], ['takeBack i-1']]);
  });

  it('says so when the group refuses to go below its minimum', async () => {
    const { check } = await draining({ replies: { terminate: () => 'atMinimum' } });
    expect((await check()).reason).toBe('Its group has reached its minimum');
  });

  it('leaves the termination to a decision that is under way, and wakes it', async () => {
    const { check, decided, writes, drainOf } = await draining();
    const { lease } = await decided({});
    expect((await check()).reason).toBe('It is drained, and a decision is under way');
    expect([writes, (await drainOf('i-1')).emptySince, await lease.releaseUnlessWoken()]).toEqual([[], NOW, false]);
  });

  it('does not terminate an instance that has moved to another group', async () => {
    const { check, writes } = await draining({ first: { group: 'other' } });
    expect([(await check()).reason, writes]).toEqual(['It left its group', ['ACTIVE i-1']]);
  });

  it('gives an instance back, and keeps the next drain off it for an hour', async () => {
    const { check, writes, store, metrics, history } = await draining({ first: { runs: { job: 1 } } });
    expect((await check()).verdict).toBe('undone');
    expect([writes, metrics, await history()]).toEqual([['ACTIVE i-1'], ['DrainsUndone'], ['undo i-1']]);
    expect(await store.notes('prod')).toMatchObject({ drains: [], drainBackoffs: [{ until: NOW + 3_600_000 }] });
  });

  it('keeps its record while ECS will not give the instance back', async () => {
    const replies = { setStatus: () => new Map([['instance/i-1', 'No']]) };
    const { check, drainOf } = await draining({ switches: { paused: 'all' }, replies });
    await expect(check()).rejects.toThrow('ECS would not reactivate i-1: No');
    expect((await drainOf('i-1')).phase).toBe('undoing');
  });

  it.each([
    ['that a hook has just taken over', { cause: 'hook' }, 'wait', []],
    ['that may have been terminated', { phase: 'terminating', terminatedAt: NOW - 119_000 }, 'wait', []],
    ['unless that left no trace', { phase: 'terminating', terminatedAt: NOW - 120_000 }, 'takenBack', ['ACTIVE i-1']],
  ])('does not give back an instance %s', async (_what, changes, verdict, written) => {
    const { check, meanwhile, writes } = await draining({ switches: { paused: 'all' } });
    meanwhile(changes);
    expect([(await check()).verdict, writes]).toEqual([verdict, written]);
  });

  it('does not ask ECS to reactivate an instance that never joined', async () => {
    const { check, writes } = await draining({ first: { status: 'REGISTERING' }, switches: { paused: 'all' } });
    expect([(await check()).verdict, writes]).toEqual(['takenBack', []]);
  });

  it.each([
    [{}, NOW],
    [{ cause: 'hook' }, STARTED],
    [{ execution: 'newer' }, STARTED],
  ])('notes its progress only in a record that is still its own: %j', async (changes, checkedAt) => {
    const { check, meanwhile, drainOf } = await draining({ first: busy });
    meanwhile(changes);
    await check();
    expect((await drainOf('i-1')).checkedAt).toBe(checkedAt);
  });

  it('does not end a drain whose record has just changed', async () => {
    const { check, meanwhile, history } = await draining({ first: { group: 'none', agentConnected: false } });
    meanwhile({ reason: 'Another' });
    expect([(await check()).verdict, (await check()).verdict, await history()]).toEqual(['wait', 'gone', []]);
  });

  it('is a quick one until a watched task is protected', async () => {
    const { check, becomes } = await draining({ first: busy });
    expect(await check({ watch, verdict: 'wait' })).toMatchObject({ verdict: 'wait', waitSeconds: 10, watch });
    becomes(sketchOf({ ...busy, eachTask: { protected: true } }));
    expect((await check({ watch })).verdict).toBe('undone');
  });

  it('comes less often when many instances drain, unless it is due at once', async () => {
    const next = async (count, first) => {
      const others = times(count - 1).map((_, index) => drain(`i-other-${index}`));
      return (await draining({ first, others })).check();
    };
    const stopping = { ...busy, eachTask: { stopping: true } };
    expect(await next(40, stopping)).toMatchObject({
      waitSeconds: 40,
      figures: { secondsDraining: 120, tasksLeft: 1 },
    });
    expect([(await next(25, {})).waitSeconds, (await next(40, { ...busy, ...held })).waitSeconds]).toEqual([20, 1]);
  });

  it.each([
    ['for tasks that outlast the timeout', { first: { ...busy, ...held } }, ['LongHolds']],
    ['not when it lets go', { first: held }, []],
    ['not when our hook holds nothing', { first: held, replies: { heartbeat: () => false } }, []],
  ])('raises the alarm %s', async (_when, story, raised) => {
    const { check, metrics } = await draining({ ...story, record: { cause: 'hook', startedAt: NOW - 1_200_000 } });
    await check();
    expect(metrics).toEqual(raised);
  });
});

describe('the event of a termination', () => {
  const hook = { kind: 'terminating', hook: 'ours', group: 'main', instanceId: 'i-1' };
  const notice = { kind: 'spotInterruption', instanceId: 'i-1' };

  it.each([
    ['through our hook drains the instance', hook, {}, ['DRAINING i-1']],
    ['by Spot notice does too', notice, {}, ['DRAINING i-1']],
    ["through another's hook does not", { ...hook, hook: 'theirs' }, {}, []],
    ['that comes late does not', hook, { replies: { heartbeat: () => false } }, []],
    ['of a group that is not ours does not', { ...hook, group: 'none' }, {}, []],
    ['of an instance that is not ours does not', { ...notice, instanceId: 'i-9' }, {}, []],
    ['through our hook does not in a dry run', hook, { changes: { dryRun: true } }, []],
    ['through our hook does not once the stack has left', hook, { switches: { left: true } }, []],
    ['by Spot notice does not then either', notice, { switches: { left: true } }, []],
  ])('%s', async (_what, event, options, written) => {
    const { tools, writes, history, started } = await stub(sketchOf(busy), options);
    await onLifecycleEvent(tools, event);
    expect([writes, await history()]).toEqual([written, written.map(() => 'drain i-1')]);
    expect(started.map(({ waitSeconds }) => waitSeconds)).toEqual(written.map(() => 10));
  });

  it('holds an instance that never registered until its first check', async () => {
    const { tools, writes, history } = await stub(sketchOf({ unregistered: true }));
    await onLifecycleEvent(tools, hook);
    expect([writes, await history()]).toEqual([[], ['drain i-1']]);
  });

  it('by Spot notice tells the next decision', async () => {
    const { tools, store } = await stub(sketchOf(busy));
    await onLifecycleEvent(tools, notice);
    expect((await store.notes('prod')).requests).toMatchObject([{ kind: 'reclaimed', instanceId: 'i-1' }]);
  });

  it('fails, to be delivered again, when a drain ends just as it takes that over', async () => {
    const { tools, after, store, drainOf } = await draining();
    after('putDrain', async () => store.deleteDrain('prod', await drainOf('i-1')));
    await expect(onLifecycleEvent(tools, notice)).rejects.toThrow('ended while we were taking it over');
  });

  it.each([
    { seconds: 9, hasEnded: true, executions: 1 },
    { seconds: 11, hasEnded: false, executions: 1 },
    { seconds: 11, hasEnded: true, executions: 2 },
  ])('held up for $seconds s starts $executions executions, with its drain ended: $hasEnded', async (one) => {
    const { tools, after, pass, store, drainOf, started } = await stub(sketchOf(busy));
    after('inspect', async () => {
      pass(one.seconds);
      if (one.hasEnded) await store.deleteDrain('prod', await drainOf('i-1'));
    });
    await onLifecycleEvent(tools, hook);
    expect(started).toHaveLength(one.executions);
  });

  it('that was held up keeps a check that has already read the drain from ending it', async () => {
    const { tools, after, pass, store, drainOf } = await stub(sketchOf(busy));
    let asChecked;
    after('inspect', async () => {
      pass(11);
      asChecked = await drainOf('i-1');
    });
    await onLifecycleEvent(tools, hook);
    expect(await store.deleteDrain('prod', asChecked)).toBe(false);
  });

  it('by Spot notice is only recorded in a dry run', async () => {
    const { tools, writes, store } = await stub(sketchOf(busy), { changes: { dryRun: true } });
    await onLifecycleEvent(tools, notice);
    expect([writes, await store.history('prod', 0, 10)]).toMatchObject([[], [{ action: 'drain', dryRun: true }]]);
  });

  const terminating = { phase: 'terminating' };
  const undoing = { phase: 'undoing', undo: { ending: 'takenBack', reason: 'Why' }, emptySince: STARTED };
  const afresh = { phase: 'draining', startedAt: NOW };
  it.each([
    ['takes over a drain of ours', hook, {}, { cause: 'hook', ...afresh }],
    ['takes over one that is being taken back', notice, undoing, { cause: 'spotInterruption', ...afresh }],
    ['keeps the time of a Spot notice', hook, { cause: 'spotInterruption' }, { cause: 'hook', startedAt: STARTED }],
    ['does not take over a hook', notice, { cause: 'hook', toWarmPool: true }, { cause: 'hook', toWarmPool: true }],
    ['adds where the instance goes', { ...hook, toWarmPool: true }, { cause: 'hook' }, { toWarmPool: true }],
    ['does not take over a termination of ours', notice, terminating, { cause: 'scaleIn', ...terminating }],
    ['changes nothing when it is repeated', notice, { cause: 'spotInterruption' }, { reason: 'It is spare' }],
  ])('%s', async (_what, event, record, stored) => {
    const { tools, drainOf, writes } = await draining({ record });
    await onLifecycleEvent(tools, event);
    const { undo, emptySince, ...rest } = await drainOf('i-1');
    expect([rest, undo, emptySince, writes]).toMatchObject([stored, undefined, undefined, ['DRAINING i-1']]);
  });

  it.each([
    ['keeps the times of a drain under way', {}, STARTED],
    ['forgets the times of a drain that was taken back', undoing, undefined],
  ])('%s', async (_what, record, since) => {
    const { tools, drainOf } = await draining({
      record: { ...record, drainedSince: STARTED, disconnectedSince: STARTED },
    });
    await onLifecycleEvent(tools, hook);
    const { drainedSince, disconnectedSince } = await drainOf('i-1');
    expect([drainedSince, disconnectedSince]).toEqual([since, since]);
  });

  it('that we asked for lets an empty instance go at once, and holds one that has got a task', async () => {
    const outcomeWith = async (first) => {
      const { tools, drainOf, writes } = await draining({ first, record: terminating });
      await onLifecycleEvent(tools, { ...hook, toWarmPool: true });
      const { cause, toWarmPool } = await drainOf('i-1');
      return [...writes, cause, toWarmPool];
    };
    expect(await outcomeWith({})).toEqual(['release i-1', 'scaleIn', true]);
    expect(await outcomeWith(busy)).toEqual(['DRAINING i-1', 'hook', true]);
  });

  it('fails, to be delivered again, when the record changes at every try', async () => {
    const { tools } = await draining({ replies: { putDrain: () => false } });
    await expect(onLifecycleEvent(tools, notice)).rejects.toThrow('The drain of i-1 keeps changing');
  });
});
