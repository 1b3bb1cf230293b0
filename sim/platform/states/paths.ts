import * as z from 'zod';
import { namedError } from '../errors';
import { isRecord } from '../template';

/** Only fields: no indexes, filters or intrinsic functions. */
export const path = z.string().regex(/^\$\$?(\.\w+)*$/);

function isPayloadTemplate(template: unknown): boolean {
  if (!isRecord(template)) return true;
  return Object.entries(template).every(([key, value]) =>
    key.endsWith('.$') ? path.safeParse(value).success : isPayloadTemplate(value),
  );
}

export const payloadTemplate = z.record(z.string(), z.unknown()).refine(isPayloadTemplate, 'Only plain paths');

export function find(at: string, data: unknown, context: unknown): unknown {
  const [root, ...fields] = at.split('.');
  return fields.reduce((value, field) => (isRecord(value) ? value[field] : undefined), root === '$' ? data : context);
}

export function select(at: string, data: unknown, context: unknown): unknown {
  const value = find(at, data, context);
  if (value === undefined) throw namedError('States.Runtime', `The path ${at} could not be found in the input`);
  return value;
}

export function fill(template: unknown, data: unknown, context: unknown): unknown {
  if (!isRecord(template)) return template;
  return Object.fromEntries(
    Object.entries(template).map(([key, value]) =>
      key.endsWith('.$') ? [key.slice(0, -2), select(String(value), data, context)] : [key, fill(value, data, context)],
    ),
  );
}

/** What `ResultPath` does. */
export function place(at: string | null, data: unknown, result: unknown): unknown {
  const into = (target: unknown, [field, ...rest]: string[]): unknown => {
    if (field === undefined) return result;
    if (!isRecord(target)) throw namedError('States.ResultPathMatchFailure', `Unable to apply ResultPath ${at}`);
    return { ...target, [field]: into(target[field] ?? {}, rest) };
  };
  return at === null ? data : into(data, at.split('.').slice(1));
}
