import type * as Ecs from '@aws-sdk/client-ecs';
import { isAboutPlacement, isAboutStarting } from '../../core/assess/service-events';
import type { Deployment, PlacementStrategy, Port, Service, ServiceEvent } from '../../core/model/cluster';
import { sumOf } from '../../core/util/lists';
import { mayRunOnEc2 } from './provider';
import { type Reply, required } from './reply';
import { toConstraints } from './task-definition';

/** A service that is short of tasks keeps more, since they may say why. */
const EVENTS_KEPT = { short: 10, otherwise: 3 };
const STRATEGIES_THAT_KEEP_BOTH = ['BLUE_GREEN', 'LINEAR', 'CANARY'];

type ServiceReply = Reply<Ecs.Service>;
type Revision = Reply<Ecs.Deployment> & Reply<Ecs.TaskSet>;

export const isActive = (reply: ServiceReply): boolean => reply.status === 'ACTIVE';

export function toService(reply: ServiceReply): Service {
  const daemon = reply.schedulingStrategy === 'DAEMON';
  const configuration = reply.deploymentConfiguration;
  const keepsBothRevisions = STRATEGIES_THAT_KEEP_BOTH.includes(configuration?.strategy ?? '');
  const deployments = keepsBothRevisions ? withRequestedTasks(deploymentsOf(reply), reply) : deploymentsOf(reply);
  const short = deployments.some(({ running, desired }) => running < desired);
  return {
    name: required(reply.serviceName, 'serviceName'),
    arn: required(reply.serviceArn, 'serviceArn'),
    daemon,
    desired: reply.desiredCount ?? 0,
    minimumHealthyPercent: configuration?.minimumHealthyPercent ?? (daemon ? 0 : 100),
    maximumPercent: configuration?.maximumPercent ?? (daemon ? 100 : 200),
    keepsBothRevisions,
    ...(configuration?.deploymentCircuitBreaker?.enable && { circuitBreaker: true }),
    deployments,
    placementStrategy: (reply.placementStrategy ?? []).flatMap(toPlacementStrategy),
    events: short ? eventsWhileShort(reply.events ?? []) : newestEvents(reply.events ?? [], EVENTS_KEPT.otherwise),
    tags: Object.fromEntries((reply.tags ?? []).map(({ key = '', value = '' }) => [key, value])),
    ...toConstraints(reply.placementConstraints),
  };
}

function deploymentsOf(service: ServiceReply): Deployment[] {
  if (service.taskSets?.length) return service.taskSets.map((set) => toDeployment(set, 'taskSet', service));
  return (service.deployments ?? []).map((deployment) => toDeployment(deployment, 'rolling', service));
}

/** AWS does not say how a native blue/green rollout shows in `deployments`. Whatever else it lacks is the primary's. */
function withRequestedTasks(deployments: Deployment[], { currentServiceRevisions = [] }: ServiceReply): Deployment[] {
  const lacking = sumOf(currentServiceRevisions, (revision) => {
    const { requestedTaskCount = 0, runningTaskCount = 0, pendingTaskCount = 0 } = revision;
    return Math.max(0, requestedTaskCount - runningTaskCount - pendingTaskCount);
  });
  const unshown =
    lacking - sumOf(deployments, ({ desired, running, pending }) => Math.max(0, desired - running - pending));
  if (unshown <= 0) return deployments;
  return deployments.map((each) =>
    each.status === 'PRIMARY'
      ? { ...each, desired: Math.max(each.desired, each.running + each.pending) + unshown }
      : each,
  );
}

function toDeployment(revision: Revision, kind: Deployment['kind'], service: ServiceReply): Deployment {
  // While a service moves between Fargate and EC2, each revision says where it runs.
  const host = revision.launchType || revision.capacityProviderStrategy?.length ? revision : service;
  const capacityProviders = (host.capacityProviderStrategy ?? []).map((share) => ({
    name: required(share.capacityProvider, 'capacityProvider'),
    weight: share.weight ?? 0,
    base: share.base ?? 0,
  }));
  const providerNames = capacityProviders.map(({ name }) => name);
  const rollout = revision.rolloutState;
  const proxyPorts = proxyPortsOf(revision.serviceConnectConfiguration);
  return {
    id: revision.id ?? '',
    kind,
    status: required(revision.status, 'deployment status'),
    ...((rollout === 'IN_PROGRESS' || rollout === 'COMPLETED' || rollout === 'FAILED') && { rollout }),
    createdAt: revision.createdAt?.getTime(),
    taskDefinitionArn: required(revision.taskDefinition ?? service.taskDefinition, 'taskDefinition'),
    desired: (kind === 'taskSet' ? revision.computedDesiredCount : revision.desiredCount) ?? 0,
    running: revision.runningCount ?? 0,
    pending: revision.pendingCount ?? 0,
    onEc2: mayRunOnEc2(host.launchType, providerNames),
    capacityProviders,
    subnets: (revision.networkConfiguration ?? service.networkConfiguration)?.awsvpcConfiguration?.subnets ?? [],
    ...(proxyPorts.length > 0 && { proxyPorts }),
  };
}

/** Without an override, the proxy listens on an ephemeral port. */
const proxyPortsOf = ({ enabled, services = [] }: Reply<Ecs.ServiceConnectConfiguration> = {}): Port[] =>
  enabled ? services.flatMap(({ ingressPortOverride: port }): Port[] => (port ? [`tcp/${port}`] : [])) : [];

function toPlacementStrategy({ type, field }: Reply<Ecs.PlacementStrategy>): PlacementStrategy[] {
  return type === 'spread' || type === 'binpack' || type === 'random' ? [{ type, ...(field && { field }) }] : [];
}

/** ECS returns up to a hundred events, sorted by time. Taking from both ends works whichever way they are sorted. */
const newestEvents = (events: readonly Reply<Ecs.ServiceEvent>[], count: number): ServiceEvent[] =>
  (events.length > 2 * count ? [...events.slice(0, count), ...events.slice(-count)] : events)
    .map(({ createdAt, message = '' }) => ({ at: createdAt?.getTime() ?? 0, message }))
    .sort((a, b) => b.at - a.at)
    .slice(0, count);

/** ECS does not repeat a complaint for six hours, and a crash loop soon piles other events on top of it. */
function eventsWhileShort(events: readonly Reply<Ecs.ServiceEvent>[]): ServiceEvent[] {
  const all = newestEvents(events, events.length);
  const lastWords = [all.find(isAboutPlacement), all.find(isAboutStarting)];
  return all.filter((event, index) => index < EVENTS_KEPT.short || lastWords.includes(event));
}
