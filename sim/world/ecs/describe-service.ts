import type { ServiceEvent, Service as ServiceReply } from '@aws-sdk/client-ecs';
import { subnetOf, ZONES } from '../names';
import type { ServiceSpec } from '../spec';
import type { Entry } from './journal';
import { desiredOf } from './replicas';
import type { Deployment, Service } from './service';

const eventReplies = new WeakMap<Entry, ServiceEvent>();

function describeEvent(entry: Entry): ServiceEvent {
  const reply = eventReplies.get(entry) ?? { id: entry.id, createdAt: new Date(entry.at), message: entry.message };
  eventReplies.set(entry, reply);
  return reply;
}

/** Under a capacity provider strategy there is no launch type. */
function whereItRuns({ demand: { placement, revision } }: Deployment) {
  const strategy = placement.capacityProviders?.map(({ name, weight = 1, base = 0 }) => ({
    capacityProvider: name,
    weight,
    base,
  }));
  const subnets = (placement.zones ?? ZONES).map(subnetOf);
  return {
    ...(strategy?.length
      ? { capacityProviderStrategy: strategy }
      : { launchType: placement.fargate ? ('FARGATE' as const) : ('EC2' as const) }),
    ...(revision.spec.awsvpc && { networkConfiguration: { awsvpcConfiguration: { subnets } } }),
  };
}

const summarise = (deployment: Deployment) => ({
  id: deployment.id,
  status: deployment.status,
  taskDefinition: deployment.demand.revision.arn,
  runningCount: deployment.running,
  pendingCount: deployment.pending,
  createdAt: new Date(deployment.createdAt),
  ...whereItRuns(deployment),
});

function rollouts(service: Service): Pick<ServiceReply, 'deployments' | 'taskSets' | 'taskDefinition'> {
  if (service.usesTaskSets) {
    const taskSets = service.deployments.map((each) => ({
      ...summarise(each),
      computedDesiredCount: desiredOf(each),
      scale: { unit: 'PERCENT' as const, value: each.status === 'DRAINING' ? 0 : 100 },
      stabilityStatus: each.running === desiredOf(each) ? ('STEADY_STATE' as const) : ('STABILIZING' as const),
    }));
    return { deployments: [], taskSets };
  }
  const deployments = service.deployments.map((each) => ({
    ...summarise(each),
    desiredCount: each === service.primary ? service.desired : each.running + each.pending,
    failedTasks: each.failedTasks,
    rolloutState: each.rollout,
  }));
  return { deployments };
}

function placement(spec: ServiceSpec): Pick<ServiceReply, 'placementConstraints' | 'placementStrategy'> {
  return {
    placementConstraints: [
      ...(spec.distinctInstance ? [{ type: 'distinctInstance' as const }] : []),
      ...(spec.memberOf ?? []).map((expression) => ({ type: 'memberOf' as const, expression })),
    ],
    placementStrategy:
      spec.placement === 'binpack'
        ? [
            { type: 'spread', field: 'attribute:ecs.availability-zone' },
            { type: 'binpack', field: 'CPU' },
          ]
        : [],
  };
}

export function describeService(service: Service): ServiceReply {
  const { spec } = service;
  return {
    serviceArn: service.arn,
    serviceName: service.name,
    clusterArn: service.cluster.arn,
    status: 'ACTIVE',
    schedulingStrategy: spec.daemon ? 'DAEMON' : 'REPLICA',
    taskDefinition: spec.controller === 'EXTERNAL' ? undefined : service.primary.demand.revision.arn,
    desiredCount: service.desired,
    runningCount: service.running,
    pendingCount: service.pending,
    createdAt: new Date(service.createdAt),
    availabilityZoneRebalancing: 'DISABLED',
    deploymentController: { type: spec.controller ?? 'ECS' },
    deploymentConfiguration: {
      ...service.percentages,
      deploymentCircuitBreaker: { enable: Boolean(spec.circuitBreaker), rollback: spec.circuitBreaker === 'rollback' },
    },
    events: service.journal.entries.map(describeEvent),
    ...whereItRuns(service.primary),
    ...rollouts(service),
    ...placement(spec),
  };
}
