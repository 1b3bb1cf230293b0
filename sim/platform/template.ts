import * as z from 'zod';

export const STACK_NAME = 'EcsHeadroom';

interface Resource {
  Type: string;
  Properties?: Record<string, unknown>;
  DependsOn?: string | string[];
}

export interface Template {
  Description?: string;
  Resources: Record<string, Resource>;
  Outputs?: Record<string, { Value: unknown; Description?: string }>;
}

/** Schemas here are strict, so that what the simulator would get wrong by ignoring it stops the run instead. */
export function understand<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new Error(`The simulator does not understand ${subject}:\n${z.prettifyError(result.error)}`);
}

/** Policies and templates give a list of one as the item itself. */
export const oneOrMany = <T>(item: z.ZodType<T>) => z.union([z.array(item), item.transform((one) => [one])]);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
