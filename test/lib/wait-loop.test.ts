import validate from 'asl-validator';
import { describe, expect, it } from 'vitest';
import { DRAIN_ENDINGS, HOOK_HEARTBEAT_SECONDS, PENDING_ENDINGS } from '../../lambdas/core/names';
import { install } from './deployed';

describe.each([
  ['pending', 'recheck', PENDING_ENDINGS],
  ['drain', 'lifecycle', DRAIN_ENDINGS],
])('the %s machine', (machine, checker, endings) => {
  const definitionIn = (stack) =>
    JSON.parse(
      stack.all('StepFunctions::StateMachine').find((m) => m.StateMachineName.endsWith(machine)).DefinitionString,
    );

  it('passes asl-validator', () => {
    expect(validate(definitionIn(install()), { checkArn: false }).errorsText()).toBe('');
  });

  it('loops while told to wait, ends where the verdict says, and fails on any other', () => {
    const stack = install();
    const { StartAt, States } = definitionIn(stack);
    const after = (verdict) =>
      States.Verdict.Choices.find((c) => c.StringEquals === verdict)?.Next ?? States.Verdict.Default;
    const wait = States[after('wait')];

    // The record of a launch ends without waiting.
    expect(StartAt).toBe(checker === 'recheck' ? 'Verdict' : 'Wait');
    expect(wait.SecondsPath).toBe('$.waitSeconds');
    expect(States[wait.Next]).toMatchObject({ Resource: stack.handler(checker).arn, Next: 'Verdict' });
    expect(Object.keys(endings).map(after)).toEqual(Object.values(endings));
    for (const name of Object.values(endings)) expect(States[name].Type).toBe('Succeed');
    expect(States[after('from a later release')].Type).toBe('Fail');
  });
});

it("retries a drain's check that hangs before the hook's heartbeat is due", () => {
  const stack = install();
  const [retry] = JSON.parse(stack.all('StepFunctions::StateMachine')[1].DefinitionString).States.Check.Retry;

  expect(retry.ErrorEquals).toEqual(['States.ALL']);
  expect(stack.handler('lifecycle').Timeout + retry.MaxDelaySeconds).toBeLessThan(HOOK_HEARTBEAT_SECONDS);
});
