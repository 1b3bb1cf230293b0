// Each row is what a check finds, and what the drain does next.
import { describe, expect, it } from 'vitest';
import { isLongHold } from '../../../lambdas/core/drain/hold';
import { nextStep } from '../../../lambdas/core/drain/next-step';
import { at, factsOf, nextStepIn } from './facts';

const WAITS = /^wait: Waiting for .* to stop$/;
const busy = { runs: { web: 1 } };
const job = { runs: { job: 1, web: 1 } };
const agentGone = { agentConnected: false };
const state = (lifecycleState) => ({ member: { lifecycleState } });

const hooked = ({ record, ...story }) => ({
  ...{ ...state('Terminating:Wait'), isHooked: true, group: { isTagged: true }, ...story },
  record: { cause: 'hook', heartbeatSeconds: 1800, ...record },
});
const check = (_what, story, step) => expect(nextStepIn(hooked(story))).toMatch(step);

describe('an instance in our hook', () => {
  const lost = { instance: agentGone, record: { disconnectedSince: at(1) }, minutes: 11 };
  const retains = { group: { isTagged: true, retainsAbandoned: true } };
  const released = (result) => ({ record: { earlyRelease: { result, ending: 'cutShort', reason: 'Why' } } });
  const CUT_SHORT = /^cutShort CONTINUE: /;
  it.each([
    ['is held for a task', busy, WAITS],
    ['is held for a daemon', { runs: { shipper: 1 } }, WAITS],
    [
      'is drained again if somebody reactivates it',
      { ...busy, instance: { status: 'ACTIVE' } },
      /^DRAINING, then wait/,
    ],
    ['is let go when empty', {}, /^CONTINUE, then released: Its tasks have stopped/],
    ['is let go if it never registered', { instance: null }, /^CONTINUE, then released/],
    ['is let go if it never got past REGISTERING', { instance: { status: 'REGISTERING' } }, /^CONTINUE, then released/],
    ['is let go although its group reads as before', state('InService'), /^CONTINUE, then released/],
    ['is held while its agent is away for nine minutes', { ...busy, ...lost, minutes: 10 }, WAITS],
    ['is held when its agent is back', { ...busy, ...lost, instance: {} }, WAITS],
    ['is let go after ten', { ...busy, ...lost }, /^timedOut CONTINUE: Its agent has been gone/],
    ['counts a job as cut short then', { ...job, ...lost }, CUT_SHORT],
    ['counts a protected task too', { ...busy, ...lost, eachTask: { protected: true } }, CUT_SHORT],
    ['is held for nearly terminationHoldHours', { ...job, holdHours: 1, minutes: 59 }, WAITS],
    ['is let go then', { ...job, holdHours: 1, minutes: 60 }, /^cutShort CONTINUE: It was held for termination/],
    [
      'cuts nothing short with only a daemon',
      { runs: { shipper: 1 }, holdHours: 1, minutes: 60 },
      /^timedOut CONTINUE/,
    ],
    ['is held for nearly 48 hours', { ...job, holdHours: 48, minutes: 2874 }, WAITS],
    ['is let go just before Auto Scaling would', { ...job, holdHours: 48, minutes: 2875 }, /: Auto Scaling allows no/],
    ['gets 100 heartbeats', { ...job, record: { heartbeatSeconds: undefined }, minutes: 495 }, /: Auto Scaling allows/],
    ['is let go when the stack cannot wait', { ...job, isLastChance: true }, /^cutShort CONTINUE: CloudFormation/],
    ['is left to a group that retains it', { ...job, ...retains, isLastChance: true }, /^timedOut ABANDON: .* retains/],
    ['is not retained without work', { ...busy, ...lost, ...retains }, /^timedOut CONTINUE/],
    [
      'is not retained outside a termination',
      { ...job, ...lost, ...retains, ...state('Warmed:Pending:Wait') },
      CUT_SHORT,
    ],
    ['is not retained outside its group', { ...job, ...lost, ...retains, member: null }, CUT_SHORT],
    [
      'is let go as was decided',
      { ...job, ...released('ABANDON'), isLastChance: true },
      /^ABANDON, then cutShort: Why/,
    ],
    ['is held after all if its agent is back before that', { ...job, ...released('CONTINUE') }, /^cancelRelease$/],
    [
      'is read again if it may have registered since a slow read',
      { instance: null, readAt: 1 },
      /^wait: What was read/,
    ],
    ['is read again if it may have been made ACTIVE since', { readAt: 1 }, /^wait: What was read/],
    ['is not read again at the last chance', { instance: null, readAt: 1, isLastChance: true }, /^CONTINUE/],
  ])('%s', check);

  it('is checked less often after 20 minutes, and again more often for its daemons', () => {
    const secondsAfter = (minutes, story) => nextStep(factsOf(hooked({ ...story, minutes }))).seconds;
    expect([secondsAfter(19, job), secondsAfter(20, job)]).toEqual([20, 120]);
    expect(secondsAfter(30, { runs: { shipper: 1 }, record: { drainedSince: at(29) } })).toBe(20);
  });

  it('is a long hold from drainTimeoutMinutes, as no other drain is', () => {
    const stories = [hooked({ minutes: 19 }), hooked({ minutes: 20 }), { minutes: 20 }];
    expect(stories.map(factsOf).map(isLongHold)).toEqual([false, true, false]);
  });
});

describe('an instance that our hook does not hold', () => {
  const free = (story) => ({ isHooked: false, ...story });
  const GONE = /^gone: Its termination no longer waits for us/;
  it.each([
    ['yet is waited for', free({ ...busy, ...state('Terminating') }), /^wait: Waiting for its hook/],
    ['yet is drained', free({ ...state('Terminating'), instance: { status: 'ACTIVE' } }), /^DRAINING, then wait/],
    ['by the timeout is given up', free({ ...busy, ...state('Terminating'), minutes: 20 }), GONE],
    ['any more is given up', free({ ...busy, ...state('Terminating:Proceed') }), GONE],
    ['and that has left its group is given up', free({ ...busy, member: null, group: undefined }), GONE],
    ['needs no release', free(state('Terminating:Proceed')), /^released/],
  ])('%s', check);
});

describe('an instance whose group has lost its tag', () => {
  const untagged = (story) => ({ isHooked: false, group: { isTagged: false }, ...story });
  it.each([
    ['is watched while it has tasks', untagged({ ...job, minutes: 19 }), /^wait: .* ends within 30 minutes/],
    ['is reported after 20 minutes', untagged({ ...job, minutes: 20 }), /^cutShort: Its group has lost its tag/],
    ['is done when empty', untagged({}), /^released/],
    ['is done when it has left', untagged({ ...job, member: null }), /^gone/],
  ])('%s', check);
});

describe('an instance that may come back from a warm pool or with a new root volume', () => {
  const back = ({ record, ...story }) => ({ isHooked: false, record: { toWarmPool: true, ...record }, ...story });
  const stops = state('Warmed:Pending:Proceed');
  const early = (result) => ({ earlyRelease: { result, ending: 'timedOut', reason: 'Why' } });
  it.each([
    ['is made ACTIVE once its agent has gone', back({ ...stops, instance: agentGone }), /^ACTIVE, then released/],
    ['stays DRAINING until then', back({ ...stops, record: { emptySince: at(1) }, minutes: 10 }), WAITS],
    ['is left DRAINING if it never stops', back({ ...stops, record: { emptySince: at(1) }, minutes: 11 }), /^released/],
    ['is waited for while its group does not list it', back({ member: null }), WAITS],
    ["waits for its group's other hooks", back(state('Warmed:Pending:Wait')), /^CONTINUE, then wait: .* group's hooks/],
    [
      'is made ACTIVE when it is back',
      back({ ...state('InService'), minutes: 1 }),
      /^ACTIVE, then released: It is back/,
    ],
    ['is not on a read that may be stale', back({ ...state('InService'), minutes: 0.9 }), WAITS],
    ['is not while our hook held it just now', back({ ...state('InService'), isHooked: true }), /^CONTINUE, then wait/],
    ['reports an early release', back({ ...state('InService'), record: early('CONTINUE') }), /^ACTIVE, then timedOut/],
    ['does not come back once abandoned', back({ ...stops, record: early('ABANDON') }), /^timedOut: Why/],
    ['needs nothing once deregistered', back({ ...stops, instance: null }), /^released/],
  ])('%s', check);
});

describe('a Spot instance under notice', () => {
  it.each([
    ['is terminated when empty, so that its group replaces it', {}, /^terminate$/],
    ['leaves its daemon to the hook', { runs: { shipper: 1 } }, /^terminate$/],
    ['drains whatever it runs, in a paused cluster too', { ...job, switches: { paused: 'all' } }, WAITS],
    ['is drained again if it is ACTIVE', { ...busy, instance: { status: 'ACTIVE' } }, /^DRAINING, then wait/],
    ['is waited for though it is not registered', { instance: null, minutes: 0.1 }, WAITS],
    ['is given up if EC2 never takes it', { ...job, minutes: 20 }, /^timedOut: EC2 has not reclaimed it$/],
    ['is waited for after we detached it', { member: null }, /^wait: Waiting for EC2/],
    ['is then put back to work if EC2 never takes it', { member: null, minutes: 20 }, /^ACTIVE, then timedOut/],
  ])('%s', (_what, story, step) => {
    expect(nextStepIn({ ...story, record: { cause: 'spotInterruption' } })).toMatch(step);
  });
});
