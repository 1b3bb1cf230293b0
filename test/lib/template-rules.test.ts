import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Validations } from 'aws-cdk-lib/core';
import { AwsSolutionsChecks } from 'cdk-nag';
import { expect, it } from 'vitest';
import { ClusterAutoscaler } from '../../lib';
import { EVERY_FEATURE, newApp, newStack } from './deployed';

/** The rule, the constructs that are excused from it, and why. */
const EXCEPTIONS: [string, RegExp, string][] = [
  ['DDB3', /Table$/, 'A restored table would bring back leases and drains that are no longer true.'],
  [
    'SQS3',
    /DeadLetters$/,
    'It is the dead-letter queue, of rules and failure destinations, which cdk-nag does not see.',
  ],
  ['L1', /Function$/, 'The runtime is the newest that the bundles are built for, whatever CDK a consumer has.'],
  ['SF1', /Machine$/, "A standard execution's own history holds every input and output for 90 days."],
  ['SF2', /Machine$/, 'A loop around one function has nothing to trace.'],
  ['IAM5', /Machine\/Role$/, "The CDK lets a machine invoke its function's versions too."],
  [
    'IAM5',
    /(Decide|Recheck|Poll|Lifecycle)\/Role$|Leaving$/,
    'Some reads take no resource. Groups, tasks and instances come and go, so conditions limit the rest.',
  ],
];

it("passes the CDK's validator and cdk-nag with every feature on", () => {
  const app = newApp({ validate: true });
  const autoscaler = new ClusterAutoscaler(newStack(app), 'Autoscaler', {
    ...EVERY_FEATURE,
    clusters: ['prod'],
    alarmTopicArn: 'arn:aws:sns:us-east-1:123456789012:alarms',
  });
  for (const [rule, where, reason] of EXCEPTIONS) {
    for (const construct of autoscaler.node.findAll().filter(({ node }) => where.test(node.path))) {
      Validations.of(construct).acknowledge({ id: `AwsSolutions-${rule}`, reason });
    }
  }
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));

  const { pluginReports } = JSON.parse(readFileSync(join(app.synth().directory, 'validation-report.json'), 'utf8'));

  // The synth throws on an error, and the report lists what is left: the warnings.
  expect(pluginReports).toEqual([]);
});
