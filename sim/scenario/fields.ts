// The kinds of value in a scenario. YAML turns 8080 and true into non-strings, and people quote numbers.
import * as z from 'zod';
import { nearest } from '../../lambdas/core/settings/spelling';
import { MAX_MINUTES } from './limits';

export function suggest(typed: string, names: readonly string[]): string {
  const meant = nearest(typed.slice(0, 100), names);
  return meant ? `did you mean ${meant}?` : `choose from ${names.join(', ')}`;
}

/** An object that refuses unknown keys, and suggests the right one. */
export const fields = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? suggest(issue.keys[0] ?? '', Object.keys(shape)) : undefined,
  });

const unquoted = (value: unknown) =>
  typeof value === 'string' && /^\s*\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;

export const amount = (max: number, min = 0) => z.preprocess(unquoted, z.number().min(min).max(max));
export const count = (max: number, min = 0) => z.preprocess(unquoted, z.int().min(min).max(max));
export const list = <Item extends z.ZodType>(item: Item, min = 0) =>
  z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item).min(min));

const quoted = (value: unknown) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value);

export const name = z.preprocess(quoted, z.string().min(1).max(255));
export const flag = z.boolean();
export const tags = z.record(z.string(), z.preprocess(quoted, z.string()));
export const minute = amount(MAX_MINUTES);
export const seconds = amount(MAX_MINUTES * 60);
export const cpu = count(2 ** 20);
export const memory = count(2 ** 25);
export const os = z.enum(['linux', 'windows']);
export const zone = z.string().regex(/^us-east-1[a-f]$/, 'must be a zone from us-east-1a to us-east-1f');
export const port = z.preprocess(
  (value) => (typeof value === 'number' ? `tcp/${value}` : value),
  z.string().regex(/^(tcp|udp)\/\d{1,5}$/, 'must be a port like 8080, tcp/8080 or udp/53'),
);
