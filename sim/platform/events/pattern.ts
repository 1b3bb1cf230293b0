import { isRecord } from '../template';

type Test = (value: unknown) => boolean;

const refuse = (part: unknown): never => {
  throw new Error(`The simulator does not understand this part of an event pattern: ${JSON.stringify(part)}`);
};

const onText = (test: (text: string) => boolean) => (value: unknown) => typeof value === 'string' && test(value);

function compileValue(matcher: unknown): Test {
  if (Array.isArray(matcher)) return refuse(matcher);
  if (!isRecord(matcher)) return (value) => value === matcher;
  const [[operator, operand] = [], ...others] = Object.entries(matcher);
  if (others.length > 0) return refuse(matcher);
  if (operator === 'anything-but') {
    const excluded = [operand].flat().map(compileValue);
    return (value) => value !== undefined && !excluded.some((test) => test(value));
  }
  // `exists` sees only leaves.
  if (operator === 'exists') return (value) => (value !== undefined && !isRecord(value)) === operand;
  if (typeof operand !== 'string') return refuse(matcher);
  if (operator === 'prefix') return onText((text) => text.startsWith(operand));
  if (operator === 'suffix') return onText((text) => text.endsWith(operand));
  return refuse(matcher);
}

/** A list in an event matches when any of its items does. An empty one counts as absent. */
const anyItem = (test: Test) => (value: unknown) =>
  Array.isArray(value) ? (value.length > 0 ? value.some(test) : test(undefined)) : test(value);

const anyOf = (tests: Test[]) => (value: unknown) => tests.some((test) => test(value));

export function compilePattern(pattern: unknown): Test {
  if (!isRecord(pattern) || Object.keys(pattern).length === 0) return refuse(pattern);
  const fields = Object.entries(pattern).map(([field, expected]): Test => {
    if (Array.isArray(expected) && expected.length === 0) return refuse({ [field]: expected });
    if (field === '$or' && Array.isArray(expected)) return anyOf(expected.map(compilePattern));
    const test = anyItem(Array.isArray(expected) ? anyOf(expected.map(compileValue)) : compilePattern(expected));
    return (event) => test(isRecord(event) ? event[field] : undefined);
  });
  return (event) => fields.every((test) => test(event));
}
