import { expect, it } from 'vitest';
import { serveCustomResource } from '../../lambdas/aws/custom-resource';

const ids = { StackId: 'stack', RequestId: 'request', LogicalResourceId: 'Care' };
const PROD_ARN = 'arn:aws:ecs:eu-west-1:123456789012:cluster/prod';

async function serve(request, work = async () => {}) {
  let remaining = 60_000;
  const answers = [];
  const asked = [];
  const runtime = {
    uniqueId: () => 'new',
    telemetry: { log() {} },
    clock: {
      async sleep(milliseconds) {
        await new Promise(setImmediate);
        remaining -= milliseconds;
      },
    },
    put: async (_, body) => answers.push(JSON.parse(body)),
  };
  const event = { ...ids, ResponseURL: 'url', ResourceProperties: { Cluster: 'prod' }, ...request };
  await serveCustomResource(runtime, event, { getRemainingTimeInMillis: () => remaining }, (each) => {
    asked.push(each);
    return work();
  });
  expect(answers).toHaveLength(1);
  return { answer: answers[0], asked, remaining };
}

it('takes a cluster on by name or ARN', async () => {
  const { answer, asked } = await serve({ RequestType: 'Create', ResourceProperties: { Cluster: PROD_ARN } });
  expect(asked).toEqual([{ type: 'Create', cluster: 'prod', physicalId: 'new' }]);
  expect(answer).toEqual({ ...ids, Status: 'SUCCESS', PhysicalResourceId: 'new' });
});

it.each([
  ['Update', 'staging', 'new'],
  ['Update', PROD_ARN, 'old'],
  ['Delete', undefined, 'old'],
])('on %s from %s, has the %s id', async (RequestType, Cluster, id) => {
  const { answer } = await serve({ RequestType, PhysicalResourceId: 'old', OldResourceProperties: { Cluster } });
  expect(answer).toMatchObject({ Status: 'SUCCESS', PhysicalResourceId: id });
});

it('fails with the reason, cut to what CloudFormation takes', async () => {
  const { answer } = await serve({ RequestType: 'Create' }, () => Promise.reject(new Error('Denied. '.repeat(1000))));
  expect(answer).toMatchObject({ Status: 'FAILED', Reason: expect.stringMatching(/^Denied/) });
  expect(JSON.stringify(answer).length).toBeLessThan(4096);
});

it('answers before its time is up when the work hangs', async () => {
  const { answer, remaining } = await serve({ RequestType: 'Create' }, () => new Promise(() => {}));
  expect(answer).toMatchObject({ Status: 'FAILED', Reason: expect.stringContaining('ran out of time') });
  expect(remaining).toBeGreaterThan(5_000);
});

it('refuses a resource without a cluster, and lets it be rolled back', async () => {
  const created = await serve({ RequestType: 'Create', ResourceProperties: {} });
  expect(created.answer.Reason).toContain('ResourceProperties.Cluster is missing');
  const deleted = await serve({ RequestType: 'Delete', PhysicalResourceId: 'new', ResourceProperties: {} });
  expect(deleted).toMatchObject({ answer: { Status: 'SUCCESS' }, asked: [] });
});
