import { asError, namedError } from '../errors';
import { isRecord } from '../template';
import { type Condition, type Definition, LAMBDA_INVOKE, type State, type StateOf } from './definition';
import { fill, find, place, select } from './paths';

/** Once an execution is stopped, its promises never settle. */
export interface Surroundings {
  /** What `$$` holds. */
  readonly context: unknown;
  sleep(milliseconds: number): Promise<void>;
  invoke(functionArn: string, payload: unknown, timeoutSeconds: number | undefined): Promise<unknown>;
  random(): number;
  /** On entering a state, and on each retry, which AWS charges alike. */
  onTransition(state: string): void;
  onTaskOutput(output: unknown): void;
}

interface Step {
  readonly output: unknown;
  readonly next: string | undefined;
}

export const MAX_PAYLOAD_BYTES = 256 * 1024;
const MAX_HISTORY_EVENTS = 25_000;
const EVENTS_PER_STATE = 2;
const EVENTS_PER_ATTEMPT = 3;

function handles(names: readonly string[], { name }: Error): boolean {
  if (name === 'States.Runtime') return false;
  if (names.includes(name)) return true;
  if (name === 'States.DataLimitExceeded') return false;
  return names.includes('States.ALL') || (names.includes('States.TaskFailed') && name !== 'States.Timeout');
}

function withinLimit(data: unknown): unknown {
  if (Buffer.byteLength(JSON.stringify(data)) <= MAX_PAYLOAD_BYTES) return data;
  throw namedError('States.DataLimitExceeded', 'The result has a size exceeding the maximum number of bytes');
}

/** Runs one execution. It fails by throwing an error with the name that Step Functions would give. */
export class Interpreter {
  private events = 1;

  constructor(
    private readonly definition: Definition,
    private readonly surroundings: Surroundings,
  ) {}

  async run(input: unknown): Promise<unknown> {
    let step: Step = { output: input, next: this.definition.StartAt };
    while (step.next !== undefined) {
      const state = this.definition.States[step.next];
      if (!state) throw namedError('States.Runtime', `There is no state named ${step.next}`);
      this.surroundings.onTransition(step.next);
      this.count(EVENTS_PER_STATE);
      step = await this.enter(step.next, state, step.output);
    }
    return step.output;
  }

  private async enter(name: string, state: State, raw: unknown): Promise<Step> {
    if (state.Type === 'Fail') {
      const text = (at: string | undefined, fixed = '') => (at ? String(this.select(at, raw)) : fixed);
      throw namedError(text(state.ErrorPath, state.Error), text(state.CausePath, state.Cause));
    }
    const input = this.select(state.InputPath, raw);
    const leave = (data: unknown, next?: string) => ({ output: this.select(state.OutputPath, data), next });
    switch (state.Type) {
      case 'Succeed':
        return leave(input);
      case 'Pass':
        return leave(place(state.ResultPath, raw, state.Result ?? this.fill(state.Parameters, input)), state.Next);
      case 'Choice': {
        const next = state.Choices.find(({ when }) => this.holds(when, input))?.Next ?? state.Default;
        if (!next) throw namedError('States.NoChoiceMatched', `No choice of ${name} matched`);
        return leave(input, next);
      }
      case 'Wait': {
        const seconds = state.SecondsPath ? this.select(state.SecondsPath, input) : state.Seconds;
        if (typeof seconds !== 'number' || !Number.isInteger(seconds) || seconds < 0) {
          throw namedError('States.Runtime', `${name} cannot wait for ${JSON.stringify(seconds)} seconds`);
        }
        await this.surroundings.sleep(seconds * 1000);
        return leave(input, state.Next);
      }
      case 'Task':
        try {
          const result = this.fill(state.ResultSelector, await this.retrying(name, state, input));
          const step = leave(place(state.ResultPath, raw, result), state.Next);
          this.surroundings.onTaskOutput(withinLimit(step.output));
          return step;
        } catch (thrown) {
          const error = asError(thrown);
          const catcher = state.Catch.find(({ ErrorEquals }) => handles(ErrorEquals, error));
          if (!catcher) throw error;
          return {
            output: place(catcher.ResultPath, raw, { Error: error.name, Cause: error.message }),
            next: catcher.Next,
          };
        }
    }
  }

  private async retrying(name: string, task: StateOf<'Task'>, input: unknown): Promise<unknown> {
    const retries = new Map<unknown, number>();
    for (;;) {
      this.count(EVENTS_PER_ATTEMPT);
      try {
        return withinLimit(await this.invoke(task, this.fill(task.Parameters, input)));
      } catch (error) {
        const retrier = task.Retry.find(({ ErrorEquals }) => handles(ErrorEquals, asError(error)));
        const made = retries.get(retrier) ?? 0;
        if (!retrier || made >= retrier.MaxAttempts) throw error;
        retries.set(retrier, made + 1);
        const seconds = Math.min(
          retrier.IntervalSeconds * retrier.BackoffRate ** made,
          retrier.MaxDelaySeconds ?? Infinity,
        );
        await this.surroundings.sleep(
          seconds * 1000 * (retrier.JitterStrategy === 'FULL' ? this.surroundings.random() : 1),
        );
        this.surroundings.onTransition(name);
      }
    }
  }

  private async invoke({ Resource, TimeoutSeconds }: StateOf<'Task'>, parameters: unknown): Promise<unknown> {
    if (Resource !== LAMBDA_INVOKE) return this.surroundings.invoke(Resource, parameters, TimeoutSeconds);
    const { FunctionName, Payload = {}, ...others } = isRecord(parameters) ? parameters : {};
    if (typeof FunctionName !== 'string' || Object.keys(others).length > 0) {
      throw namedError('States.Runtime', 'The simulator understands only the parameters FunctionName and Payload');
    }
    const reply = await this.surroundings.invoke(FunctionName, Payload, TimeoutSeconds);
    return { ExecutedVersion: '$LATEST', Payload: reply, StatusCode: 200 };
  }

  private holds(when: Condition, input: unknown): boolean {
    if ('And' in when) return when.And.every((part) => this.holds(part, input));
    if ('Or' in when) return when.Or.some((part) => this.holds(part, input));
    if ('Not' in when) return !this.holds(when.Not, input);
    if ('IsPresent' in when)
      return (find(when.Variable, input, this.surroundings.context) !== undefined) === when.IsPresent;
    const value = this.select(when.Variable, input);
    if ('StringEquals' in when) return value === when.StringEquals;
    if ('BooleanEquals' in when) return value === when.BooleanEquals;
    if ('NumericEquals' in when) return value === when.NumericEquals;
    return typeof value === 'number' && value > when.NumericGreaterThan;
  }

  private select(at: string, data: unknown): unknown {
    return select(at, data, this.surroundings.context);
  }

  private fill(template: unknown, data: unknown): unknown {
    return template === undefined ? data : fill(template, data, this.surroundings.context);
  }

  private count(events: number): void {
    this.events += events;
    if (this.events < MAX_HISTORY_EVENTS) return;
    throw namedError(
      'States.Runtime',
      `The execution reached the maximum number of history events (${MAX_HISTORY_EVENTS}).`,
    );
  }
}
