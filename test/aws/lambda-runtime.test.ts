import { afterEach, expect, it, vi } from 'vitest';
import { lambdaHandler } from '../../lambdas/aws/lambda-runtime';
import { endpoint } from './write/endpoint';

const invoke = (use) => lambdaHandler((runtime) => async () => use(runtime))({}, { getRemainingTimeInMillis: () => 1 });

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

it('builds its handler at the first call, and only then', async () => {
  let built = 0;
  const handler = lambdaHandler(() => {
    built++;
    return async (event) => event;
  });
  expect(built).toBe(0);
  expect([await handler('a'), await handler('b'), built]).toEqual(['a', 'b', 1]);
});

it('writes a line for each log entry and each metric, with the dimensions that the alarms use', async () => {
  vi.stubEnv('HEADROOM_INSTALLATION', 'ecs-headroom-1');
  const lines = [];
  vi.spyOn(process.stdout, 'write').mockImplementation((line) => lines.push(JSON.parse(line)) > 0);
  await invoke(({ telemetry }) => {
    telemetry.log('info', 'Launched', { count: 3 });
    telemetry.metric('prod', 'Instances', 7);
    telemetry.metric('staging', 'Instances', 0);
  });
  const _aws = { CloudWatchMetrics: [{ Namespace: 'ecs-headroom', Dimensions: [['Installation', 'Cluster']] }] };
  expect(lines).toMatchObject([
    { level: 'INFO', message: 'Launched', count: 3 },
    { _aws, Installation: 'ecs-headroom-1', Cluster: 'prod', Instances: 7 },
    { _aws, Installation: 'ecs-headroom-1', Cluster: 'staging', Instances: 0 },
  ]);
});

it('puts with an empty content type, and again after a fault', async () => {
  const { url, requests, contentTypes } = await endpoint((_, nth) => ({ status: nth === 1 ? 503 : 200 }));
  await invoke(({ put }) => put(url, '{"Status":"SUCCESS"}'));
  expect(requests).toEqual([{ Status: 'SUCCESS' }, { Status: 'SUCCESS' }]);
  expect(contentTypes).toEqual(['', '']);
});

it('says so when the answer cannot be put', async () => {
  const { url } = await endpoint(() => ({ status: 403 }));
  await expect(invoke(({ put }) => put(url, '{}'))).rejects.toThrow('Cannot answer CloudFormation: HTTP 403');
});
