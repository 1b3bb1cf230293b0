import { expect, it } from 'vitest';
import { findInstallation } from '../../bin/installation';

const NAMES = { name: 'n', table: 't', deadLetterQueueUrl: 'q', pendingMachine: 'p', drainMachine: 'd' };

const stack = (StackName, clusters, OutputValue = JSON.stringify({ ...NAMES, settings: { clusters } })) => ({
  StackName,
  Outputs: [{ OutputKey: 'ScalerHeadroomInstallation1A2B', OutputValue }],
});

/** CloudFormation, with one stack a page. */
function accountWith(...stacks) {
  async function send({ input: { StackName, NextToken = 0 } }) {
    const matching = stacks.filter((each) => !StackName || each.StackName === StackName);
    const next = NextToken + 1;
    return { Stacks: matching.slice(NextToken, next), NextToken: next < matching.length ? next : undefined };
  }
  return { environment: { AWS_REGION: 'us-east-1' }, connect: (client) => Object.assign(client, { send }) };
}

const account = accountWith({ StackName: 'Network' }, stack('Blue', ['prod', 'jobs']), stack('Green', ['prod']));

it('finds the one stack that serves a cluster', async () => {
  expect(await findInstallation(account, { cluster: 'jobs' })).toMatchObject({ ...NAMES, stack: 'Blue' });
  expect(await findInstallation(account, { cluster: 'other' })).toBeUndefined();
});

it('asks for --stack where two do', async () => {
  await expect(findInstallation(account, { cluster: 'prod' })).rejects.toThrow(/Blue .*Green .*--stack/);
  expect(await findInstallation(account, { cluster: 'prod', stack: 'Green' })).toMatchObject({ stack: 'Green' });
});

it('refuses a named stack that does not serve the cluster', async () => {
  await expect(findInstallation(account, { cluster: 'jobs', stack: 'Green' })).rejects.toThrow('serves prod, not jobs');
  await expect(findInstallation(account, { stack: 'Network' })).rejects.toThrow('does not hold ecs-headroom');
});

it('does not guess at an output that it cannot read', async () => {
  await expect(findInstallation(accountWith(stack('Newer', [], '{}')), {})).rejects.toThrow('of the stack Newer');
});
