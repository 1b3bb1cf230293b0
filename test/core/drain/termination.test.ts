import { describe, expect, it } from 'vitest';
import { terminationOf } from '../../../lambdas/core/drain/termination';
import { MINUTE, SECOND } from '../../../lambdas/core/util/time';
import { cluster, drain, NOW, ZONES } from '../../support/clusters';

/** What becomes of the drained i-1, in a group with an instance for each letter of `zones`. */
function outcomeOf({ zones = 'aabb', cause = 'scaleIn', group, changes = {}, others = [], onDemand, ...more }) {
  const instances = [...zones].map((letter, index) => ({ zone: `us-east-1${letter}`, ...changes[`i-${index + 1}`] }));
  const read = cluster({ groups: [{ zones: ZONES.slice(0, new Set(zones).size), ...group }], instances });
  const own = drain('i-1', { cause, ...more.record });
  const seen = { instance: read.instances.find(({ id }) => id === 'i-1'), tasks: [], services: [] };
  const drains = [own, ...others];
  const how = terminationOf({ drain: own, seen, group: read.groups[0], onDemand, drains, now: NOW, ...more.facts });
  if (!how.kind) return { true: 'shrinks', false: 'is replaced' }[how.decrement];
  return `${how.undo?.ending ?? how.verdict ?? how.kind}: ${(how.undo ?? how).reason}`;
}

const check = (_what, story, outcome) => expect(outcomeOf(story)).toMatch(outcome);
const terminated = (id, secondsAgo) => drain(id, { phase: 'terminating', terminatedAt: NOW - secondsAgo * SECOND });
const leaving = { member: { lifecycleState: 'Terminating' } };
const pinned = { member: { protectedFromScaleIn: true } };

describe('terminating a drained instance', () => {
  const unsized = { facts: { group: undefined } };
  it.each([
    ['lowers the size of its group', {}, 'shrinks'],
    ['is not for us where we do not set the size', unsized, 'undone: We do not set the size'],
    ['is left to EC2 there after a Spot notice', { ...unsized, cause: 'spotInterruption' }, 'released: We do not'],
    ['waits when its group is already ending it', { changes: { 'i-1': leaving } }, 'wait: It is no longer in service'],
    ['waits when it has left its group', { changes: { 'i-1': { group: 'other' } } }, 'wait: It is no longer in'],
    ['is undone when it has become protected', { changes: { 'i-1': pinned } }, 'undone: It is protected'],
    ['is taken back at the minimum', { group: { min: 4 } }, 'takenBack: Its group is at its minimum'],
    ['keeps the size at the minimum if it has to go', { group: { min: 4 }, cause: 'replace' }, 'is replaced'],
  ])('%s', check);
});

describe('with an On-Demand base of two, an instance', () => {
  const base = { zones: 'aaaa', group: { mix: { onDemandBase: 2 } } };
  const three = { ...base, onDemand: ['i-1', 'i-2', 'i-3'] };
  const AT_BASE = 'takenBack: Its group is at its On-Demand base';
  it.each([
    ['goes if two others are On-Demand', three, 'shrinks'],
    ['stays if only one is', { ...base, onDemand: ['i-1', 'i-2'] }, AT_BASE],
    ['is replaced then if it has to go', { ...base, onDemand: ['i-1', 'i-2'], cause: 'replace' }, 'is replaced'],
    ['goes if it is Spot', { ...base, onDemand: ['i-2'] }, 'shrinks'],
    ['does not count on one that is ending', { ...three, changes: { 'i-2': leaving } }, AT_BASE],
    ['does not count on one that we have just terminated', { ...three, others: [terminated('i-2', 44)] }, AT_BASE],
    ['counts on one whose termination never showed', { ...three, others: [terminated('i-2', 45)] }, 'shrinks'],
    ['waits until a decision has noted which they are', base, 'wait: Its group has a new On-Demand base'],
    [
      'goes if it never registered',
      { ...base, cause: 'replace', changes: { 'i-1': { unregistered: true } } },
      'shrinks',
    ],
  ])('%s', check);
});

describe('an instance in the emptiest zone', () => {
  const tilted = (story = {}) => ({ zones: 'aabbb', ...story });
  const broken = (instance, group = {}) => tilted({ cause: 'replace', changes: { 'i-1': instance }, group });
  const raised = (minutesAgo, more = {}) =>
    tilted({
      ...{ cause: 'replace', record: { startedAt: NOW - 20 * MINUTE } },
      ...{ facts: { raisedAt: NOW - minutesAgo * MINUTE }, ...more },
    });
  const NEVER = 'takenBack: Without it the zones would be out of balance';
  const LATER = 'wait: Instances in other zones go first';
  it.each([
    ['is taken back', tilted(), NEVER],
    ['is taken back although its agent is away', tilted({ changes: { 'i-1': { agentConnected: false } } }), NEVER],
    ['has its replacement undone', tilted({ cause: 'replace' }), 'undone: Without it the zones'],
    ['waits instead while its group grows', raised(9), 'wait: Waiting for a launch'],
    ['does not wait long for that', raised(10), 'undone: Without it'],
    ['does not wait for launches from before its drain', raised(2, { record: { startedAt: NOW } }), 'undone'],
    ['does not wait in a full group', raised(9, { group: { max: 5 } }), 'undone: Without it'],
    ['does not wait in a scale-in', raised(9, { cause: 'scaleIn' }), NEVER],
    ['goes where AZRebalance is suspended', tilted({ group: { suspendedProcesses: ['AZRebalance'] } }), 'shrinks'],
    ['goes under a Spot notice', tilted({ cause: 'spotInterruption' }), 'shrinks'],
    ['goes if the extra one of the fullest is ending', tilted({ changes: { 'i-3': leaving } }), 'shrinks'],
    ['waits for a drain in the fullest', tilted({ others: [drain('i-3')] }), LATER],
    ['waits for one in each of the fullest', { zones: 'abbcc', others: [drain('i-2'), drain('i-4')] }, LATER],
    ['does not wait for only one of those', { zones: 'abbcc', others: [drain('i-2')] }, NEVER],
    ['does not wait for drains that cannot go either', { zones: 'abccc', others: [drain('i-2'), drain('i-3')] }, NEVER],
    ['does not wait for one that is being undone', tilted({ others: [drain('i-3', { phase: 'undoing' })] }), NEVER],
    ['does not wait for one that is parked', tilted({ others: [drain('i-3', { cause: 'park' })] }), NEVER],
    ['does not wait for one that is protected', tilted({ others: [drain('i-3')], changes: { 'i-3': pinned } }), NEVER],
    ['is replaced if its agent is gone', broken({ agentConnected: false }), 'is replaced'],
    ['is replaced if it never registered', broken({ unregistered: true }), 'is replaced'],
    ['is replaced if it never got past REGISTERING', broken({ status: 'REGISTERING' }), 'is replaced'],
    ['makes way at once then in a full group', broken({ agentConnected: false }, { max: 5 }), 'shrinks'],
  ])('%s', check);

  it('waits while a termination in its own zone may have worked without showing', () => {
    expect(outcomeOf({ others: [terminated('i-2', 10), terminated('i-3', 10)] })).toBe(LATER);
    expect(outcomeOf({ others: [terminated('i-2', 45)] })).toBe('shrinks');
    expect(outcomeOf({ record: terminated('i-1', 10) })).toBe('shrinks');
  });
});
