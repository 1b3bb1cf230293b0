/** Control characters could move the cursor or retitle the window, and direction marks could reorder a line. */
export const printable = (text: string): string =>
  text.replace(/[\t\n\r]/g, ' ').replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/** Lines up the cells of each column. Those listed in `right` are aligned to the right. */
export function columns(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const widths: number[] = [];
  const cleaned = rows.map((row) => row.map(printable));
  for (const row of cleaned) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const pad = (cell: string, column: number) =>
    cell[right.includes(column) ? 'padStart' : 'padEnd'](widths[column] ?? 0);
  return cleaned.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd());
}

/** A heading and its lines after a blank line, or nothing if there are no lines. */
export const section = (heading: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : ['', heading, ...lines];

export const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
