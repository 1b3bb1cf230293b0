import type { Activity } from '@aws-sdk/client-auto-scaling';
import type { Instance } from '../ec2/instance';
import { end } from '../ec2/lifecycle';
import { drain } from '../ecs/agent';
import { SECOND } from '../names';
import type { EndCause } from '../views';
import { conclude, placeDetails } from './activities';
import { MANAGED_DRAINING_HOOK } from './hooks';

const SHUTDOWN_MS = 5 * SECOND;

const CAUSES: Readonly<Record<EndCause, string>> = {
  'terminate-call': 'in response to a user request',
  'ec2-call': 'in response to an EC2 health check indicating it has been terminated or stopped',
  spot: 'in response to an EC2 Spot Instance interruption notice',
  unhealthy: 'in response to an EC2 instance status checks failure',
  'scale-in': 'in response to a difference between desired and actual capacity',
  rebalance: "to aid in balancing the group's zones",
  'mix-change': 'to match the instances distribution of the group',
  refresh: 'in response to an instance refresh',
};

/** Takes a member out of service, through the group's hooks. `replaced` says that desired capacity still counts it. */
export function terminate(instance: Instance, cause: EndCause, replaced = false): Activity | undefined {
  const { group } = instance;
  const wasRetained = instance.lifecycleState === 'Terminating:Retained';
  if (!group || (instance.departure && !wasRetained)) return undefined;
  const { region } = group.cluster;
  const enter = (state: string) => {
    instance.lifecycleState = state;
    group.changed();
  };
  const activity = group.record({
    Description: `Terminating EC2 instance: ${instance.id}`,
    Cause: `${cause === 'scale-in' ? group.resizeCause : ''}Instance ${instance.id} was taken out of service ${CAUSES[cause]}.`,
    StatusCode: 'InProgress',
    Details: placeDetails(instance.zone),
  });
  const leave = () => {
    end(instance, cause);
    group.members.delete(instance);
    group.refresh?.left.delete(instance);
    instance.group = undefined;
    enter('Terminated');
    conclude(group, activity, 'Terminate', instance.id);
  };
  const proceed = (result?: string) => {
    if (result === 'ABANDON' && group.spec.retainsAbandoned && instance.state !== 'terminated') {
      // Its replacement comes now at the latest.
      instance.departure = { cause, replaced: false };
      enter('Terminating:Retained');
      Object.assign(activity, { StatusCode: 'Cancelled', Progress: 100, EndTime: new Date(region.now) });
      return;
    }
    enter('Terminating:Proceed');
    region.after(SHUTDOWN_MS, leave);
  };
  group.lifecycle.drop(instance);
  instance.departure = { cause, replaced };
  enter('Terminating');
  region.after(SECOND, () => {
    if (wasRetained) return proceed();
    enter('Terminating:Wait');
    group.lifecycle.open(instance, proceed);
    if (group.hooks.has(MANAGED_DRAINING_HOOK)) drain(instance, 'ecs');
    group.lifecycle.completeManagedDrain(instance);
  });
  return activity;
}
