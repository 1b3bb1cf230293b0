import type { QueryInput } from '@aws-sdk/client-dynamodb';
import type { Bindings } from './expressions';
import { firstFrom, type Row, type Table } from './table';
import { invalid } from './values';

const PAGE_BYTES = 1024 * 1024;
const KEY_CONDITION = /^(#\w+) = (:\w+) AND (?:begins_with\((#\w+), (:\w+)\)|(#\w+) >= (:\w+))$/;

/** One page. As in DynamoDB, a page that is full says that there may be more, even when there is none. */
export function queryPage(table: Table, input: QueryInput, { names, values }: Bindings) {
  const { partitionKey, sortKey } = table.schema;
  const [, partitionName = '', partitionValue = '', prefixName, prefixValue, fromName = '', fromValue = ''] =
    KEY_CONDITION.exec(input.KeyConditionExpression ?? '') ?? [];
  const partition = values[partitionValue]?.S;
  const bound = values[prefixValue ?? fromValue]?.S;
  if (names[partitionName] !== partitionKey || names[prefixName ?? fromName] !== sortKey || !partition || !bound) {
    throw invalid(`Query key condition not supported: ${input.KeyConditionExpression}`);
  }

  const all = table.rows(partition);
  const inRange = all.slice(firstFrom(all, bound), prefixName ? firstFrom(all, `${bound}\uffff`) : undefined);
  const forward = input.ScanIndexForward ?? true;
  const after = input.ExclusiveStartKey?.[sortKey]?.S;
  const rows: Row[] = [];
  let bytes = 0;
  for (const row of forward ? inRange : inRange.reverse()) {
    if (after !== undefined && (forward ? row.sort <= after : row.sort >= after)) continue;
    rows.push(row);
    bytes += row.bytes;
    if (rows.length === input.Limit || bytes >= PAGE_BYTES) {
      return { rows, bytes, lastKey: { [partitionKey]: { S: partition }, [sortKey]: { S: row.sort } } };
    }
  }
  return { rows, bytes, lastKey: undefined };
}
