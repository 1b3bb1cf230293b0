import { expect, it } from 'vitest';
import { launchFaultOf } from '../../../lambdas/aws/errors';
import { createFleet } from '../../../lambdas/aws/write/fleet';
import { ec2Error, endpoint, xml } from './endpoint';

const x86 = { id: 'lt-x86', version: '$Default' };
const call = {
  token: 'launch-1',
  count: 3,
  purchase: 'spot',
  zone: 'eu-west-1a',
  subnet: 'subnet-a',
  offers: [
    { type: 'm5.large', template: x86 },
    { type: 'm6g.large', template: { id: 'lt-arm', version: '2' } },
    { type: 'm6i.large', template: x86 },
  ],
  tags: { owner: 'us' },
};

it('asks for a tagged instant fleet, and takes a partial one as a result', async () => {
  const body = `<CreateFleetResponse>
    <fleetInstanceSet><item><instanceIds><item>i-1</item></instanceIds><instanceType>m6i.large</instanceType></item></fleetInstanceSet>
    <errorSet><item><errorCode>UnfulfillableCapacity</errorCode><errorMessage>None left.</errorMessage></item></errorSet>
  </CreateFleetResponse>`;
  const { runtime, requests } = await endpoint(() => ({ status: 200, body }));
  expect(await createFleet(runtime).launch(call)).toEqual({
    instances: [{ id: 'i-1', type: 'm6i.large' }],
    errors: [{ fault: 'capacity', code: 'UnfulfillableCapacity', message: 'None left.' }],
  });
  expect(requests[0]).toMatchObject({
    Type: 'instant',
    ClientToken: 'launch-1',
    'TargetCapacitySpecification.TotalTargetCapacity': '3',
    'SpotOptions.AllocationStrategy': 'price-capacity-optimized',
    'LaunchTemplateConfigs.1.Overrides.2.InstanceType': 'm6i.large',
    'LaunchTemplateConfigs.2.LaunchTemplateSpecification.LaunchTemplateId': 'lt-arm',
    'LaunchTemplateConfigs.2.Overrides.1.SubnetId': 'subnet-a',
    'TagSpecification.1.ResourceType': 'instance',
    'TagSpecification.1.Tag.1.Key': 'owner',
  });
});

it('gives a refusal as a reply', async () => {
  const { runtime } = await endpoint(() => ec2Error('UnauthorizedOperation', 403));
  expect(await createFleet(runtime).launch(call)).toEqual({
    instances: [],
    errors: [{ fault: 'configuration', code: 'UnauthorizedOperation', message: 'No.' }],
  });
});

it.each([
  ['a server fault', () => ec2Error('InternalError', 500)],
  ['a token that was used before', () => ec2Error('IdempotentParameterMismatch')],
  [
    'a refusal after a server fault',
    (_, nth) => (nth === 1 ? ec2Error('InternalError', 500) : ec2Error('AuthFailure')),
  ],
])('throws on %s, since instances may exist', async (_, answer) => {
  const { runtime, requests } = await endpoint(answer);
  await expect(createFleet(runtime).launch(call)).rejects.toThrow('No.');
  expect(new Set(requests.map(({ ClientToken }) => ClientToken))).toEqual(new Set(['launch-1']));
});

it('terminates the others when one instance is unknown', async () => {
  const ended = [];
  const { runtime } = await endpoint((request) => {
    const ids = Object.values(request).filter((value) => value.startsWith('i-'));
    if (ids.includes('i-gone')) return ec2Error('InvalidInstanceID.NotFound');
    ended.push(...ids);
    return xml('TerminateInstances');
  });
  await createFleet(runtime).terminate(['i-1', 'i-gone', 'i-2']);
  expect(ended).toEqual(['i-1', 'i-2']);
});

it.each([
  ['We currently do not have sufficient m5.large capacity in the Availability Zone you requested', 'capacity'],
  ['Could not launch Spot Instances. SpotMaxPriceTooLow - Your price is too low', 'capacity'],
  ['InsufficientFreeAddressesInSubnet', 'capacity'],
  ['MaxSpotInstanceCountExceeded', 'quota'],
  ['Could not launch On-Demand Instances. VcpuLimitExceeded - You have requested more', 'quota'],
  ['The key pair main does not exist. Launching EC2 instance failed.', 'configuration'],
  ['RequestLimitExceeded', 'other'],
])('reads "%s" as %s', (message, fault) => {
  expect(launchFaultOf(message)).toBe(fault);
});
