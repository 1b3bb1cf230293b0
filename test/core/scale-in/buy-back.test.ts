import { describe, expect, it } from 'vitest';
import { decisionOn, drain, NOW, times, web } from '../../support/clusters';

const MINUTE = 60_000;
const groups = [{ zones: ['us-east-1a'] }];
const settings = { headroomTasks: 1 };
const full = { groups, instances: times(2, { runs: { web: 4 } }), services: [web(8)] };
const before = { at: NOW - 10 * MINUTE, tasks: 8, instances: 3 };
const backoff = { failures: 1, since: before.at, until: NOW + MINUTE, reason: 'It was bought back' };

describe('a launch for headroom', () => {
  const after = (memory, sketch = full, notes = {}) =>
    decisionOn(sketch, { settings, notes, memory: { scaledInAt: NOW - 5 * MINUTE, ...memory } }).memory.buyBack;
  const noted = { at: NOW, tasks: 8, instances: 3 };

  it('that returns to the size of the last one, after a scale-in, backs scale-in off for longer each time', () => {
    expect(after({ buyBack: before })).toMatchObject({ ...noted, backoff: { until: NOW + 60 * MINUTE } });
    const again = { ...before, instances: 9, backoff };
    expect(after({ buyBack: again })).toMatchObject({ ...noted, backoff: { until: NOW + 120 * MINUTE } });
  });

  it.each([
    ['is the first', {}],
    ['follows no scale-in', { buyBack: before, scaledInAt: NOW - 20 * MINUTE }],
    ['leaves the cluster smaller than the last did', { buyBack: { ...before, instances: 4 } }],
    ['follows a change in demand', { buyBack: { ...before, tasks: 7 } }],
    ['comes an hour after the scale-in', { buyBack: { ...before, at: 1, backoff }, scaledInAt: NOW - 60 * MINUTE }],
  ])('that %s is only noted', (_, memory) => expect(after(memory)).toEqual(noted));

  it('is not counted when an instance is being lost, or tasks wait', () => {
    const losing = { ...full, instances: [...full.instances, { status: 'DRAINING' }] };
    expect(after({ buyBack: before }, losing, { drains: [drain('i-3', { cause: 'hook' })] })).toBeUndefined();
    expect(after({ buyBack: { ...before, tasks: 9 } }, { ...full, services: [web(9)] })).toBeUndefined();
  });
});

describe('scale-in', () => {
  const roomy = { groups, instances: [...full.instances, {}, {}], services: [web(8)] };
  const held = { ...before, instances: 4, backoff };
  const starts = (buyBack) => !!decisionOn(roomy, { settings, memory: { buyBack } }).plan.waitLoops.down.pending;

  it('waits during the back-off, and says why', () => {
    expect(starts(held)).toBe(false);
    const { plan } = decisionOn(roomy, { settings, memory: { buyBack: held }, trigger: { poll: true, preview: true } });
    expect(plan.kept.get('i-4')).toBe('It was bought back. Scale-in waits until demand changes, or until 12:01:00 UTC');
  });

  it.each([
    ['demand changes', { tasks: 9 }],
    ['someone has added instances', { instances: 3 }],
    ['the back-off is over', { backoff: { ...backoff, until: NOW } }],
  ])('starts once %s', (_, change) => expect(starts({ ...held, ...change })).toBe(true));
});
