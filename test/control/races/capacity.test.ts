import { describe, expect, it } from 'vitest';
import { attachLaunched, launchDirectly } from '../../../lambdas/control/act/direct';
import { confirmResizes, recordRaise, resize } from '../../../lambdas/control/act/resize';
import { drain, NOW, times } from '../../support/clusters';
import { FROZEN_SECONDS, LEASE_LOST, stub } from './stub';

const main = (group = {}, more = {}) => ({
  groups: [{ desired: 4, ...group }, { name: 'other' }],
  instances: times(3, {}),
  ...more,
});

/** The group wants four instances and has three. */
async function resizing(change, { sketch = main(), ...options } = {}) {
  const account = await stub(sketch, options);
  return { ...account, run: await account.decided({ resizes: [{ group: account.seen.groups[0], ...change }] }) };
}

describe('a group that is read again before its size is set', () => {
  const takenOver = { tags: { Cluster: 'prod', 'ecs-headroom:takeover': 'true' } };
  const suspended = { ...takenOver, suspendedProcesses: ['AlarmNotification'] };
  it.each([
    ['is as it was', 6, {}, true],
    ['has been resized', 6, main({ desired: 9 }), false],
    ['has a new minimum', 6, main({ min: 1 }), false],
    ['has a new maximum', 6, main({ max: 5 }), false],
    ['has lost its tag', 6, main({ tags: {} }), false],
    ['has been deleted', 6, { groups: [] }, false],
    ['still lacks the launch that we cancel', 3, {}, true],
    ['has got that instance after all', 3, { instances: times(4, {}) }, false],
    [
      'has only one more that is ending',
      3,
      { instances: [{}, {}, {}, { member: { lifecycleState: 'Terminating' } }] },
      true,
    ],
    ['has more than it wants, and keeps its size', 4, { instances: times(5, {}) }, true],
  ])('%s', async (_what, desired, changed, isConfirmed) => {
    const { run, becomes } = await resizing({ desired });
    becomes(changed);
    expect(await confirmResizes(run)).toBe(isConfirmed ? NOW : undefined);
  });

  it("is left to ECS's policy once that can act again", async () => {
    const { run, becomes } = await resizing({ desired: 6 }, { sketch: main(suspended) });
    expect(await confirmResizes(run)).toBe(NOW);
    becomes(main(takenOver));
    expect(await confirmResizes(run)).toBeUndefined();
  });

  it('gets no mix once its template has changed', async () => {
    const { run, becomes } = await resizing({ desired: 4, mix: { onDemandPercent: 0, reason: 'Spot is cheaper' } });
    expect(await confirmResizes(run)).toBe(NOW);
    becomes(main({ template: { id: 'lt-1', version: '9' } }));
    expect(await confirmResizes(run)).toBeUndefined();
  });

  it('is not raised once it has replaced an instance that was held', async () => {
    const instances = [{}, {}, {}, { member: { lifecycleState: 'Terminating:Wait' } }];
    const { run, becomes } = await resizing({ desired: 5 }, { sketch: main({}, { instances }) });
    expect(await confirmResizes(run)).toBe(NOW);
    becomes({ instances: times(4, {}) });
    expect(await confirmResizes(run)).toBeUndefined();
  });

  it('is not held up by an instance that only drains', async () => {
    const { run } = await resizing({ desired: 6 }, { drains: [drain('i-1')] });
    expect(await confirmResizes(run)).toBe(NOW);
  });

  it('holds up the other groups if it has changed', async () => {
    const account = await stub({ groups: [{}, { name: 'other' }] });
    const run = await account.decided({ resizes: account.seen.groups.map((group) => ({ group, desired: 2 })) });
    account.becomes({ groups: [{}, { name: 'other', desired: 5 }] });
    expect(await confirmResizes(run)).toBeUndefined();
  });

  it('is read until it shows our last termination, and is not written on a decision that missed that', async () => {
    const drains = [drain('i-1', { phase: 'terminating', terminatedAt: NOW })];
    const ending = { instances: [{ member: { lifecycleState: 'Terminating' } }, {}, {}] };
    const lagging = await resizing({ desired: 6 }, { sketch: main({}, ending), drains });
    lagging.run.plan.resizes.push({ group: lagging.seen.groups[1], desired: 1 });
    lagging.becomes({ instances: times(3, {}) });
    lagging.after('group', () => lagging.becomes({}));
    expect(await confirmResizes(lagging.run)).toBe(NOW + 2000);

    const missed = await resizing({ desired: 6 }, { drains });
    missed.becomes(ending);
    expect(await confirmResizes(missed.run)).toBeUndefined();
  });

  it.each(['launched', 'joined'])(
    'is not written on a read that lacks an instance just attached (%s)',
    async (list) => {
      const attached = (id, attachedAt) => {
        const direct = { [list]: [{ id, at: attachedAt, attachedAt }] };
        return resizing({ desired: 3 }, { memory: { groups: [{ name: 'main', direct }] } });
      };
      expect(await confirmResizes((await attached('i-4', NOW)).run)).toBeUndefined();
      expect(await confirmResizes((await attached('i-3', NOW)).run)).toBe(NOW);
      expect(await confirmResizes((await attached('i-4', NOW - 20_000)).run)).toBe(NOW);
    },
  );
});

describe('setting the size', () => {
  const mix = { onDemandPercent: 0, reason: 'Spot is cheaper' };
  it.each([
    [{ desired: 6 }, ['main to 6'], []],
    [{ desired: 4 }, [], []],
    [{ desired: 6, mix }, ['main to 6 at 0%'], ['purchaseOption main']],
    [{ desired: 4, mix }, ['main to as is at 0%'], ['purchaseOption main']],
  ])('writes only what changes: %j', async (change, written, recorded) => {
    const { run, writes, history } = await resizing(change);
    expect([await resize(run, NOW), writes, await history()]).toEqual([true, written, recorded]);
  });

  it('does not happen on a read that is over three seconds old, or without the lease', async () => {
    const { run, writes, pass } = await resizing({ desired: 6 });
    pass(3.1);
    expect(await resize(run, NOW)).toBe(false);
    pass(FROZEN_SECONDS);
    await expect(resize(run, run.tools.clock.now())).rejects.toThrow(LEASE_LOST);
    expect(writes).toEqual([]);
  });

  it('puts a raise in the history at once', async () => {
    const memory = { groups: [{ name: 'main', resize: { at: NOW, from: 4, to: 6, reason: 'Tasks wait' } }] };
    const { run, history } = await resizing({ desired: 6 }, { memory });
    await resize(run, NOW);
    expect(await history()).toEqual(['launch main']);
  });

  it('reports the group that refuses, and still sets the other', async () => {
    const setDesired = (name) => (name === 'main' ? Promise.reject(new Error('No')) : undefined);
    const { seen, decided, writes } = await stub({ groups: [{}, { name: 'other' }] }, { replies: { setDesired } });
    const run = await decided({ resizes: seen.groups.map((group) => ({ group, desired: 2 })) });
    expect(await resize(run, NOW)).toBe(false);
    expect(run.notices).toMatchObject([{ action: 'launchFailed', subject: 'main' }]);
    expect(writes).toContain('other to 2');
  });

  it.each([
    ['once the group shows it', {}, 6, [2]],
    ['not before', {}, 5, []],
    ['not twice', { recorded: true }, 6, []],
    ["not when the size is likely to be somebody else's", { at: NOW - 300_000 }, 6, []],
  ])('goes into the history %s', async (_when, changes, desired, counts) => {
    const raise = { at: NOW - 299_000, from: 4, to: 6, reason: 'Tasks wait', recorded: false, ...changes };
    const { decided, store } = await stub(main(), { memory: { groups: [{ name: 'main', resize: raise }] } });
    const run = await decided({});
    await recordRaise(run, run.lease, { name: 'main', desired });
    expect((await store.history('prod', 0, 10)).map(({ count }) => count)).toEqual(counts);
    expect(run.lease.memory.groups[0].resize.recorded).toBe(raise.recorded || counts.length > 0);
  });
});

describe('a direct launch of two instances', () => {
  const call = { token: 't', count: 2, purchase: 'on-demand', zone: 'us-east-1a', offers: [{ type: 'm5.xlarge' }] };
  const memory = {
    groups: [{ name: 'idle' }, { name: 'main', direct: { calls: [{ at: NOW, reason: 'Why', call }] } }],
  };
  const gives = (...ids) => ({ instances: ids.map((id) => ({ id, type: 'm5.xlarge' })), errors: [] });

  it.each([
    ['is filled', () => gives('i-8', 'i-9'), { filled: true, recorded: [2], failed: 0, toRepeat: 0 }],
    ['gets one', () => gives('i-8'), { filled: false, recorded: [1], failed: 1, toRepeat: 0 }],
    ['gets none', () => gives(), { filled: false, recorded: [], failed: 1, toRepeat: 0 }],
    ['has no reply', () => Promise.reject(new Error('Lost')), { filled: false, recorded: [], failed: 0, toRepeat: 1 }],
  ])('%s', async (_what, launch, outcome) => {
    const { decided, store } = await stub(main(), { memory, replies: { launch } });
    const run = await decided({});
    const filled = await launchDirectly(run);
    const history = await store.history('prod', 0, 10);
    const toRepeat = (await store.leases.peek('prod')).memory.groups[1].direct.calls?.length ?? 0;
    const recorded = history.filter(({ reason }) => reason === 'Why').map(({ count }) => count);
    expect({ filled, recorded, failed: run.notices.length, toRepeat }).toEqual(outcome);
    expect(history).toHaveLength(recorded.length);
  });

  it('is not sent without the lease', async () => {
    const { decided, pass, writes } = await stub(main(), { memory });
    const run = await decided({});
    pass(FROZEN_SECONDS);
    expect([await launchDirectly(run), writes]).toEqual([false, []]);
  });
});

describe('attaching', () => {
  const plan = { attachments: [{ group: 'main', instanceIds: ['i-3', 'i-8', 'i-9'] }] };
  it.each([
    ['leaves out an instance that has joined', main(), ['attach i-8,i-9']],
    ['stops at the maximum', main({ max: 5 }), ['attach i-8']],
    ['adds nothing to a group above it', main({ max: 3 }), []],
    ['adds nothing to a group that is gone', { groups: [] }, []],
  ])('%s', async (_what, sketch, written) => {
    const { decided, writes } = await stub(sketch);
    await attachLaunched(await decided(plan));
    expect(writes).toEqual(written);
  });

  it('needs the lease', async () => {
    const { decided, after, pass, writes } = await stub(main());
    after('group', () => pass(FROZEN_SECONDS));
    await expect(attachLaunched(await decided(plan))).rejects.toThrow(LEASE_LOST);
    expect(writes).toEqual([]);
  });
});
