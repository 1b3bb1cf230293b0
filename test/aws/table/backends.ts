import { CreateTableCommand, DynamoDBClient, waitUntilTableExists } from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { TABLE_KEYS } from '../../../lambdas/core/names';
import { Cloud, START_TIME } from '../../../sim/cloud';
import { DynamoDb } from '../../../sim/platform/dynamodb/service';

export const TABLE = 'headroom';

function simulated() {
  const cloud = new Cloud(1);
  const schema = { partitionKey: TABLE_KEYS.partition, sortKey: TABLE_KEYS.sort, expiryAttribute: TABLE_KEYS.expiry };
  new DynamoDb(cloud, { readUnits: 0, writeUnits: 0 }).putTable(TABLE, schema);
  const send = async (command) => cloud.services.get('dynamodb')[command.schema[2]].handle(command.input);
  return { send, close() {} };
}

async function onLoopback() {
  const server = dynalite({ createTableMs: 0 });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const client = new DynamoDBClient({ endpoint: `http://127.0.0.1:${server.address().port}` });
  const keys = Object.entries({ HASH: TABLE_KEYS.partition, RANGE: TABLE_KEYS.sort });
  await client.send(
    new CreateTableCommand({
      TableName: TABLE,
      BillingMode: 'PAY_PER_REQUEST',
      KeySchema: keys.map(([KeyType, AttributeName]) => ({ KeyType, AttributeName })),
      AttributeDefinitions: keys.map(([, AttributeName]) => ({ AttributeName, AttributeType: 'S' })),
    }),
  );
  await waitUntilTableExists({ client, minDelay: 0.02, maxDelay: 0.1, maxWaitTime: 10 }, { TableName: TABLE });
  const close = () => {
    client.destroy();
    return new Promise((resolve) => server.close(resolve));
  };
  return { send: (command) => client.send(command), close };
}

export const BACKENDS = [
  { name: 'the simulator', open: simulated },
  { name: 'dynalite', open: onLoopback },
];

/** A runtime whose time is set by hand. With `losesReplies`, each call is made twice, as the SDK's retry would. */
export function runtimeOn(backend, { losesReplies = false, before = async (_command) => {} } = {}) {
  const clock = { time: START_TIME, now: () => clock.time, sleep: async () => {} };
  const send = async (command) => {
    await before(command);
    if (losesReplies) await backend.send(command).catch(() => undefined);
    return backend.send(command);
  };
  return { environment: { AWS_REGION: 'us-east-1' }, clock, connect: (client) => Object.assign(client, { send }) };
}
