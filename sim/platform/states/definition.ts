// The part of the Amazon States Language that the simulator runs.
import * as z from 'zod';
import { understand } from '../template';
import { path, payloadTemplate } from './paths';

export const LAMBDA_INVOKE = 'arn:aws:states:::lambda:invoke';

const comparison = z.union([
  z.strictObject({ Variable: path, StringEquals: z.string() }),
  z.strictObject({ Variable: path, BooleanEquals: z.boolean() }),
  z.strictObject({ Variable: path, NumericEquals: z.number() }),
  z.strictObject({ Variable: path, NumericGreaterThan: z.number() }),
  z.strictObject({ Variable: path, IsPresent: z.boolean() }),
]);

export type Condition = z.output<typeof comparison> | { And: Condition[] } | { Or: Condition[] } | { Not: Condition };

const condition: z.ZodType<Condition> = z.lazy(() =>
  z.union([
    comparison,
    z.strictObject({ And: z.array(condition) }),
    z.strictObject({ Or: z.array(condition) }),
    z.strictObject({ Not: condition }),
  ]),
);

const choice = z
  .looseObject({ Next: z.string(), Comment: z.string().optional() })
  .transform(({ Next, Comment: _, ...when }): unknown => ({ Next, when }))
  .pipe(z.object({ Next: z.string(), when: condition }));

const retrier = z.strictObject({
  ErrorEquals: z.array(z.string()),
  IntervalSeconds: z.int().positive().default(1),
  MaxAttempts: z.int().default(3),
  BackoffRate: z.number().default(2),
  MaxDelaySeconds: z.int().optional(),
  JitterStrategy: z.enum(['FULL', 'NONE']).optional(),
});

const ResultPath = path.nullable().default('$');
const commented = { Comment: z.string().optional() };
const filtered = { ...commented, InputPath: path.default('$'), OutputPath: path.default('$') };
const flowing = { ...filtered, Next: z.string().optional(), End: z.literal(true).optional() };
const producing = { ...flowing, Parameters: payloadTemplate.optional(), ResultPath };

const state = z.discriminatedUnion('Type', [
  z.strictObject({
    Type: z.literal('Task'),
    ...producing,
    Resource: z.union([z.literal(LAMBDA_INVOKE), z.string().startsWith('arn:aws:lambda:')]),
    ResultSelector: payloadTemplate.optional(),
    TimeoutSeconds: z.int().optional(),
    Retry: z.array(retrier).default([]),
    Catch: z.array(z.strictObject({ ErrorEquals: z.array(z.string()), Next: z.string(), ResultPath })).default([]),
  }),
  z.strictObject({ Type: z.literal('Pass'), ...producing, Result: z.unknown().optional() }),
  z.strictObject({ Type: z.literal('Wait'), ...flowing, Seconds: z.int().optional(), SecondsPath: path.optional() }),
  z.strictObject({ Type: z.literal('Choice'), ...filtered, Choices: z.array(choice), Default: z.string().optional() }),
  z.strictObject({ Type: z.literal('Succeed'), ...filtered }),
  z.strictObject({
    Type: z.literal('Fail'),
    ...commented,
    Error: z.string().optional(),
    ErrorPath: path.optional(),
    Cause: z.string().optional(),
    CausePath: path.optional(),
  }),
]);

const definition = z.strictObject({
  ...commented,
  QueryLanguage: z.literal('JSONPath').optional(),
  StartAt: z.string(),
  TimeoutSeconds: z.int().optional(),
  States: z.record(z.string().max(80), state),
});

export type Definition = z.output<typeof definition>;
export type State = z.output<typeof state>;
export type StateOf<Type> = Extract<State, { Type: Type }>;

function successors(from: State): (string | undefined)[] {
  if (from.Type === 'Succeed' || from.Type === 'Fail') return [];
  if (from.Type === 'Choice') return [...from.Choices.map(({ Next }) => Next), ...(from.Default ? [from.Default] : [])];
  return [...(from.End ? [] : [from.Next]), ...(from.Type === 'Task' ? from.Catch.map(({ Next }) => Next) : [])];
}

export function parseDefinition(json: string, machine: string): Definition {
  const parsed = understand(definition, JSON.parse(json), `the definition of ${machine}`);
  for (const name of [parsed.StartAt, ...Object.values(parsed.States).flatMap(successors)]) {
    if (!name || !parsed.States[name]) throw new Error(`${machine} leads to a state that it does not have: ${name}`);
  }
  return parsed;
}
