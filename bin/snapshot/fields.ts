import * as z from 'zod';

/** In the year 5138. A larger number is in milliseconds. */
const LATEST_EPOCH_SECONDS = 1e11;

export const name = z.string().min(1, 'expected a name');
export const text = z.string().optional();
export const count = z.int().min(0);
export const list = <Shape extends z.ZodRawShape>(shape: Shape) => z.array(z.object(shape)).optional();

function toDate(value: unknown): unknown {
  if (typeof value === 'number' && value >= 0 && value < LATEST_EPOCH_SECONDS)
    return new Date(Math.round(value * 1000));
  if (typeof value !== 'string' || !/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(value)) return value;
  // Left alone, a time without an offset would be read in this machine's zone.
  return new Date(/(Z|[+-]\d\d:?\d\d)$/i.test(value) ? value : `${value}Z`);
}

export const time = z.preprocess(toDate, z.date('expected an ISO time or epoch seconds'));
