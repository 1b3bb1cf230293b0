import { type Cell, cellFault } from './cell';

type Mark = '.' | ',';

const SPELLINGS: Readonly<Record<Mark, RegExp>> = {
  '.': /^[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}((,\d{3})+|( \d{3})+|('\d{3})+)|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?(e[+-]?\d+)?$/i,
  ',': /^[+-]?(?=,?\d)(\d*|[1-9]\d{0,2}((\.\d{3})+|( \d{3})+|('\d{3})+))(,\d*)?(e[+-]?\d+)?$/i,
};

function read(text: string, mark: Mark): number | undefined {
  const plain = text.replace(/ ?%$/, '').replaceAll('’', "'").replace('−', '-');
  if (!SPELLINGS[mark].test(plain)) return undefined;
  const value = Number(plain.replace(mark === '.' ? /[, ']/g : /[. ']/g, '').replace(',', '.'));
  return Number.isFinite(value) ? value : undefined;
}

export const isNumber = (text: string): boolean => (read(text, '.') ?? read(text, ',')) !== undefined;

/** A column's numbers. `usual` settles a value like 1.234 where neither `decimal` nor another row does. */
export function readNumbers(cells: readonly Cell[], marks: { decimal?: Mark; usual?: Mark }): number[] {
  const mark = marks.decimal ?? decimalMarkOf(cells, marks.usual);
  return cells.map((cell) => {
    const value = read(cell.text, mark);
    if (value !== undefined) return value;
    throw cellFault(cell, isNumber(cell.text) ? `is not a number if "${mark}" is the decimal mark` : 'is not a number');
  });
}

function decimalMarkOf(cells: readonly Cell[], usual: Mark | undefined): Mark {
  let doubtful: Cell | undefined;
  let someAreCertain = false;
  for (const cell of cells) {
    const [byPoint, byComma] = [read(cell.text, '.'), read(cell.text, ',')];
    if (byPoint === byComma) someAreCertain ||= Boolean(byPoint);
    else if (byComma === undefined) return '.';
    else if (byPoint === undefined) return ',';
    else doubtful ??= cell;
  }
  // A trace is scaled to its peak, so a doubt that all rows share changes nothing.
  if (!doubtful || !someAreCertain) return '.';
  if (usual && doubtful.text.includes(usual)) return usual;
  const readings = `${read(doubtful.text, '.')} or ${read(doubtful.text, ',')}`;
  throw cellFault(doubtful, `may be ${readings}. Give the trace decimal: "." or decimal: ","`);
}
