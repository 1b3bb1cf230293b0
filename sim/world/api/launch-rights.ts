import { ACCOUNT, type Authorization, REGION } from '../../cloud';
import type { Group } from '../groups/group';
import { arnOf, IMAGE, subnetOf } from '../names';
import type { Tags } from '../spec';
import { type Question, tagKeys } from './operation';

export const templateArn = (group: Group): string => arnOf('ec2', `launch-template/${group.templateId}`);
export const IMAGE_ARN = `arn:aws:ec2:${REGION}::image/${IMAGE}`;
export const subnetArn = (zone: string): string => arnOf('ec2', `subnet/${subnetOf(zone)}`);

export const requestTags = (tags: Tags): Authorization['context'] =>
  Object.keys(tags).length > 0 ? { ...tagKeys(tags, 'aws:RequestTag'), 'aws:TagKeys': Object.keys(tags) } : {};

/** What anyone needs who has instances launched from the group's template: to run them, and to pass their role. */
export function askToLaunch(group: Group, zones: readonly string[], tags: Tags): Question[] {
  const run = (resource: string, fromTemplate: boolean, more = {}): Question => ({
    action: 'ec2:RunInstances',
    resource,
    context: {
      'ec2:LaunchTemplate': templateArn(group),
      'ec2:IsLaunchTemplateResource': String(fromTemplate),
      ...more,
    },
  });
  return [
    run(arnOf('ec2', 'instance/*'), false, requestTags(tags)),
    run(templateArn(group), true),
    run(IMAGE_ARN, true),
    run(arnOf('ec2', 'security-group/sg-0a1b2c3d4e5f60718'), true),
    run(arnOf('ec2', 'network-interface/*'), false),
    run(arnOf('ec2', 'volume/*'), false),
    ...zones.map((zone) => run(subnetArn(zone), false)),
    {
      action: 'iam:PassRole',
      resource: `arn:aws:iam::${ACCOUNT}:role/ecsInstanceRole`,
      context: { 'iam:PassedToService': 'ec2.amazonaws.com' },
    },
  ];
}
