import type { Activity } from '@aws-sdk/client-auto-scaling';
import { arnOf, subnetOf } from '../names';
import type { Group } from './group';

export const placeDetails = (zone: string): string =>
  JSON.stringify({ 'Subnet ID': subnetOf(zone), 'Availability Zone': zone });

/** Closes an activity and sends its event. */
export function conclude(group: Group, activity: Activity, kind: 'Launch' | 'Terminate', instanceId = ''): void {
  const failed = activity.StatusCode === 'Failed';
  const endTime = new Date(group.cluster.region.now);
  activity.StatusCode = failed ? 'Failed' : 'Successful';
  activity.Progress = 100;
  activity.EndTime = endTime;
  const resources = [group.arn, arnOf('ec2', `instance/${instanceId}`)];
  group.cluster.emit('aws.autoscaling', `EC2 Instance ${kind} ${failed ? 'Unsuccessful' : 'Successful'}`, resources, {
    // The event of a success really does say InProgress.
    StatusCode: failed ? 'Failed' : 'InProgress',
    StatusMessage: activity.StatusMessage ?? '',
    AutoScalingGroupName: group.name,
    ActivityId: activity.ActivityId,
    RequestId: activity.ActivityId,
    Description: activity.Description,
    Cause: activity.Cause,
    Details: JSON.parse(activity.Details ?? '{}'),
    EC2InstanceId: instanceId,
    StartTime: activity.StartTime?.toISOString(),
    EndTime: endTime.toISOString(),
    Origin: kind === 'Launch' ? 'EC2' : 'AutoScalingGroup',
    Destination: kind === 'Launch' ? 'AutoScalingGroup' : 'EC2',
  });
}
