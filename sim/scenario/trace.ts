import * as z from 'zod';

export type TracePoint = readonly [minute: number, value: number];

const column = z.union([z.string(), z.int().min(1)]).optional();

/** What settles a trace file that could be read in two ways. */
export const traceFormat = z.strictObject({
  timeColumn: column,
  valueColumn: column,
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  decimal: z.enum(['.', ',']).optional(),
  timeUnit: z.enum(['milliseconds', 'seconds', 'minutes', 'hours', 'days']).optional(),
});

export type TraceFormat = z.infer<typeof traceFormat>;

/** The tasks wanted at each minute from 0 on: linear between points, and scaled so that the run's peak is `peakTasks`. */
export function tasksByMinute(
  points: readonly TracePoint[],
  minutes: number,
  { peakTasks, minTasks }: { peakTasks: number; minTasks: number },
): number[] {
  let index = 0;
  const values = Array.from({ length: Math.ceil(minutes) }, (_, minute) => {
    while ((points[index + 1]?.[0] ?? Infinity) <= minute) index += 1;
    const [from, value] = points[index] ?? [0, 0];
    const [to, next] = points[index + 1] ?? [Infinity, value];
    return value + ((next - value) * Math.max(0, minute - from)) / (to - from);
  });
  const peak = values.reduce((a, b) => Math.max(a, b), 0) || 1;
  return values.map((value) => Math.max(minTasks, Math.round((value / peak) * peakTasks)));
}
