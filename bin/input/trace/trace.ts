import { InputError } from '../../../lambdas/core/errors';
import type { TraceFormat, TracePoint } from '../../../sim/scenario/trace';
import { type Cell, cellFault } from './cell';
import { findColumns, isBlank } from './columns';
import { isDate, readDates } from './dates';
import { isNumber, readNumbers } from './numbers';
import { readTable, type Table } from './table';

const UNIT_MS = { milliseconds: 1, seconds: 1000, minutes: 60_000, hours: 3_600_000, days: 86_400_000 } as const;
/** Epoch seconds passed this in 1973, so a smaller number counts from some other start. */
const EPOCH_SECONDS_FROM = 1e8;
/** The hour in which clocks go back repeats a few times. More than this share is a second series. */
const MAX_REPEATED_SHARE = 0.1;

/** The rows of a CSV file in order of time, in minutes from the first. */
export function parseTrace(text: string, format: TraceFormat = {}): TracePoint[] {
  const table = readTable(text);
  refuseSplitCells(table);
  const { time, value } = findColumns(table, format);
  const rows = table.rows.filter((row) => !isBlank(row.cells[value] ?? ''));
  const cellsOf = (columns: number[]): Cell[] =>
    rows.map(({ line, cells }) => ({ line, text: columns.map((column) => cells[column] ?? '').join(' ') }));
  const marks = { decimal: format.decimal, usual: table.separator === ',' ? ('.' as const) : undefined };

  const timeCells = cellsOf(time);
  const times = timeCells.every(({ text }) => isDate(text) || !isNumber(text))
    ? readDates(timeCells, format.dateOrder)
    : readCounts(timeCells, readNumbers(timeCells, marks), format.timeUnit, table.header[time[0] ?? 0]);
  const valueCells = cellsOf([value]);
  const values = readNumbers(valueCells, marks);
  const negative = valueCells[values.findIndex((number) => number < 0)];
  if (negative) throw cellFault(negative, 'is negative, and demand cannot be');
  return toPoints(timeCells, times, values);
}

function refuseSplitCells({ header, rows, separator }: Table): void {
  const width = header.length || rows[0]?.cells.length;
  const wide = rows.find(({ cells }) => cells.slice(width).some(isNumber));
  if (!wide) return;
  const cell = { line: wide.line, text: wide.cells.join(separator) };
  throw cellFault(cell, `has more than ${width} columns. Put quotes around a number that has "${separator}" in it`);
}

/** Times that are plain numbers: epoch times, a spreadsheet's day numbers, or a count in some unit. */
function readCounts(cells: Cell[], counts: number[], unit: TraceFormat['timeUnit'], name = ''): number[] {
  const scaled = (milliseconds: number) => counts.map((count) => Math.round(count * milliseconds));
  if (unit) return scaled(UNIT_MS[unit]);
  const least = counts.reduce((a, b) => Math.min(a, b));
  const thousands = (count: number) => Math.floor(Math.log10(count / EPOCH_SECONDS_FROM) / 3);
  if (least >= EPOCH_SECONDS_FROM) return counts.map((count) => Math.round((count * 1000) / 1000 ** thousands(count)));
  const named = Object.entries(UNIT_MS).find(([plural]) => name.toLowerCase().includes(plural.slice(0, -1)));
  if (named) return scaled(named[1]);
  const areDayNumbers = counts.every((count) => count > 30_000 && count < 60_000) && !counts.every(Number.isInteger);
  if (areDayNumbers) return counts.map((days) => Math.round(days * 86_400) * 1000);
  const cell = cells[counts.indexOf(least)] ?? { line: 1, text: '' };
  throw cellFault(cell, `is a time in no known unit. Give the trace timeUnit: ${Object.keys(UNIT_MS).join(', ')}`);
}

function toPoints(cells: Cell[], times: number[], values: number[]): TracePoint[] {
  const peaks = new Map<number, number>();
  const repeated = cells.filter((_, row) => {
    const [time = 0, value = 0] = [times[row], values[row]];
    const earlier = peaks.get(time) ?? value;
    peaks.set(time, Math.max(earlier, value));
    return earlier !== value;
  });
  if (repeated[0] && repeated.length > cells.length * MAX_REPEATED_SHARE) {
    throw cellFault(repeated[0], 'comes twice, with different values. Keep one series in the file');
  }
  const sorted = [...peaks].sort(([a], [b]) => a - b);
  const start = sorted[0]?.[0];
  if (start === undefined || sorted.length < 2) throw new InputError('a trace needs values at two times at least');
  return sorted.map(([time, value]) => [(time - start) / UNIT_MS.minutes, value]);
}
