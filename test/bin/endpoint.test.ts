import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it, onTestFinished, vi } from 'vitest';
import { connect } from '../../bin/connect';
import { checkDeadLetters } from '../../bin/doctor/stack';

async function sqsThatHolds(count) {
  const reply = JSON.stringify({ Attributes: { ApproximateNumberOfMessages: String(count) } });
  const server = createServer((_, response) => response.setHeader('connection', 'close').end(reply));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

it('asks AWS_ENDPOINT_URL about the dead letters, not the host in the URL of their queue', async () => {
  vi.stubEnv('AWS_ENDPOINT_URL', await sqsThatHolds(2));
  onTestFinished(() => vi.unstubAllEnvs());
  const installation = { deadLetterQueueUrl: `${await sqsThatHolds(99)}/123456789012/DeadLetters` };
  const findings = await checkDeadLetters({ runtime: await connect({}), installation });
  expect(findings).toMatchObject([{ message: expect.stringContaining('holds 2 events') }]);
});
