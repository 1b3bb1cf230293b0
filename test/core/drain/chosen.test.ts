// Each row is what a check finds, and what the drain does next.
import { describe, expect, it } from 'vitest';
import { nextStep } from '../../../lambdas/core/drain/next-step';
import { web } from '../../support/clusters';
import { at, factsOf, nextStepIn, shipper } from './facts';

const check = (_what, story, step) => expect(nextStepIn(story)).toMatch(step);

const TERMINATES = /^terminate$/;
const WAITS = /^wait: Waiting for .* to stop$/;
const busy = { runs: { web: 1 } };
const stopping = { ...busy, eachTask: { stopping: true } };
const agentGone = { agentConnected: false };
const pinned = { protectedFromScaleIn: true };
const replace = { cause: 'replace' };

describe('an instance that we drain', () => {
  it.each([
    ['is empty', {}, TERMINATES],
    ['has been DRAINING for too short a time to be sure of that', { minutes: 0.1 }, WAITS],
    ['is empty, but not DRAINING yet', { minutes: 0.4, instance: { status: 'ACTIVE' } }, WAITS],
    ['runs a task', busy, WAITS],
    ['has a task that is still stopping', stopping, WAITS],
    ['has a task that ECS counts and did not list', { instance: { taskCount: 1 } }, WAITS],
    ['has a task that ECS listed and does not count', { ...busy, instance: { taskCount: 0 } }, WAITS],
    ['has only a daemon left', { runs: { shipper: 1 } }, /^wait: Waiting for task 0 \(service:shipper\) to stop$/],
    ['has given its daemon 19 minutes', { runs: { shipper: 1 }, minutes: 21, record: { drainedSince: at(2) } }, WAITS],
    ['has given it 20', { runs: { shipper: 1 }, minutes: 22, record: { drainedSince: at(2) } }, TERMINATES],
    ['stands by for a canary', { record: { standsByMs: 120_000, drainedSince: at(1) } }, /^wait: .* stay up/],
    ['has stood by', { record: { standsByMs: 60_000, drainedSince: at(1) } }, TERMINATES],
    ['gave the canary no task', { record: { standsByMs: 120_000, busy: false } }, TERMINATES],
    ['never registered', { instance: null, record: { ...replace, busy: false } }, TERMINATES],
    [
      'never got past REGISTERING',
      { instance: { status: 'REGISTERING' }, record: { ...replace, busy: false } },
      TERMINATES,
    ],
    ['has protection that ECS manages', { member: pinned, record: { managedProtection: true } }, TERMINATES],
    ['is protected, and left to ECS', { member: pinned, record: { cause: 'assist' } }, /^wait: Waiting for ECS/],
    ['is a stray with a daemon', { runs: { shipper: 1 }, member: null, record: { cause: 'stray' } }, WAITS],
    ['is parked with its daemon', { runs: { shipper: 1 }, record: { cause: 'park' } }, /^wait: Parked/],
  ])('%s', check);
});

describe('a drain is given up when its instance', () => {
  const joined = { status: 'ACTIVE', registeredAt: at(0) };
  it.each([
    ['is in a cluster that the stack has let go', { switches: { left: true } }, /^takenBack: The stack has let/],
    ['is in a paused cluster', { switches: { paused: 'scaleIn' } }, /^takenBack: Scale-in is paused/],
    ['is a stray that has joined its group', { record: { cause: 'stray' } }, /^takenBack: It has joined its group/],
    ['registers after all', { instance: joined, record: replace }, /^takenBack: It has registered after all/],
    ['registers, in no group', { instance: joined, member: null, record: { cause: 'stray' } }, /^undone: It is ACTIVE/],
    ['is protected', { member: pinned }, /^undone: It is protected from scale-in/],
    ['is put in Standby', { member: { lifecycleState: 'EnteringStandby' } }, /^undone: It was put in Standby/],
    ['is deregistered', { instance: null, record: { busy: false } }, /^undone: It is no longer registered/],
    ['is deregistered with tasks', { instance: null, record: replace }, /^undone: It is no longer registered/],
    ['is reactivated', { instance: { status: 'ACTIVE' }, minutes: 0.5 }, /^undone: It is ACTIVE again/],
    ['gets a job', { runs: { job: 1 } }, /^undone: It runs a standalone task/],
    ['is detached', { member: null }, /^undone: It left its group/],
    [
      'was taken back',
      { record: { phase: 'undoing', undo: { ending: 'takenBack', reason: 'Why' } } },
      /^takenBack: Why/,
    ],
    ['has ended', { member: null, instance: agentGone }, /^gone/],
    ['has ended, and is deregistered', { member: null, instance: null }, /^gone/],
  ])('%s', check);

  it('has a task whose service could not be read', () => {
    const facts = factsOf(busy);
    const { undo } = nextStep({ ...facts, seen: { ...facts.seen, services: [] } });
    expect(undo.reason).toBe('It runs a task of web, which could not be read');
  });
});

describe('at the timeout, a drain', () => {
  const UNDONE = /^undone: It did not drain within 20 minutes, and still had task 0 \(service:web\)/;
  const late = (story, minutes = 20) => ({ ...story, minutes });
  const emptySince = (cause, minutes) => ({ record: { cause, emptySince: at(minutes) } });
  it.each([
    ['that has a minute left goes on', late(busy, 19), WAITS],
    ['with a running task is undone', late(busy), UNDONE],
    ['whose tasks are all stopping goes on', late(stopping, 159), WAITS],
    ['whose tasks have been stopping for hours is undone', late(stopping, 160), UNDONE],
    ['whose agent cannot report them stopped is undone', late({ ...stopping, instance: agentGone }), UNDONE],
    ['that may have other tasks too is undone', late({ ...stopping, instance: { taskCount: 2 } }), UNDONE],
    ['with only unlisted tasks is undone', late({ instance: { taskCount: 2 } }), /^undone: .* 20 minutes$/],
    ['of an instance that never joined is undone', late({ ...stopping, instance: { status: 'REGISTERING' } }), UNDONE],
    ['that has just emptied its instance ends well', late({}), TERMINATES],
    ['that could not terminate it for 19 minutes tries again', late(emptySince('scaleIn', 2), 21), TERMINATES],
    [
      'that could not for 20 is undone',
      late({ ...emptySince('scaleIn', 2), runs: { shipper: 1 } }, 22),
      /^undone: .*minutes$/,
    ],
    ['of a parked instance is taken back', late(emptySince('park', 19)), /^takenBack: It has been parked/],
    ['of one that is not parked yet is undone', late({ ...busy, record: { cause: 'park' } }), UNDONE],
    ['of one that is nearly parked goes on', late({ ...stopping, record: { cause: 'park' } }), WAITS],
    ['that waits for managed scaling goes on', late(emptySince('assist', 2), 36), /^wait: Waiting for ECS/],
    ['that managed scaling ignores is undone', late(emptySince('assist', 2), 37), /^undone: ECS managed scaling/],
    ['for managed scaling with a running task is undone', late({ ...busy, record: { cause: 'assist' } }), UNDONE],
    [
      'of a stray that no decision ends is undone',
      late({ ...emptySince('stray', 0), member: null }),
      /^undone: No dec/,
    ],
  ])('%s', check);

  it('is undone while one task runs, though another is stopping', () => {
    const facts = factsOf(late({ runs: { web: 2 } }));
    facts.seen.tasks[0].stopping = true;
    expect(nextStep(facts).kind).toBe('undo');
  });
});

describe('an instance that cannot report its tasks as stopped', () => {
  const lost = { ...busy, instance: agentGone, record: { ...replace, unreachable: true } };
  const hung = { ...stopping, instance: { impaired: true }, record: replace, minutes: 120 };
  const starting = [web(2, { deployments: [{ pending: 1 }, { pending: 0, desired: 0 }] })];
  it.each([
    ['goes once they run elsewhere', lost, TERMINATES],
    ['does not wait for its daemon', { ...lost, runs: { web: 1, shipper: 1 } }, TERMINATES],
    ['stays while one is missing', { ...lost, runs: { web: 1, shipper: 1 }, elsewhere: { web: 1 } }, WAITS],
    ['stays while one is starting', { ...lost, services: starting }, WAITS],
    ['stays with a job that it may still run', { ...lost, runs: { job: 1 }, eachTask: { stopping: true } }, WAITS],
    ['does not count a stopping task against its service', { ...lost, eachTask: { stopping: true } }, TERMINATES],
    [
      'does not count a PENDING one either',
      { ...lost, eachTask: { lastStatus: 'PENDING' }, services: [web(2, { deployments: [{ running: 2 }] })] },
      TERMINATES,
    ],
    ['goes when it has been deregistered', { instance: null, record: { ...lost.record, busy: false } }, TERMINATES],
    ['stays once its agent is back', { ...lost, instance: {} }, WAITS],
    ['waits for its daemon once its agent is back', { ...lost, instance: {}, runs: { shipper: 1 } }, WAITS],
    ['stays if its agent left only during the drain', { ...lost, record: replace }, WAITS],
    ['goes when it is IMPAIRED, after two hours', hung, TERMINATES],
    ['does not go sooner', { ...hung, minutes: 119 }, WAITS],
    ['does not go when it is healthy', { ...hung, instance: {} }, WAITS],
    ['does not go with a task that was never told to stop', { ...hung, eachTask: {} }, /^undone/],
  ])('%s', check);
});

describe('a service that may lose a task before its replacement runs', () => {
  const HELD = /^wait: Waiting for a replacement task of web$/;
  const FAILED = /^undone: A replacement task of web failed to start$/;
  const lax = (more = {}, desired = 2) => [shipper, web(desired, { minimumHealthyPercent: 50, ...more })];
  const runningBefore = [
    { service: 'other', tasks: 0 },
    { service: 'web', tasks: 2 },
  ];
  const short = { services: lax(), elsewhere: { web: 1 }, record: { runningBefore } };
  const starting = { ...short, services: lax({ deployments: [{ pending: 1 }] }) };
  const failures = (...kinds) => kinds.map((kind) => ({ service: 'web', kind }));
  const complaint = (minutes) => ({
    events: [{ at: at(minutes), message: '(service web) is unable to consistently start tasks successfully.' }],
  });
  it.each([
    ['keeps the empty instance until it does', short, HELD],
    ['lets it go then', { ...short, elsewhere: { web: 2 } }, TERMINATES],
    ['lets it go if it now wants fewer', { ...short, services: lax({ minimumHealthyPercent: 0 }, 1) }, TERMINATES],
    ['lets it go if it now wants more', { ...short, services: lax({}, 4), elsewhere: { web: 2 } }, TERMINATES],
    ['is the only kind that keeps it', { ...short, services: [web(2)] }, TERMINATES],
    ['keeps it while the replacement is PENDING', { ...starting, minutes: 4 }, HELD],
    ['counts a PENDING one after five minutes', { ...starting, minutes: 5 }, TERMINATES],
    ['is not asked again once it was whole', { ...short, record: { runningBefore, emptySince: at(1) } }, TERMINATES],
    [
      'is not asked again during the termination',
      { ...short, record: { runningBefore, phase: 'terminating' } },
      TERMINATES,
    ],
    ['has no say after a Spot notice', { ...short, record: { runningBefore, cause: 'spotInterruption' } }, TERMINATES],
    ['gets it back at the timeout', { ...short, minutes: 20 }, /^undone: .* of web did not run within 20 minutes$/],
    ['is not blamed for a task that never left', { ...short, ...busy, minutes: 20 }, /^undone: It did not drain/],
    ['gets it back when one fails to start', { ...short, failures: failures('failedToStart') }, FAILED],
    ['gets it back when two exit', { ...short, failures: failures('exited', 'exited') }, FAILED],
    [
      'does not if the drain moved none of its tasks',
      { ...busy, services: lax({ deployments: [{ running: 0 }] }), failures: failures('failedToStart') },
      WAITS,
    ],
    ['does not when one exits', { ...short, failures: failures('exited', 'placement') }, HELD],
    ["does not for another's failure", { ...short, failures: [{ service: 'api', kind: 'failedToStart' }] }, HELD],
    ['gets it back when ECS complains', { ...short, services: lax(complaint(1)) }, FAILED],
    ['does not for a complaint from before', { ...short, services: lax(complaint(0)) }, HELD],
  ])('%s', check);

  it('is no different from any other while its old task runs and new ones fail', () => {
    const services = [web(2, { deployments: [{ pending: 1 }] })];
    expect(nextStepIn({ ...short, ...busy, services, minutes: 6, failures: failures('failedToStart') })).toMatch(
      FAILED,
    );
  });
});

describe('once we have asked for its termination, an instance that', () => {
  const record = { phase: 'terminating' };
  const stray = { member: null, record: { ...record, cause: 'stray' } };
  const going = (lifecycleState) => ({ member: { lifecycleState } });
  it.each([
    ['has left its group is terminated', { record, member: null }, /^terminated/],
    ['is still in service is terminated again', { record }, TERMINATES],
    ['waits empty in our hook is let go', { record, ...going('Terminating:Wait') }, /^CONTINUE, then terminated/],
    ['has got a task is held', { record, ...busy, ...going('Terminating:Wait') }, /^becomeHook:/],
    ['is a stray whose agent has gone is terminated', { ...stray, instance: agentGone }, /^terminated/],
    ['is a stray that never registered is terminated', { ...stray, instance: null }, /^terminated/],
    ['is a stray that still runs waits for another try', stray, /^wait: Waiting for a decision/],
  ])('%s', check);

  it('its group ends first is a hook from then on', () => {
    expect(nextStepIn(going('Terminating:Wait'))).toMatch(/^becomeHook:/);
    expect(nextStepIn(going('Warmed:Pending:Wait'))).toMatch(/^becomeHook to a warm pool:/);
  });
});

it('a drain is checked when a replacement could first be healthy, and every 30 seconds after that', () => {
  const secondsAfter = (minutes, record = {}) => nextStep(factsOf({ ...busy, minutes, record })).seconds;
  expect([secondsAfter(0.75), secondsAfter(1), secondsAfter(0.75, { cause: 'spotInterruption' })]).toEqual([
    45, 30, 30,
  ]);
});

it('a drain keeps the time at which its instance was first empty', () => {
  expect(nextStep(factsOf({})).emptySince).toBe(at(2));
  expect(nextStep(factsOf({ record: { emptySince: at(1) } })).emptySince).toBe(at(1));
});

it('a drain waits for a stopping task whose service could not be read', () => {
  const facts = factsOf(stopping);
  expect(nextStep({ ...facts, seen: { ...facts.seen, services: [] } }).kind).toBe('wait');
});
