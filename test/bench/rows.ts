/** One figure. Without a target it is there to explain the others. */
export interface Row {
  readonly measure: string;
  readonly figure: string;
  readonly target?: string;
  readonly met?: boolean;
}

const shown = (value: number, unit: string): string => {
  const digits = value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 2 : 1 });
  return unit === '$' ? `$${value.toFixed(2)}` : `${digits} ${unit}`.trim();
};

export const note = (measure: string, value: number, unit = ''): Row => ({ measure, figure: shown(value, unit) });

export const atMost = (measure: string, value: number, most: number, unit = ''): Row => ({
  ...note(measure, value, unit),
  target: `at most ${shown(most, unit)}`,
  met: value <= most,
});

export const atLeast = (measure: string, value: number, least: number): Row => ({
  ...note(measure, value),
  target: `at least ${least}`,
  met: value >= least,
});

export function table(rows: readonly Row[]): string {
  const cells = rows.map(({ measure, figure, target = '', met }) => {
    const verdict = met ? 'met' : 'MISSED';
    return [measure, figure, target, met === undefined ? '' : verdict];
  });
  const width = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  return cells.map((row) => `  ${row.map((cell, at) => cell.padEnd(width(at))).join('  ')}`.trimEnd()).join('\n');
}

/** By nearest rank. Of no values it is NaN, which meets no target. */
export const percentile = (values: readonly number[], percent: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN;

/** Of all the process's threads, so it includes the compiler and the garbage collector. */
export function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}
