import type { Group } from '../groups/group';
import { arnOf } from '../names';
import type { Region } from '../region';
import { type Question, refuse, tagKeys } from './operation';
import type { Limit } from './traffic';

// AWS publishes no rates for Auto Scaling. These are EC2's.
export const GROUP_READ: Limit = ['read', 100, 20];
const GROUP_WRITE: Limit = ['write', 50, 5];

export function invalid(message: string): never {
  return refuse('ValidationError', message);
}

export function groupOf(region: Region, name = ''): Group {
  return region.groups.get(name) ?? invalid(`AutoScalingGroup name not found - ${name}`);
}

export function askAboutGroup(region: Region, name = '*'): Question[] {
  const group = region.groups.get(name);
  const resource = group?.arn ?? arnOf('autoscaling', `autoScalingGroup:*:autoScalingGroupName/${name}`);
  return [{ resource, context: tagKeys(group?.tags, 'autoscaling:ResourceTag', 'aws:ResourceTag') }];
}

/** What every write to a named group shares. */
export const groupWrite = (region: Region) => ({
  limit: GROUP_WRITE,
  writes: true as const,
  asks: (input: { AutoScalingGroupName?: string }) => askAboutGroup(region, input.AutoScalingGroupName),
});
