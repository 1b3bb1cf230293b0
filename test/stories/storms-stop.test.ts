import { describe, expect, it } from 'vitest';
import { web } from '../support/simulation';
import { bad, story } from './storms-cast';

const STOP = { stormAction: 'stop', stormThreshold: 4 };

/** Application Auto Scaling keeps it at four tasks. */
const scaled = (settings = {}) =>
  story({ services: [bad(4, { scaler: { min: 4, max: 10 } })], settings: { ...STOP, ...settings } });

describe('stormAction=stop', () => {
  it('stops the service, keeps its scaler off, and restores both on release', async () => {
    const { run, service, release, history, result } = await scaled();
    await run(8);
    expect(service()).toMatchObject({ desired: 0, scalerSuspended: true });
    await release();
    await run(1);
    expect(service()).toMatchObject({ desired: 4, scalerSuspended: false });
    expect(await history('quarantine', 'release')).toMatchObject([
      { action: 'quarantine' },
      { action: 'quarantine', reason: expect.stringContaining('set from 4 to 0') },
      { action: 'release', reason: expect.stringContaining('An operator released it') },
    ]);
    await result();
  });

  it.each([
    ['on release', true],
    ['by itself', false],
  ])('keeps a count that the owner has set since, and resumes scaling %s', async (_, asked) => {
    const { cluster, run, service, release } = await scaled();
    await run(6);
    expect(service()?.desired).toBe(0);
    Object.assign(service()?.taskSpec ?? {}, { fails: undefined });
    cluster.setDesired('bad', 7);
    if (asked) await release();
    await run(asked ? 1 : 6);
    expect(service()).toMatchObject({ desired: 7, scalerSuspended: false });
  });

  it('records both the quarantine and the stop when one decision makes them', async () => {
    const { run, history } = await story({ services: [bad(2)], settings: { stormAction: 'stop' } });
    await run(6);
    const [held, stopped] = await history('quarantine');
    expect(stopped?.reason).toContain('set from 2 to 0');
    expect(stopped?.minute).toBeCloseTo(held?.minute);
  });

  it('restores the service when a new task definition is deployed', async () => {
    const { cluster, run, service } = await scaled();
    await run(6);
    expect(service()?.desired).toBe(0);
    cluster.deploy('bad');
    await run(4);
    expect(service()).toMatchObject({ running: 4, scalerSuspended: false });
  });

  it('only holds a bad revision that crash-loops beside a healthy old one', async () => {
    const changes = [{ atMinute: 1, deploy: { fails: 'crash' } }];
    const { run, result, service } = await story({ services: [web(2, { changes })], settings: STOP });
    await run(7);
    expect((await result()).quarantined).toEqual(['web']);
    expect(service('web')?.desired).toBe(2);
    expect([...(service('web')?.tasks ?? [])].filter(({ spec }) => !spec.fails)).toHaveLength(2);
  });

  it.each([
    ['a dry run', { dryRun: true }],
    ['hold', { stormAction: 'hold' }],
  ])('is not what %s does', async (_, settings) => {
    const { run, service, history, world, result } = await scaled(settings);
    const writes: unknown[] = [];
    world.onWrite((write) => writes.push(write));
    await run(6);
    expect(writes).toEqual([]);
    expect(service()?.desired).toBe(4);
    const [entry] = await history('quarantine');
    expect(entry?.dryRun ?? false).toBe('dryRun' in settings);
    await result();
  });

  it('goes on scaling when the service cannot be updated', async () => {
    const { cluster, platform, run, service } = await story({ services: [web(6), bad(4)], settings: STOP });
    platform.faults.call = ({ action }) => (action === 'UpdateService' ? 'serverError' : undefined);
    await run(6);
    cluster.setDesired('web', 16);
    await run(4);
    expect(service('web')?.running).toBe(16);
    platform.faults.call = undefined;
    await run(1);
    expect(service()?.desired).toBe(0);
  });
});

describe('a function that dies', () => {
  const steps = ['DescribeScalableTargets', 'RegisterScalableTarget', 'UpdateService'].flatMap((action) =>
    ['killBefore', 'killAfter'].map((fault) => [fault, action]),
  );

  it.each(steps)('loses neither the count nor the scaler: %s %s, in stopping and in restoring', async (fault, step) => {
    const { platform, run, service, release } = await scaled();
    let deaths = 0;
    const dieUntil = (most: number) => {
      platform.faults.call = ({ action }) => (action === step && deaths < most && ++deaths ? fault : undefined);
    };
    dieUntil(1);
    await run(7);
    expect(service()).toMatchObject({ desired: 0, scalerSuspended: true });

    dieUntil(2);
    Object.assign(service()?.taskSpec ?? {}, { fails: undefined });
    await release();
    await run(3);
    expect(service()).toMatchObject({ desired: 4, scalerSuspended: false });
    expect(deaths).toBe(2);
  });
});
