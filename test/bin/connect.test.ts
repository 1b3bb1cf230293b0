import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { connect } from '../../bin/connect';
import { findInstallation } from '../../bin/installation';
import { files } from '../support/cli';

const CONFIG = '[profile work]\nregion = eu-north-1\naws_access_key_id = WORK\naws_secret_access_key = test\n';

afterEach(() => vi.unstubAllEnvs());

/** The key and the Region that a call is signed with, as an endpoint on loopback sees them. */
async function signerOf(options, environment = {}) {
  let authorization = '';
  const server = createServer((request, response) => {
    authorization = request.headers.authorization;
    response.end('<DescribeStacksResponse><DescribeStacksResult/></DescribeStacksResponse>');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');

  const variables = {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}`,
    AWS_CONFIG_FILE: files({ config: CONFIG })('config'),
    AWS_ACCESS_KEY_ID: 'ENVIRONMENT',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_PROFILE: undefined,
    AWS_REGION: undefined,
    AWS_DEFAULT_REGION: undefined,
    ...environment,
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  await findInstallation(await connect(options), {});
  return /Credential=(\w+)\/\d+\/([\w-]+)/.exec(authorization).slice(1).join(' in ');
}

it.each([
  [{}, { AWS_DEFAULT_REGION: 'us-west-2' }, 'ENVIRONMENT in us-west-2'],
  [{ region: 'ap-south-1' }, { AWS_REGION: 'us-west-2' }, 'ENVIRONMENT in ap-south-1'],
  [{ profile: 'work' }, {}, 'WORK in eu-north-1'],
  [{ profile: 'work' }, { AWS_REGION: 'us-west-2' }, 'WORK in us-west-2'],
])('chooses as the AWS CLI does, given %j and %j', async (options, environment, signer) => {
  expect(await signerOf(options, environment)).toBe(signer);
});

it('says how to set a Region that is missing or misspelt', async () => {
  await expect(signerOf({})).rejects.toThrow('Pass --region');
  await expect(signerOf({ region: 'us-east-1a' })).rejects.toThrow('"us-east-1a" is not a Region');
});
