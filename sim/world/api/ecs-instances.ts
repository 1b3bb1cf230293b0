import type * as ECS from '@aws-sdk/client-ecs';
import type { Cluster } from '../cluster';
import { activate, deregister, drain } from '../ecs/agent';
import { withHealth } from '../ecs/describe-instance';
import { parseQuery, type Query } from '../ecs/query';
import { tailOf } from '../names';
import type { Region } from '../region';
import { askAbout, clusterArn, clusterOf, INVALID, lookUp, RESOURCE_READ } from './ecs-common';
import { type Definitions, define, refuse } from './operation';
import { Pager } from './pager';
import type { Limit } from './traffic';

const RESOURCE_MODIFY: Limit = ['cluster resource modify', 100, 40];

const instancesOf = (cluster: Cluster, names: string[] | undefined, most: number) =>
  lookUp(cluster, 'container-instance', names, most, (arn) => cluster.containerInstances.get(tailOf(arn)));

function filterOf(expression: string | undefined): Query {
  try {
    return expression ? parseQuery(expression) : () => true;
  } catch (error) {
    return refuse(INVALID, String(error));
  }
}

export function containerInstanceCalls(region: Region): Definitions {
  const pager = new Pager<string>(region, { usual: 100, most: 100, error: INVALID });
  return {
    ListContainerInstances: define<ECS.ListContainerInstancesRequest, ECS.ListContainerInstancesResponse>({
      limit: RESOURCE_READ,
      asks: ({ cluster }) => [{ resource: clusterArn(cluster) }],
      handle({ cluster, status, filter, maxResults, nextToken }) {
        const [containerInstanceArns, next] = pager.page(maxResults, nextToken, () =>
          [...clusterOf(region, cluster).containerInstances.values()]
            .filter((instance) => (status ? instance.status === status : instance.isRegistered))
            .filter(filterOf(filter))
            .map((instance) => instance.arn),
        );
        return { containerInstanceArns, nextToken: next };
      },
    }),

    DescribeContainerInstances: define<ECS.DescribeContainerInstancesRequest, ECS.DescribeContainerInstancesResponse>({
      limit: RESOURCE_READ,
      asks: (input) => askAbout(input.cluster, 'container-instance', input.containerInstances),
      handle(input) {
        const { found, failures } = instancesOf(clusterOf(region, input.cluster), input.containerInstances, 100);
        const wantsHealth = input.include?.includes('CONTAINER_INSTANCE_HEALTH');
        return { containerInstances: found.map(wantsHealth ? withHealth : (one) => one.description.read()), failures };
      },
    }),

    UpdateContainerInstancesState: define<
      ECS.UpdateContainerInstancesStateRequest,
      ECS.UpdateContainerInstancesStateResponse
    >({
      limit: RESOURCE_MODIFY,
      writes: true,
      asks: (input) => askAbout(input.cluster, 'container-instance', input.containerInstances),
      handle({ cluster, containerInstances, status }) {
        if (status !== 'ACTIVE' && status !== 'DRAINING') refuse(INVALID, 'The status must be ACTIVE or DRAINING.');
        const { found, failures } = instancesOf(clusterOf(region, cluster), containerInstances, 10);
        for (const instance of found) {
          if (!instance.isRegistered) failures.push({ arn: instance.arn, reason: 'INACTIVE' });
          else if (status === 'ACTIVE') activate(instance);
          else drain(instance, 'api');
        }
        const updated = found.filter((instance) => instance.isRegistered);
        return { containerInstances: updated.map((instance) => instance.description.current()), failures };
      },
    }),

    DeregisterContainerInstance: define<
      ECS.DeregisterContainerInstanceRequest,
      ECS.DeregisterContainerInstanceResponse
    >({
      limit: RESOURCE_MODIFY,
      writes: true,
      asks: ({ cluster }) => [{ resource: clusterArn(cluster) }],
      handle({ cluster, containerInstance = '', force }) {
        const instance = clusterOf(region, cluster).containerInstances.get(tailOf(containerInstance));
        if (!instance?.isRegistered)
          return refuse(INVALID, 'The referenced container instance was not found or is inactive.');
        if (instance.tasks.size > 0 && !force) refuse(INVALID, 'Found running tasks on the instance.');
        deregister(instance);
        return { containerInstance: instance.description.current() };
      },
    }),
  };
}
