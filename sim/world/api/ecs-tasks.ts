import type * as ECS from '@aws-sdk/client-ecs';
import type { Cluster } from '../cluster';
import type { Task } from '../ecs/task';
import { tailOf } from '../names';
import type { Region } from '../region';
import { askAbout, clusterOf, INVALID, lookUp, RESOURCE_READ } from './ecs-common';
import { serviceOf } from './ecs-services';
import { type Definitions, define, refuse } from './operation';
import { Pager } from './pager';

function listTasks(cluster: Cluster, input: ECS.ListTasksRequest): string[] {
  const { containerInstance, serviceName, family, startedBy, launchType, desiredStatus = 'RUNNING' } = input;
  if (startedBy && (containerInstance || serviceName || family || launchType)) {
    refuse(INVALID, 'startedBy cannot be combined with another filter.');
  }
  const service = serviceName ? serviceOf(cluster, serviceName) : undefined;
  const instance = containerInstance ? cluster.containerInstances.get(tailOf(containerInstance)) : undefined;
  if (containerInstance && !instance) refuse(INVALID, 'The referenced container instance was not found.');
  const matches = (task: Task) =>
    (!instance || task.instance === instance) &&
    (!service || task.service === service) &&
    (!family || task.demand.revision.family === family) &&
    (!startedBy || task.deployment?.id === startedBy) &&
    (!launchType || (task.demand.placement.fargate ? 'FARGATE' : 'EC2') === launchType);
  const arns: string[] = [];
  const stopped = desiredStatus === 'STOPPED' ? cluster.recentlyStopped.values() : [];
  for (const tasks of [(instance ?? service ?? cluster).tasks.values(), stopped]) {
    for (const task of tasks) if (task.desiredStatus === desiredStatus && matches(task)) arns.push(task.arn);
  }
  return arns;
}

export function taskCalls(region: Region): Definitions {
  const pager = new Pager<string>(region, { usual: 100, most: 100, error: INVALID });
  const tasksOf = (input: { cluster?: string; tasks?: string[] }) => {
    const cluster = clusterOf(region, input.cluster);
    return lookUp(
      cluster,
      'task',
      input.tasks,
      100,
      (arn) => cluster.tasks.get(arn) ?? cluster.recentlyStopped.get(arn),
    );
  };
  return {
    ListTasks: define<ECS.ListTasksRequest, ECS.ListTasksResponse>({
      limit: RESOURCE_READ,
      asks: ({ cluster, containerInstance = '*' }) => askAbout(cluster, 'container-instance', [containerInstance]),
      handle(input) {
        const list = () => listTasks(clusterOf(region, input.cluster), input);
        const [taskArns, nextToken] = pager.page(input.maxResults, input.nextToken, list);
        return { taskArns, nextToken };
      },
    }),

    DescribeTasks: define<ECS.DescribeTasksRequest, ECS.DescribeTasksResponse>({
      limit: RESOURCE_READ,
      asks: ({ cluster, tasks }) => askAbout(cluster, 'task', tasks),
      handle(input) {
        const { found, failures } = tasksOf(input);
        return { tasks: found.map((task) => task.describe()), failures };
      },
    }),

    GetTaskProtection: define<ECS.GetTaskProtectionRequest, ECS.GetTaskProtectionResponse>({
      limit: ['task protection', 200, 80],
      asks: ({ cluster, tasks }) => askAbout(cluster, 'task', tasks),
      handle(input) {
        const { found, failures } = tasksOf(input);
        const protectedTasks: ECS.ProtectedTask[] = [];
        for (const task of found) {
          const expirationDate = task.protected ? new Date(task.protectedUntil) : undefined;
          if (task.service)
            protectedTasks.push({ taskArn: task.arn, protectionEnabled: task.protected, expirationDate });
          else failures.push({ arn: task.arn, reason: 'TASK_NOT_VALID' });
        }
        return { protectedTasks, failures };
      },
    }),
  };
}
