import { randomBytes, randomUUID } from 'node:crypto';
import { PutItemCommand, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { createCache } from '../../../lambdas/aws/table/cache';
import { START_TIME } from '../../../sim/cloud';
import { BACKENDS, runtimeOn, TABLE } from './backends';

const noise = (bytes) => randomBytes(bytes).toString('base64');

describe.each(BACKENDS)('on $name', ({ open }) => {
  let backend, key;
  beforeAll(async () => {
    backend = await open();
  });
  afterAll(() => backend.close());
  beforeEach(() => {
    key = randomUUID();
  });

  function user(options = {}, time = START_TIME) {
    const runtime = runtimeOn(backend, options);
    runtime.clock.time = time;
    return createCache(runtime, TABLE);
  }

  test.each([10, 10_000, 1_500_000])('a value of %d bytes comes back whole until it expires', async (bytes) => {
    const value = { text: noise(bytes) };
    expect(await user().get(key)).toBeUndefined();
    await user().put(key, value, 1000);
    expect(await user({}, START_TIME + 999).get(key, START_TIME - 1)).toEqual({ value, writtenAt: START_TIME });
    expect(await user().get(key, START_TIME)).toBe('unchanged');
    expect(await user({}, START_TIME + 1000).get(key, START_TIME)).toBeUndefined();
  });

  test('a reader gets the old value at every step of a write, and the new one after it', async () => {
    const [old, next] = [noise(400_000), noise(400_000)];
    await user().put(key, old, 1000);
    const seen = [];
    const look = async () => void seen.push((await user().get(key)).value);
    await user({ before: look }, START_TIME + 1).put(key, next, 1000);
    await look();
    expect(seen.map((value) => [old, next].indexOf(value))).toEqual([0, 0, 0, 1]);
  });

  test('a slow writer does not replace a later entry', async () => {
    await user({}, START_TIME + 5).put(key, 'later', 1000);
    await user().put(key, 'earlier', 1000);
    expect((await user().get(key)).value).toBe('later');
  });

  test('a claim belongs to one caller until it is given up or runs out', async () => {
    const [first, second, late] = [user({ losesReplies: true }), user(), user({}, START_TIME + 100)];
    expect([await first.claim(key, 100), await second.claim(key, 100)]).toEqual([true, false]);
    await first.unclaim(key);
    expect([await second.claim(key, 100), await late.claim(key, 100)]).toEqual([true, true]);
    await second.unclaim(key);
    expect(await first.claim(key, 100)).toBe(false);
  });

  const names = { ExpressionAttributeNames: { '#a': 'a' } };
  test.each([
    ['a reserved word', { UpdateExpression: 'REMOVE name' }],
    ['an unused name', { UpdateExpression: 'REMOVE #a', ExpressionAttributeNames: { '#a': 'a', '#b': 'b' } }],
    ['an undefined value', { UpdateExpression: 'SET #a = :a', ...names }],
    ['an empty map of values', { UpdateExpression: 'REMOVE #a', ...names, ExpressionAttributeValues: {} }],
    ['an empty set', { UpdateExpression: 'ADD #a :a', ...names, ExpressionAttributeValues: { ':a': { SS: [] } } }],
    ['one path twice', { UpdateExpression: 'REMOVE #a, #a', ...names }],
    [
      'doubled parentheses',
      { UpdateExpression: 'REMOVE #a', ConditionExpression: '((attribute_not_exists(#a)))', ...names },
    ],
  ])('the table refuses %s', async (_, input) => {
    const command = new UpdateItemCommand({ TableName: TABLE, Key: { pk: { S: key }, sk: { S: 's' } }, ...input });
    await expect(backend.send(command)).rejects.toMatchObject({ name: 'ValidationException' });
  });

  test('the table refuses an item over 400 KB', async () => {
    const Item = { pk: { S: key }, sk: { S: 's' }, data: { B: new Uint8Array(400 * 1024) } };
    await expect(backend.send(new PutItemCommand({ TableName: TABLE, Item }))).rejects.toThrow(/Item size/);
  });
});
