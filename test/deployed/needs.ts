// What each role must be allowed: the tour's calls, and what AWS asks in a role's name that the simulator does not.
import { ACCOUNT } from '../../sim/cloud';
import { arnOf, functionsOf, resourcesOf } from './policies';

/** Whichever of them holds the lease makes the decision, so each needs what any of them used for one. */
const DECIDERS = ['decide', 'recheck', 'poll'];
const POLL_ALONE = /^autoscaling:(DescribeLifecycleHooks|PutLifecycleHook|RecordLifecycleActionHeartbeat)$/;

const request = (action, resource, context = {}) => ({ action, resource, context });

/** By the action that brings them with it. */
const DEPENDENT = {
  'application-autoscaling:RegisterScalableTarget': ['PutMetricAlarm', 'DescribeAlarms', 'DeleteAlarms'].map((name) =>
    request(`cloudwatch:${name}`, `arn:aws:cloudwatch:us-east-1:${ACCOUNT}:alarm:*`, { 'aws:ViaAWSService': 'true' }),
  ),
  'ec2:RunInstances': [
    request('ssm:GetParameters', 'arn:aws:ssm:us-east-1::parameter/aws/service/ecs/optimized-ami/recommended/image_id'),
  ],
  'ec2:CreateFleet': [
    request(
      'iam:CreateServiceLinkedRole',
      `arn:aws:iam::${ACCOUNT}:role/aws-service-role/spot.amazonaws.com/AWSServiceRoleForEC2Spot`,
      { 'iam:AWSServiceName': 'spot.amazonaws.com' },
    ),
  ],
};

/** Lambda writes a function's logs, and passes on the events that it failed to handle. */
function madeByLambda(template, { name, logGroup }) {
  const stream = arnOf(template, logGroup).replace(/\*$/, 'log-stream:first');
  const [[queue]] = resourcesOf(template, 'AWS::SQS::Queue');
  return [
    request('logs:CreateLogStream', stream),
    request('logs:PutLogEvents', stream),
    ...(['decide', 'lifecycle', 'poll'].includes(name) ? [request('sqs:SendMessage', arnOf(template, queue))] : []),
  ];
}

/** Requests that differ only in the id of a task or an instance, or a service's number, count as one. */
const sameness = (asked) => JSON.stringify(asked).replace(/[0-9a-f]{17,}|small-\d+/g, '');

export function needsOf(template, simulations): Map<string, object[]> {
  const functions = functionsOf(template);
  const needs = new Map(functions.map(({ name }) => [name, new Map()]));
  for (const { caller, authorizations } of simulations.flatMap(({ platform }) => platform.journal.calls)) {
    for (const asked of authorizations.flatMap((one) => [one, ...(DEPENDENT[one.action] ?? [])])) {
      const shared = DECIDERS.includes(caller) && !(caller === 'poll' && POLL_ALONE.test(asked.action));
      for (const name of shared ? DECIDERS : [caller]) needs.get(name)?.set(sameness(asked), asked);
    }
  }
  return new Map(functions.map((one) => [one.name, [...needs.get(one.name).values(), ...madeByLambda(template, one)]]));
}
