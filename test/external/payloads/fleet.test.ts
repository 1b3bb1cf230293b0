import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createFleet } from '../../../lambdas/aws/write/fleet';

const REPLIES = join(import.meta.dirname, '../../../../shared/data/payloads/api/CreateFleet');

const short = (code, type) => ({ fault: 'capacity', code, message: '', type });
const launched = (type, ...ids) => ids.map((id) => ({ id, type }));
const c5 = launched('c5.large', 'i-1234567890abcdef0', 'i-9876543210abcdef9');
const c4 = launched('c4.large', 'i-5678901234abcdef0', 'i-5432109876abcdef9');

const EXPECTED = {
  'docs-instant-success.json': { instances: [...c5, ...c4], errors: [] },
  'docs-instant-partial.json': { instances: c5, errors: [short('InsufficientInstanceCapacity', 'c4.xlarge')] },
  'docs-instant-no-capacity.json': {
    instances: [],
    errors: [short('InsufficientCapacity', 'c4.xlarge'), short('InsufficientCapacity', 'c5.large')],
  },
  'docs-maintain.json': { instances: [], errors: [] },
};

it.each(readdirSync(REPLIES))('reads the CreateFleet reply %s', async (file) => {
  const send = async () => JSON.parse(readFileSync(join(REPLIES, file), 'utf8'));
  const fleet = createFleet({ environment: { AWS_REGION: 'us-east-1' }, connect: () => ({ send }) });
  const call = { token: 'token', count: 4, purchase: 'on-demand', zone: 'us-east-1a', offers: [], tags: {} };
  expect(await fleet.launch(call)).toEqual(EXPECTED[file]);
});
