// Table items and execution inputs as the functions write them.
import { gunzipSync } from 'node:zlib';
import { ENVIRONMENT } from '../../lambdas/core/names';

/** As DynamoDB's API spells an item, with binary values in base64. */
const mapBinary = (item, convert) =>
  Object.fromEntries(Object.entries(item).map(([name, value]) => [name, value.B ? { B: convert(value.B) } : value]));
const toWire = (item) => mapBinary(item, (bytes) => Buffer.from(bytes).toString('base64'));
const fromWire = (item) => mapBinary(item, (text) => Buffer.from(text, 'base64'));

const unpack = ({ S, B }) => JSON.parse(S ?? gunzipSync(Buffer.from(B, 'base64')).toString());

/** The record that an item holds, if it holds one whole. */
export function recordIn({ body, memory, data, sk }) {
  const held = body ?? memory ?? (sk.S === 'head' ? data : undefined);
  return held && unpack(held);
}

/** An item's key without the names, ids and times in it, and the variant of what it holds. */
export function kindOf({ pk, sk, memory, chunks, body }) {
  const [space, subject] = pk.S.split('#');
  const [sort, note, request] = sk.S.split('#');
  if (space === 'cache')
    return sort === 'head' ? `cache ${chunks ? 'in chunks' : subject.split(':')[0]}` : `cache ${sort}`;
  if (space !== 'cluster') return space;
  if (sort === 'lease') return memory?.B ? 'lease with packed memory' : 'lease';
  if (note === 'drain') return `drain ${unpack(body).cause}`;
  return note === 'request' ? `request ${request}` : (note ?? sort);
}

export const kindOfInput = ({ direction }) => (direction ? `pending ${direction}` : 'drain');

/** The table as an administrator reaches it, in no virtual time. */
export function tableOf({ cloud, platform }) {
  const TableName = platform.runtimeFor().environment[ENVIRONMENT.table];
  const { GetItem, PutItem } = cloud.services.get('dynamodb');
  return {
    get({ pk, sk }) {
      const { Item } = GetItem.handle({ TableName, Key: { pk, sk }, ConsistentRead: true });
      return Item && toWire(Item);
    },
    put: (item) => PutItem.handle({ TableName, Item: fromWire(item) }),
  };
}

/** Tells the listener of each item as it stands after a write. */
export function onItemWritten(simulation, listener) {
  const table = tableOf(simulation);
  simulation.platform.onCall(({ action, input, outcome, at }) => {
    if (outcome === 'ok' && /^(Put|Update)Item$/.test(action)) listener(table.get(input.Item ?? input.Key), at);
  });
}
