import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readEvent } from '../../../lambdas/aws/events';

const EVENTS = join(import.meta.dirname, '../../../../shared/data/payloads/events');

const instanceId = 'i-1234567890abcdef0';
const ignored = (why) => ({ kind: 'ignored', why: expect.stringContaining(why) });
const changed = { kind: 'serviceChanged', cluster: 'default', service: 'servicetest' };
const failed = (kind, id) => ({
  ...changed,
  failure: { id, kind, service: 'servicetest', at: Date.parse('2019-11-19T19:55:38Z') },
});
const terminating = (hook, toWarmPool) => ({ kind: 'terminating', group: 'my-asg', instanceId, hook, toWarmPool });

/** For each folder, its files and what they are read as. */
const EXPECTED = {
  'ec2-instance-launch-lifecycle-action': [
    [['docs', 'lambda-go', 'docs-ec2-to-warmpool'], ignored('no use')],
    [['docs-ec2-to-autoscalinggroup', 'docs-warmpool-to-autoscalinggroup'], ignored('no use')],
  ],
  'ec2-instance-launch-successful': [[['docs', 'lambda-go'], ignored('no use')]],
  'ec2-instance-launch-unsuccessful': [
    [['docs', 'lambda-go'], { kind: 'launchFailed', group: 'my-auto-scaling-group' }],
    [['custodian'], { kind: 'launchFailed', group: 'CustodianTest' }],
  ],
  'ec2-instance-rebalance-recommendation': [[['docs'], { kind: 'rebalanceRecommended', instanceId }]],
  'ec2-instance-state-change-notification': [[['docs', 'custodian'], ignored('no use')]],
  'ec2-instance-terminate-lifecycle-action': [
    [['docs', 'lambda-go'], terminating('my-lifecycle-hook', false)],
    [['docs-autoscalinggroup-to-warmpool'], terminating('my-termination-lifecycle-hook', true)],
  ],
  'ec2-instance-terminate-successful': [[['docs', 'lambda-go'], ignored('no use')]],
  'ec2-instance-terminate-unsuccessful': [[['docs', 'lambda-go'], ignored('no use')]],
  'ec2-spot-instance-interruption-warning': [[['docs'], { kind: 'spotInterruption', instanceId }]],
  'ecs-container-instance-state-change': [
    [
      ['docs', 'lambda-dotnet', 'lambda-go'],
      { kind: 'instanceChanged', cluster: 'default', instanceId: 'i-f3a8506b', status: 'ACTIVE', agentConnected: true },
    ],
  ],
  'ecs-deployment-state-change': [
    [['docs-service-deployment-in-progress-9', 'docs-service-deployment-in-progress-10'], changed],
    [['docs-service-deployment-completed-11', 'docs-service-deployment-failed-12'], changed],
  ],
  'ecs-service-action': [
    [['docs-service-steady-state-3', 'docs-capacity-provider-steady-state-4'], changed],
    [['docs-service-task-start-impaired-5'], failed('startImpaired', '57c9506e-9d21-294c-d2fe-e8738da7e67d')],
    [['docs-service-task-placement-failure-6'], changed],
    [['docs-service-task-placement-failure-7'], failed('placement', 'ddca6449-b258-46c0-8653-e0e3a6d0468b')],
  ],
  'ecs-task-state-change': [[['docs', 'lambda-dotnet', 'docs-spot-interrupted-abridged'], ignored('has not stopped')]],
};

it.each(readdirSync(EVENTS, { recursive: true }).filter((file) => file.endsWith('.json')))('reads %s', (file) => {
  const [folder, name] = file.replace(/\.json$/, '').split('/');
  const [, expected] = EXPECTED[folder]?.find(([names]) => names.includes(name)) ?? [];
  expect(expected, 'this file has no expectation').toBeDefined();
  expect(readEvent(JSON.parse(readFileSync(join(EVENTS, file), 'utf8')))).toEqual(expected);
});
