import { describe, expect, it } from 'vitest';
import { findSpare } from '../../../lambdas/core/disruption/methods/spare/search';
import { digest } from '../../../lambdas/core/executions/name';
import { drain, service, times, web } from '../../support/clusters';
import { ago, assessed, backoff, running, selected, verdictOn } from './support';

const check = (_what, story, verdict) => expect(verdictOn({ instances: running(1, 1), ...story })).toMatch(verdict);
const first = (instance, second = {}) => ({
  instances: [
    { runs: { web: 1 }, ...instance },
    { runs: { web: 1 }, ...second },
  ],
});
const shipper = service('shipper', 1, { daemon: true, cpu: 128 });
const lax = (desired, more = {}) => [web(desired, { minimumHealthyPercent: 50, ...more })];
const impaired = { impaired: true };

describe('whatever the reason to remove it, an instance', () => {
  const assisted = {
    provider: { name: 'cp', managedScaling: true, managedProtection: true },
    tags: { 'ecs-headroom:assist': 'true' },
  };
  const undone = (instanceId, minutesLeft, more) => ({
    notes: { drainBackoffs: [backoff(minutesLeft, { instanceId, ...more })] },
  });
  const noBudget = { settings: { disruptionBudgetPercent: 0 } };
  it.each([
    ['goes when nothing keeps it', {}, 'goes'],
    ['stays after a failed read', { failedReads: ['No services.'] }, 'could not be read in full'],
    ['stays during a pause', { notes: { switches: { paused: 'scaleIn' } } }, 'Scale-in is paused'],
    ['stays during an instance refresh', { group: { refreshing: true } }, 'instance refresh'],
    ['is drained for managed scaling to remove', { group: assisted, proposal: { cause: 'assist' } }, 'goes'],
    [
      'is not terminated by us there',
      { group: assisted, proposal: { cause: 'replace' } },
      'ECS managed scaling steers',
    ],
    ['is not drained twice', { notes: { drains: [drain('i-1', { phase: 'undoing' })] } }, 'already draining'],
    ['stays after its drain was undone', undone('i-1', 1), 'Its last drain was undone: Why'],
    ['goes once that is long ago', undone('i-1', 0), 'goes'],
    ["goes after another's was undone", undone('i-2', 1), 'goes'],
    ['stays if that was for its service', undone('i-2', 1, { service: 'web' }), 'The drain of i-2 was undone'],
    ['goes once that is long ago too', undone('i-2', 0, { service: 'web' }), 'goes'],
    ['stays in Standby', first({ member: { lifecycleState: 'Standby' } }), 'It is in Standby'],
    ['stays with tasks under a budget of 0', noBudget, 'disruptionBudgetPercent is 0'],
    ['goes under it when empty', { ...noBudget, instances: running(0, 1) }, 'goes'],
    ['goes under it when broken', { ...noBudget, proposal: { repair: true } }, 'goes'],
  ])('%s', check);
});

describe('an instance with a task that writes to its disk', () => {
  const data = { definition: { localData: 'volume "v"' } };
  const STAYS = 'keeps data on the instance';
  it.each([
    ['stays', { services: [web(2, data)] }, STAYS],
    ['stays while that stops', { ...first({ eachTask: { stopping: true } }), services: [web(1, data)] }, STAYS],
    [
      'goes if the data may be lost',
      { services: [web(2, { ...data, tags: { 'ecs-headroom:do-not-move': 'false' } })] },
      'goes',
    ],
    [
      'goes if that is a daemon',
      { instances: [{ runs: { shipper: 1 } }], services: [{ ...shipper, ...data }] },
      'goes',
    ],
  ])('%s', check);
});

describe('a task that might not come back', () => {
  const pending = { eachTask: { lastStatus: 'PENDING' } };
  const rollouts = (...states) => [web(2, { deployments: states.map((rollout) => ({ rollout })) })];
  const starting = (desired) => [web(desired, { deployments: [{ running: 0, pending: 1 }] })];
  const events = [{ at: ago(1), message: '(service web) is unable to consistently start tasks successfully.' }];
  const startedAgo = (minutes) => ({ ...first({}, { eachTask: { startedAt: ago(minutes) } }), services: lax(3) });
  const beside = (third, services) => ({ instances: [...running(1, 1), third], services });
  const SHORT = 'web is short of running tasks';
  it.each([
    ['has a constraint that we cannot read', { services: [web(2, { memberOf: ['(('] })] }, 'cannot be evaluated'],
    ['is being deployed', { services: rollouts('IN_PROGRESS') }, 'web is being deployed'],
    ['is moved then only off a broken instance', { ...first(impaired), services: rollouts('IN_PROGRESS') }, 'goes'],
    [
      'has a failed deployment',
      { ...first(impaired), services: rollouts('COMPLETED', 'FAILED') },
      'deployment of web failed',
    ],
    [
      'is the first of its service to start',
      { ...first(pending, { runs: {} }), services: starting(1) },
      'has no running task',
    ],
    [
      'is moved then off a broken instance',
      { ...first({ ...pending, ...impaired }, { runs: {} }), services: starting(1) },
      'goes',
    ],
    ['is moved then if it is not wanted', { ...first(pending, { runs: {} }), services: starting(0) }, 'goes'],
    ['is moved when it starts beside one that runs', first(pending), 'goes'],
    [
      'is moved when it runs, though ECS has yet to count it',
      { ...first({}, { runs: {} }), services: starting(1) },
      'goes',
    ],
    ['is moved once its service is whole again', { services: [web(2, { events })] }, 'goes'],
    ['would stop first, in a service that is short', { services: lax(3) }, SHORT],
    ['is moved where it would not stop first', { services: [web(3)] }, 'goes'],
    ['is moved when its service has just started one', startedAgo(4), 'goes'],
    ['is not when that was five minutes ago', startedAgo(5), SHORT],
    ['is not when that one is not stable yet', startedAgo(0.5), SHORT],
    [
      "is not for another service's start",
      beside({ runs: { api: 1 }, eachTask: { startedAt: ago(2) } }, [...lax(3), service('api', 1)]),
      SHORT,
    ],
    ['would stop first, and might land on an IMPAIRED instance', beside(impaired, lax(2)), 'to i-3, which is IMPAIRED'],
    ['is moved where that has no room', beside({ ...impaired, runs: { web: 4 } }, lax(6)), 'goes'],
    ['is moved where that is only Unhealthy', beside({ member: { unhealthy: true } }, lax(2)), 'goes'],
    ['is moved where it would keep running', beside(impaired, [web(2)]), 'goes'],
    ['might land on a new platform', beside({ type: 'm6g.xlarge' }, [web(2)]), 'to i-3, and it has never run on'],
    ['is moved where that takes no task', beside({ type: 'm6g.xlarge', status: 'DRAINING' }, [web(2)]), 'goes'],
    ['is moved where that is full', beside({ type: 'm6g.xlarge', runs: { job: 16 } }, [web(2)]), 'goes'],
  ])('%s', check);
});

describe('a task of a quarantined service', () => {
  const quarantined = (stable) => ({
    services: [{ name: 'web', quarantine: { since: ago(1), reason: 'It fails' }, backoff: backoff(30) }],
    stableTasks: { [digest('web')]: stable },
  });
  const failing = (tasks, stable) => ({
    instances: [{ runs: { web: tasks }, eachTask: { startedAt: ago(0) } }, { runs: { job: 12 } }],
    memory: quarantined(stable),
  });
  it.each([
    ['is not moved while it works', { memory: quarantined(2) }, 'web is quarantined, and this task of it works'],
    ['needs room if the service had it when it was stable', failing(3, 2), 'would not be sure of room'],
    ['needs none beyond those', failing(3, 1), 'goes'],
  ])('%s', check);
});

describe('the disruption budget', () => {
  const ids = ['i-1', 'i-2', 'i-3', 'i-4'];
  /** Of ten instances with one task each, 20% may drain. */
  const drainedNow = ({ last = [], ...more } = {}) => {
    const instances = [...running(...times(10 - last.length, 1)), ...last];
    const settings = { disruptionBudgetPercent: 20 };
    return selected({ ids, instances, settings, options: { now: true }, ...more }).going.length;
  };
  const draining = { runs: { web: 1 }, status: 'DRAINING' };
  const since = (minutes) => ({ last: [draining], notes: { drains: [drain('i-10', { startedAt: ago(minutes) })] } });
  const daemons = { last: times(5, { runs: { shipper: 1 } }), services: [web(5), { ...shipper, desired: 5 }] };

  it.each([
    ['is a share of the busy instances', {}, 2],
    ['does not count those with only a daemon', daemons, 1],
    [
      'counts one with a daemon and a task',
      { ...daemons, last: times(5, { runs: { shipper: 1, web: 1 } }), services: [web(10), shipper] },
      2,
    ],
    ["counts somebody else's drain", { last: [draining] }, 1],
    [
      'does not count one that its group retains',
      { last: [{ ...draining, member: { lifecycleState: 'Terminating:Retained' } }] },
      2,
    ],
    ['counts one of ours', since(19), 1],
    ['does not count one that has outlasted the timeout', since(20), 2],
    ['lets repairs start although others use it up', { last: times(3, draining), proposal: { repair: true } }, 2],
    ['does not limit what could go in the end', { options: {} }, 4],
  ])('%s', (_what, story, count) => expect(drainedNow(story)).toBe(count));

  it('starts fewer empty ones at once in a larger cluster, whose reads leave less of the rate limit', () => {
    const all = times(60).map((_, index) => `i-${index + 1}`);
    const startedOf = (size, options) => selected({ ids: all, instances: times(size, {}), options }).going.length;
    expect([startedOf(60, { now: true }), startedOf(200, { now: true }), startedOf(60, {})]).toEqual([47, 40, 60]);
  });
});

describe('of two instances with tasks that would stop before their replacements run', () => {
  const both = { ids: ['i-1', 'i-2'], instances: running(1, 1, 0, 2), settings: { disruptionBudgetPercent: 100 } };
  it.each([
    ['one drains first', { options: { now: true } }, ['i-1']],
    ['both could go in the end', {}, ['i-1', 'i-2']],
    [
      'both drain if their agents are gone',
      { options: { now: true }, proposal: { unreachable: true } },
      ['i-1', 'i-2'],
    ],
  ])('%s', (_what, story, going) => expect(selected({ ...both, services: lax(4), ...story }).going).toEqual(going));
});

describe('with a launch on record for waiting tasks', () => {
  const record = (more) => ({ memory: { launches: [{ group: 'main', at: ago(2), awaited: false, ...more }] } });
  const giant = service('giant', 1, { cpu: 65_536 });

  it.each([
    ['keeps the tasks of a service whose room ECS refused', 'web', ['main'], 'ECS has left room for web'],
    ['moves those of another service', 'giant', ['main'], 'goes'],
    ['moves them if nothing was refused', 'web', undefined, 'goes'],
  ])('a removal %s', (_what, waitingTasksOf, refusedIn, verdict) => {
    const story = { instances: running(1, 1), services: [web(3), giant], ...record({ waitingTasksOf, refusedIn }) };
    expect(verdictOn(story)).toMatch(verdict);
  });

  it('an instance that registered since is not spare until the launch has been judged', () => {
    const { kept } = findSpare(
      assessed({
        groups: [{ zones: ['us-east-1a'] }, { name: 'other', zones: ['us-east-1a'] }],
        instances: [{ registeredAt: ago(1) }, {}, { group: 'other', registeredAt: ago(1) }],
        services: [web(1)],
        ...record({ waitingTasksOf: 'web', awaited: true }),
      }),
      {},
    );
    const onTrial = [...kept].filter(([, reason]) => reason === 'It was launched for web, whose tasks still wait');
    expect(onTrial.map(([id]) => id)).toEqual(['i-1']);
  });
});

it('a doubt about the second of its services keeps an instance too', () => {
  const services = [service('api', 1), ...lax(3)];
  const instances = [{ runs: { api: 1, web: 1 } }, { runs: { web: 1 } }];
  expect(verdictOn({ services, instances })).toMatch('web is short of running tasks');
});
