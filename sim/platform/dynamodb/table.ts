import { type Item, invalid, itemBytes } from './values';

export interface Schema {
  readonly partitionKey: string;
  readonly sortKey: string;
  readonly expiryAttribute: string | undefined;
}

export interface Row {
  readonly sort: string;
  readonly item: Item;
  readonly bytes: number;
}

const MAX_ITEM_BYTES = 400 * 1024;
const MAX_PARTITION_KEY_BYTES = 2048;
const MAX_SORT_KEY_BYTES = 1024;

/** The index of the first row that does not sort before the key. */
export function firstFrom(rows: readonly Row[], sort: string): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rows[middle]?.sort ?? sort) < sort) low = middle + 1;
    else high = middle;
  }
  return low;
}

function keyText(item: Item, name: string, maxBytes: number): string {
  const text = item[name]?.S;
  if (!text || Buffer.byteLength(text) > maxBytes) throw invalid(`The key ${name} is missing, empty or too long`);
  return text;
}

/** Each partition's rows, in order. */
export class Table {
  private readonly partitions = new Map<string, Row[]>();

  constructor(public schema: Schema) {}

  rows(partition: string): readonly Row[] {
    return this.partitions.get(partition) ?? [];
  }

  get(key: Item): Row | undefined {
    const { rows, index, found } = this.locate(key);
    return found ? rows[index] : undefined;
  }

  put(item: Item): Row {
    const { partition, sort, rows, index, found } = this.locate(item);
    const row = { sort, item, bytes: itemBytes(item) };
    if (row.bytes > MAX_ITEM_BYTES) throw invalid('Item size has exceeded the maximum allowed size');
    rows.splice(index, found ? 1 : 0, row);
    this.partitions.set(partition, rows);
    return row;
  }

  delete(key: Item): void {
    const { rows, index, found } = this.locate(key);
    if (found) rows.splice(index, 1);
  }

  deleteExpiredBefore(time: number): void {
    const { expiryAttribute } = this.schema;
    if (!expiryAttribute) return;
    const isKept = ({ item }: Row) => Number(item[expiryAttribute]?.N ?? Infinity) * 1000 >= time;
    for (const [partition, rows] of this.partitions) this.partitions.set(partition, rows.filter(isKept));
  }

  private locate(key: Item) {
    const partition = keyText(key, this.schema.partitionKey, MAX_PARTITION_KEY_BYTES);
    const sort = keyText(key, this.schema.sortKey, MAX_SORT_KEY_BYTES);
    const rows = this.partitions.get(partition) ?? [];
    const index = firstFrom(rows, sort);
    return { partition, sort, rows, index, found: rows[index]?.sort === sort };
  }
}
