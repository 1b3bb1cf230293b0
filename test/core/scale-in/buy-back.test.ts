import { describe, expect, it } from 'vitest';
import { decisionOn, drain, NOW, times, web } from '../../support/clusters';

const MINUTE = 60_000;
const groups = [{ zones: ['us-east-1a'] }];
const settings = { headroomTasks: 1 };
const full = { groups, instances: times(2, { runs: { web: 4 } }), services: [web(8)] };
/** With the headroom, `full` comes to nine. */
const tasks = (count) => ({ cpu: count * 1024, memoryMiB: count * 2048 });
const before = { at: NOW - 10 * MINUTE, demand: tasks(9), instances: 3 };
const backoff = { failures: 1, since: before.at, until: NOW + MINUTE, reason: 'it was bought back' };
const remembering = (buyBack) => ({ groups: [{ name: 'main', buyBack }] });

describe('a launch for headroom', () => {
  const after = (buyBack, { scaledInAt = NOW - 5 * MINUTE, sketch = full, notes = {} } = {}) =>
    decisionOn(sketch, { settings, notes, memory: { scaledInAt, ...remembering(buyBack) } }).memory.groups[0].buyBack;
  const noted = { at: NOW, demand: tasks(9), instances: 3 };

  it('that returns to the size of the last one, after a scale-in, backs scale-in off for longer each time', () => {
    expect(after(before)).toMatchObject({ ...noted, backoff: { until: NOW + 60 * MINUTE } });
    const again = { ...before, instances: 9, backoff };
    expect(after(again)).toMatchObject({ ...noted, backoff: { until: NOW + 120 * MINUTE } });
  });

  it.each([
    ['is the first', undefined],
    ['follows no scale-in', before, NOW - 20 * MINUTE],
    ['follows a rise in demand', { ...before, demand: tasks(8) }],
    ['follows a fall in demand', { ...before, demand: tasks(10) }],
    ['comes an hour after the scale-in', { ...before, at: 1, backoff }, NOW - 60 * MINUTE],
  ])('that %s is only noted', (_, buyBack, scaledInAt) => expect(after(buyBack, { scaledInAt })).toEqual(noted));

  it('that leaves the group smaller than the last did counts only once another makes up the rest', () => {
    expect(after({ ...before, instances: 4 })).toEqual({ ...noted, formerSize: 4 });
    const stepped = { ...before, at: NOW - MINUTE, instances: 2, formerSize: 3 };
    expect(after(stepped)).toMatchObject({ ...noted, backoff: { failures: 1 } });
    expect(after({ ...stepped, backoff })).toMatchObject({ ...noted, backoff });
  });

  it('is not counted when an instance is being lost, tasks wait, or demand rises during a back-off', () => {
    const losing = { ...full, instances: [...full.instances, { status: 'DRAINING' }] };
    expect(after(before, { sketch: losing, notes: { drains: [drain('i-3', { cause: 'hook' })] } })).toEqual(before);
    expect(after(before, { sketch: { ...full, services: [web(9)] } })).toEqual(before);
    const held = { ...before, demand: tasks(8), backoff };
    expect(after(held)).toEqual(held);
  });
});

describe('scale-in', () => {
  const roomy = { groups, instances: [...full.instances, {}, {}, {}], services: [web(8)] };
  const held = { ...before, instances: 5, backoff };
  const planWith = (buyBack, inputs = {}) =>
    decisionOn(roomy, { settings, memory: remembering(buyBack), trigger: { poll: true, preview: true }, ...inputs })
      .plan;

  it('leaves the group its size during the back-off, and says why', () => {
    const why = 'Group main keeps 5 instances until demand falls, or until 12:01:00 UTC: it was bought back';
    const plan = planWith(held);
    expect(plan).toMatchObject({ surplus: [], warnings: [`${why}.`] });
    expect(plan.kept.get('i-4')).toBe(why);
  });

  it.each([
    ['only what someone has added', 1, { instances: 4 }],
    ['nothing when a small job has ended', 0, { demand: tasks(9.1) }],
    ['all that is spare once demand falls', 2, { demand: tasks(10) }],
    ['all that is spare once the back-off is over', 2, { backoff: { ...backoff, until: NOW } }],
  ])('removes %s', (_, count, change) => expect(planWith({ ...held, ...change }).surplus).toHaveLength(count));

  it.each([
    ['less headroom is wanted', 3, { settings: { headroomTasks: 0 } }],
    ['the group is released', 2, { notes: { requests: [{ kind: 'releaseGroup', group: 'main', at: NOW }] } }],
  ])('goes on once %s', (_, count, inputs) => expect(planWith(held, inputs).surplus).toHaveLength(count));
});
