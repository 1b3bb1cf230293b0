import { describe, expect, test } from 'vitest';
import { VirtualClock } from '../../../sim/clock';
import { compilePattern } from '../../../sim/platform/events/pattern';
import { Iam } from '../../../sim/platform/iam';
import { Journal } from '../../../sim/platform/journal';

test.each([
  [{ a: ['x', 'y'] }, { a: 'y' }, { a: 'Y' }],
  [{ a: ['x'] }, { a: ['w', 'x'] }, { a: [] }],
  [
    { a: { b: [1] }, c: [true] },
    { a: [{ b: 1 }], c: true },
    { a: { b: '1' }, c: true },
  ],
  [{ a: [{ prefix: 'service:' }] }, { a: 'service:web' }, { a: 'family:service:' }],
  [{ a: [{ suffix: '/prod' }] }, { a: 'cluster/prod' }, { a: 'cluster/prod2' }],
  [{ a: [{ 'anything-but': ['x'] }] }, { a: 'y' }, {}],
  [{ a: [{ exists: false }] }, {}, { a: null }],
  [{ $or: [{ a: [1] }, { b: [2] }] }, { b: 2 }, { a: 2 }],
])('the pattern %j matches %j and not %j', (pattern, matching, other) => {
  expect([matching, other].map(compilePattern(pattern))).toEqual([true, false]);
});

describe('IAM', () => {
  const allow = { Effect: 'Allow', Action: 'ecs:Describe*', Resource: 'arn:a.b/*' };
  function permits(statements, request) {
    const iam = new Iam(new VirtualClock(0), new Journal());
    iam.attach('policy', ['role'], { Version: '2012-10-17', Statement: statements });
    return iam.permits('test', 'role', { action: 'ecs:DescribeTasks', resource: 'arn:a.b/c', context: {}, ...request });
  }

  test('allows only the actions and resources named, unless a statement denies them', () => {
    expect(permits([allow], {})).toBe(true);
    expect(permits([allow], { action: 'ecs:StopTask' })).toBe(false);
    expect(permits([allow], { resource: 'arn:axb/c' })).toBe(false);
    expect(permits([allow, { ...allow, Effect: 'Deny' }], {})).toBe(false);
  });

  test.each([
    ['StringEquals', 'a*', 'a*', 'ab'],
    ['StringEquals', 'a', 'a', undefined],
    ['StringEqualsIfExists', 'a', undefined, 'b'],
    ['StringNotEquals', 'a', undefined, 'a'],
    ['StringLike', 'a?', 'ab', 'abc'],
    ['ForAllValues:StringEquals', ['a', 'b'], [], ['a', 'c']],
    ['ForAnyValue:StringEquals', ['a', 'b'], ['a', 'c'], []],
    ['Null', 'false', 'a', undefined],
  ])('%s %j allows %j and not %j', (operator, allowed, good, bad) => {
    const statement = { ...allow, Condition: { [operator]: { 'ecs:Key': allowed } } };
    expect([good, bad].map((value) => permits([statement], { context: { 'ecs:key': value } }))).toEqual([true, false]);
  });

  test('refuses an operator that it does not know', () => {
    expect(() => permits([{ ...allow, Condition: { NumericLessThan: { a: '1' } } }], {})).toThrow(/NumericLessThan/);
  });
});
