import type * as Ecs from '@aws-sdk/client-ecs';
import type { Size, Task } from '../../core/model/cluster';
import { SERVICE_GROUP } from '../../core/names';
import { gpusByContainer } from './gpus';
import { mayRunOnEc2 } from './provider';
import { type Reply, required } from './reply';
import { cpuUnits, mebibytes, sizeOfContainers } from './size';

export const runsElsewhere = ({ launchType, capacityProviderName }: Reply<Ecs.Task>): boolean =>
  !mayRunOnEc2(launchType, launchType || !capacityProviderName ? [] : [capacityProviderName]);

/** Undefined when it has stopped, or is not on EC2. Its protection takes another call. */
export function toTask(reply: Reply<Ecs.Task>): Task | undefined {
  const { lastStatus = 'PENDING', group = '', capacityProviderName: capacityProvider, createdAt, startedAt } = reply;
  if (lastStatus === 'STOPPED' || lastStatus === 'DELETED') return undefined;
  if (runsElsewhere(reply)) return undefined;

  const service = group.startsWith(SERVICE_GROUP) ? group.slice(SERVICE_GROUP.length) : undefined;
  const gpuOverrides = gpusByContainer(reply.overrides?.containerOverrides ?? []);
  return {
    arn: required(reply.taskArn, 'taskArn'),
    ...(reply.containerInstanceArn && { instanceArn: reply.containerInstanceArn }),
    ...(service && { service }),
    group,
    ...(service && reply.startedBy && { deploymentId: reply.startedBy }),
    taskDefinitionArn: required(reply.taskDefinitionArn, 'taskDefinitionArn'),
    ...(capacityProvider && { capacityProvider }),
    lastStatus,
    stopping: reply.desiredStatus === 'STOPPED',
    ...(startedAt ? { startedAt: startedAt.getTime() } : createdAt && { createdAt: createdAt.getTime() }),
    protected: false,
    ...sizeOf(reply),
    ...(gpuOverrides && { gpuOverrides }),
  };
}

/** AWS does not say whether a task's own figures include its containers' overrides, so the larger counts. */
function sizeOf({ cpu, memory, containers = [], overrides }: Reply<Ecs.Task>): Size {
  const summed = sizeOfContainers(
    containers.map((container) => {
      const override = overrides?.containerOverrides?.find(({ name }) => name === container.name);
      return {
        cpu: override?.cpu ?? container.cpu,
        memory: override?.memory ?? container.memory,
        memoryReservation: override?.memoryReservation ?? container.memoryReservation,
      };
    }),
  );
  return {
    cpu: cpuUnits(overrides?.cpu) ?? Math.max(cpuUnits(cpu) ?? 0, summed.cpu),
    memoryMiB: mebibytes(overrides?.memory) ?? Math.max(mebibytes(memory) ?? 0, summed.memoryMiB),
  };
}

export const protectedArnsOf = (replies: readonly Reply<Ecs.ProtectedTask>[], now: number): Set<string> =>
  new Set(
    replies
      .filter(({ protectionEnabled, expirationDate }) => protectionEnabled && (expirationDate?.getTime() ?? now) >= now)
      .map(({ taskArn }) => required(taskArn, 'taskArn')),
  );
