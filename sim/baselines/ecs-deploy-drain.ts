import type { Cloud } from '../cloud';
import type { InstanceView } from '../world';
import { MINUTE } from '../world/names';
import type { Stage } from './baseline';

const HOOK = 'ecs-deploy';
const CHECK_MS = 15_000;
const TIMEOUT_MS = 20 * MINUTE;

/** The group picks the instance. ecs-deploy drains it, and lets it go when ECS counts no running task on it. */
export function drainOnTermination({ cloud, cluster }: Stage): void {
  for (const group of cluster.groups.keys()) {
    callAutoScaling(cloud, 'PutLifecycleHook', {
      AutoScalingGroupName: group,
      LifecycleHookName: HOOK,
      LifecycleTransition: 'autoscaling:EC2_INSTANCE_TERMINATING',
      DefaultResult: 'CONTINUE',
    });
  }
  const releaseWhenDrained = (instance: InstanceView, deadline: number) =>
    cloud.clock.after(CHECK_MS, () => {
      if (instance.lifecycleState !== 'Terminating:Wait' || !instance.group) return;
      const isRunning = [...instance.tasks].some(({ lastStatus }) => lastStatus === 'RUNNING');
      if (!isRunning || cloud.clock.now() >= deadline) {
        callAutoScaling(cloud, 'CompleteLifecycleAction', {
          AutoScalingGroupName: instance.group.name,
          LifecycleHookName: HOOK,
          InstanceId: instance.id,
          LifecycleActionResult: 'CONTINUE',
        });
      } else releaseWhenDrained(instance, deadline);
    });

  cloud.onEvent(({ detail }) => {
    const instance = detail.LifecycleHookName === HOOK && cluster.instances.get(String(detail.EC2InstanceId));
    if (!instance) return;
    cloud.clock.after(0, () => {
      if (instance.status === 'ACTIVE') cluster.drainByHand(instance.id);
      releaseWhenDrained(instance, cloud.clock.now() + TIMEOUT_MS);
    });
  });
}

function callAutoScaling(cloud: Cloud, action: string, input: Record<string, string>): void {
  const operation = cloud.services.get('autoscaling')?.[action];
  if (!operation) throw new Error(`the simulator has no ${action}`);
  try {
    operation.handle(input as never);
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'Throttling') throw error;
    cloud.clock.after(CHECK_MS, () => callAutoScaling(cloud, action, input));
  }
}
