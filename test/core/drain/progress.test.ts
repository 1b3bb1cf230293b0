import { describe, expect, it } from 'vitest';
import { whyUndrainable } from '../../../lambdas/core/drain/blockers';
import { runningBefore } from '../../../lambdas/core/drain/moved-tasks';
import { hasJustLeft, progressOf } from '../../../lambdas/core/drain/progress';
import { tasksToWatch, watching } from '../../../lambdas/core/drain/protection';
import { cluster, drain, service, web } from '../../support/clusters';
import { at, factsOf, shipper } from './facts';

describe('a check notes', () => {
  const notedOf = (story) => {
    const { drain, seen, now } = factsOf(story);
    return progressOf(drain, seen, now);
  };
  const earlier = { drainedSince: at(1), disconnectedSince: at(1) };
  const away = { instance: { agentConnected: false } };

  it('since when the instance is drained, and since when its agent is away', () => {
    expect(notedOf(away)).toEqual({ drainedSince: at(2), disconnectedSince: at(2) });
    expect(notedOf({ ...away, now: at(3) })).toEqual({ drainedSince: at(3), disconnectedSince: at(3) });
    expect(notedOf({ ...away, record: earlier })).toEqual(earlier);
    expect(notedOf({ instance: null, record: earlier })).toEqual({});
    expect(notedOf({ instance: { taskCount: 1 }, record: earlier })).toEqual({ waitsFor: '1 task' });
  });

  it.each([
    [{ runs: { shipper: 1 } }, /^task 0 \(service:shipper\)$/],
    [{ runs: { shipper: 1, web: 1, job: 1 } }, /^task 0 \(family:job\), task 0 \(service:web\)$/],
    [{ runs: { job: 7 } }, /task 4 \(family:job\) and 2 more$/],
    [{ runs: { web: 1 }, instance: { taskCount: 3 } }, /^task 0 \(service:web\) and 2 more$/],
  ])('what it waits for, jobs first: %j', (story, words) => expect(notedOf(story).waitsFor).toMatch(words));

  it('tasks that run before those that are stopping', () => {
    const { drain, seen } = factsOf({ runs: { job: 1, web: 1 } });
    seen.tasks[0].stopping = true;
    expect(progressOf(drain, seen, at(2)).waitsFor).toBe('task 0 (service:web), task 0 (family:job)');
  });
});

it('a drain notes the services of which it will stop a running task', () => {
  const notedOf = (story) => runningBefore(factsOf({ services: [web(3), service('api', 0), shipper], ...story }).seen);
  expect(notedOf({ runs: { web: 1, shipper: 1 } })).toEqual([{ service: 'web', tasks: 3 }]);
  expect(notedOf({ runs: { web: 1 }, eachTask: { lastStatus: 'PENDING' } })).toEqual([]);
  expect(notedOf({ runs: { web: 1 }, eachTask: { stopping: true } })).toEqual([]);
});

describe('task protection is watched', () => {
  it.each([
    ['for 20 minutes', { minutes: 19 }, ['task/i-1/web/0']],
    ['for no longer', { minutes: 20 }, []],
    ['only where the drain could be undone', { record: { cause: 'hook' } }, []],
  ])('%s', (_when, story, arns) => {
    expect(tasksToWatch(factsOf({ runs: { web: 1, shipper: 1 }, ...story }))).toEqual(arns);
  });

  it('every ten seconds, until the next full check', () => {
    const watch = { taskArns: ['task'], until: 30_000 };
    expect([19_000, 20_000, 40_000].map((now) => watching(watch, now))).toEqual([
      { waitSeconds: 10, watch },
      { waitSeconds: 10 },
      { waitSeconds: 0 },
    ]);
  });
});

it('a service that allows neither an extra task nor one fewer keeps no daemon, and no task that it does not want', () => {
  const rigid = [web(2), web(0), web(2, { daemon: true })].map((one) => ({ ...one, maximumPercent: 100 }));
  expect(cluster({ services: rigid }).services.map((one) => !!whyUndrainable(one))).toEqual([true, false, false]);
});

it('a group may list an instance for 20 seconds after we or a hook began its end', () => {
  const records = [{ terminatedAt: at(0) }, { cause: 'hook' }, {}].map((record) => drain('i-1', record));
  expect(records.map((record) => hasJustLeft(record, at(0) + 19_999))).toEqual([true, true, false]);
  expect(records.map((record) => hasJustLeft(record, at(0) + 20_000))).toEqual([false, false, false]);
});
