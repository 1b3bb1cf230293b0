import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { serviceError } from '../errors';

export type Item = Readonly<Record<string, AttributeValue>>;

export const invalid = (message: string): Error => serviceError('ValidationException', message);

/** Refuses what DynamoDB would, and the types that the simulator does not have. */
function copyValue(value: AttributeValue): AttributeValue {
  if (value.S !== undefined) return { S: value.S };
  if (value.BOOL !== undefined) return { BOOL: value.BOOL };
  if (value.B !== undefined) return { B: new Uint8Array(value.B) };
  if (value.N !== undefined) {
    if (!Number.isFinite(Number(value.N))) throw invalid(`The parameter cannot be converted to a number: ${value.N}`);
    return { N: value.N };
  }
  if (value.SS === undefined) throw invalid(`The simulator has no attribute type ${Object.keys(value)}`);
  if (value.SS.length === 0) throw invalid('A string set may not be empty');
  if (new Set(value.SS).size < value.SS.length) throw invalid('Input collection contains duplicates');
  return { SS: [...value.SS] };
}

export function copyItem(item: Item): Record<string, AttributeValue> {
  const copy: Record<string, AttributeValue> = {};
  for (const name in item) copy[name] = copyValue(item[name] as AttributeValue);
  return copy;
}

function valueBytes({ S, N, B, SS }: AttributeValue): number {
  if (N !== undefined) return Math.ceil(N.length / 2) + 1;
  return B?.length ?? Buffer.byteLength(S ?? SS?.join('') ?? ' ');
}

export function itemBytes(item: Item): number {
  let bytes = 0;
  for (const name in item) bytes += name.length + valueBytes(item[name] as AttributeValue);
  return bytes;
}

/** The sign of a − b, or NaN when they are missing, of different types, or unequal and without an order. */
export function compare(a: AttributeValue | undefined, b: AttributeValue | undefined): number {
  if (a?.N !== undefined && b?.N !== undefined) return Number(a.N) - Number(b.N);
  if (a?.S !== undefined && b?.S !== undefined) return a.S === b.S ? 0 : a.S < b.S ? -1 : 1;
  return a?.BOOL !== undefined && a.BOOL === b?.BOOL ? 0 : Number.NaN;
}
