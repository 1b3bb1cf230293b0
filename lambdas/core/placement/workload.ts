import type {
  Cluster,
  Deployment,
  GpuNeed,
  Instance,
  PlacementStrategy,
  Service,
  Size,
  Task,
  TaskDefinition,
} from '../model/cluster';
import { primaryOf } from '../model/services';
import { SERVICE_GROUP } from '../names';
import { getOrAdd } from '../util/lists';
import { gpuNeedOf } from './gpus';
import { parseQuery, type Query } from './query';

/** A kind of task: all that decides where one may run, and where ECS would put it. */
export interface Workload extends Size, GpuNeed {
  /** The service, or a standalone task's group. */
  readonly name: string;
  readonly service?: Service;
  readonly taskGroup: string;
  readonly ports: TaskDefinition['ports'];
  readonly awsvpc: boolean;
  /** By name: the value that it must have, or undefined where any will do. */
  readonly attributes: readonly (readonly [string, string | undefined])[];
  /** Where its definition leaves the platform open: those that its service has run on. No other is bought for it. */
  readonly platforms?: ReadonlySet<string>;
  readonly distinct: boolean;
  readonly queries: readonly Query[];
  /** Why one of its expressions cannot be evaluated. */
  readonly unreadable?: string;
  /** Those of its subnets, when all are known. */
  readonly zones?: ReadonlySet<string>;
  readonly provider?: string;
  readonly spreadsOverZones: boolean;
  /** How ECS chooses within a zone: the fewest of its tasks, the least of a resource, or in a way we cannot foresee. */
  readonly prefers: 'fewest' | keyof Size | 'unknown';
}

export interface TaskCount {
  readonly workload: Workload;
  readonly count: number;
}

const ZONE_FIELD = 'attribute:ecs.availability-zone';

function preferencesOf(strategy: readonly PlacementStrategy[]): Pick<Workload, 'spreadsOverZones' | 'prefers'> {
  const [first] = strategy;
  if (!first) return { spreadsOverZones: true, prefers: 'fewest' };
  const spreadsOverZones = first.type === 'spread' && first.field?.toLowerCase() === ZONE_FIELD;
  const next = strategy[spreadsOverZones ? 1 : 0];
  const field = next?.field?.toLowerCase();
  if (next?.type === 'binpack') return { spreadsOverZones, prefers: field === 'cpu' ? 'cpu' : 'memoryMiB' };
  const byInstance = next?.type === 'spread' && (field === 'instanceid' || field === 'host');
  return { spreadsOverZones, prefers: byInstance ? 'fewest' : 'unknown' };
}

/** `runningOn` already runs this revision, so a required attribute that it lacks is one that ECS does not enforce. */
function attributesOf(definition: TaskDefinition, runningOn: Instance | undefined): Workload['attributes'] {
  const required = definition.requiredAttributes.filter((name) => !runningOn || name in runningOn.attributes);
  const attributes = required.map((name): [string, string | undefined] => [name, undefined]);
  if (definition.os) attributes.push(['ecs.os-type', definition.os]);
  if (definition.architecture) attributes.push(['ecs.cpu-architecture', definition.architecture]);
  return attributes;
}

/** A task that has a size and no other needs. */
export const plainWorkload = (name: string, { cpu, memoryMiB }: Size): Workload => ({
  name,
  taskGroup: name,
  cpu,
  memoryMiB,
  gpus: 0,
  ports: [],
  awsvpc: false,
  attributes: [],
  distinct: false,
  queries: [],
  spreadsOverZones: true,
  prefers: 'fewest',
  // V8 is many times slower to add a field to a copy than to overwrite one.
  service: undefined,
  unreadable: undefined,
  zones: undefined,
  provider: undefined,
  gpuFraction: undefined,
  gpuMemoryMiB: undefined,
});

/** Whether it fits depends on which tasks an instance runs, and not only on the free resources that ECS reports. */
export const dependsOnNeighbours = ({ awsvpc, gpus, distinct, queries }: Workload): boolean =>
  awsvpc || gpus !== 0 || distinct || queries.some((query) => query.dependsOnTasks);

/** One cluster's workloads, each built once. */
export class Workloads {
  readonly services: ReadonlyMap<string, Service>;
  private readonly built = new Map<Deployment, Map<string | undefined, Workload>>();
  private readonly byTask = new Map<Task, Workload | undefined>();
  private readonly parsed = new Map<string, ReturnType<typeof parseQuery>>();
  /** By task definition: an instance that runs it. */
  private readonly runningOn = new Map<string, Instance | undefined>();

  constructor(
    private readonly cluster: Cluster,
    private readonly platformsOf?: (workload: Workload) => Workload['platforms'],
  ) {
    this.services = new Map(cluster.services.map((service) => [service.name, service]));
    const instances = new Map(cluster.instances.map((instance) => [instance.arn, instance]));
    for (const { taskDefinitionArn, instanceArn } of cluster.tasks) {
      if (instanceArn && !this.runningOn.has(taskDefinitionArn))
        this.runningOn.set(taskDefinitionArn, instances.get(instanceArn));
    }
  }

  /** Undefined when its task definition could not be read. */
  of(service: Service, deployment: Deployment, provider?: string): Workload | undefined {
    const definition = this.cluster.taskDefinitions[deployment.taskDefinitionArn];
    if (!definition) return undefined;
    return getOrAdd(
      getOrAdd(this.built, deployment, () => new Map()),
      provider,
      () =>
        this.keptToPlatforms(definition, {
          ...this.fromDefinition(service.name, definition, service.memberOf),
          ...preferencesOf(service.placementStrategy),
          service,
          // An awsvpc task's proxy listens on the task's own interface.
          ports: definition.awsvpc
            ? definition.ports
            : [...new Set([...definition.ports, ...(deployment.proxyPorts ?? [])])],
          taskGroup: SERVICE_GROUP + service.name,
          distinct: service.distinctInstance || definition.distinctInstance,
          zones: definition.awsvpc ? this.zonesOf(deployment.subnets) : undefined,
          provider,
        }),
    );
  }

  /** What ECS would start in this task's place. */
  ofTask(task: Task): Workload | undefined {
    return getOrAdd(this.byTask, task, () =>
      task.service === undefined ? this.ofStandalone(task) : this.ofServiceTask(task, task.service),
    );
  }

  private ofServiceTask(task: Task, serviceName: string): Workload | undefined {
    const service = this.services.get(serviceName);
    const deployment = service && deploymentOf(service, task);
    if (!service || !deployment) return undefined;
    const shares = deployment.capacityProviders;
    const share = shares.find(({ name }) => name === task.capacityProvider) ?? shares[0];
    return this.of(service, deployment, share?.name);
  }

  /** A standalone task that does not run now. */
  ofJob(group: string, definition: TaskDefinition, provider: string | undefined): Workload {
    return this.keptToPlatforms(definition, { ...this.fromDefinition(group, definition, []), provider });
  }

  /** The expressions that could not be parsed, each with why. */
  unreadable(): [expression: string, reason: string][] {
    return [...this.parsed].flatMap(([text, result]): [string, string][] => (result.ok ? [] : [[text, result.reason]]));
  }

  private keptToPlatforms({ os, architecture }: TaskDefinition, workload: Workload): Workload {
    const platforms = os && architecture ? undefined : this.platformsOf?.(workload);
    return platforms ? { ...workload, platforms } : workload;
  }

  private ofStandalone(task: Task): Workload | undefined {
    const definition = this.cluster.taskDefinitions[task.taskDefinitionArn];
    if (!definition) return undefined;
    const { cpu, memoryMiB, capacityProvider: provider } = task;
    const { gpus, gpuFraction, gpuMemoryMiB } = gpuNeedOf(definition, task);
    return { ...this.ofJob(task.group, definition, provider), cpu, memoryMiB, gpus, gpuFraction, gpuMemoryMiB };
  }

  private fromDefinition(name: string, definition: TaskDefinition, memberOf: readonly string[]): Workload {
    const queries: Query[] = [];
    let unreadable: string | undefined;
    for (const text of [...memberOf, ...definition.memberOf]) {
      const result = getOrAdd(this.parsed, text, () => parseQuery(text));
      if (result.ok) queries.push(result.query);
      else unreadable = result.reason;
    }
    const { gpus, gpuFraction, gpuMemoryMiB, ports, awsvpc, distinctInstance: distinct } = definition;
    const needs = { gpus, gpuFraction, gpuMemoryMiB, ports, awsvpc, distinct };
    const attributes = attributesOf(definition, this.runningOn.get(definition.arn));
    return { ...plainWorkload(name, definition), ...needs, attributes, queries, unreadable };
  }

  private zonesOf(subnets: readonly string[]): Set<string> | undefined {
    const zones = subnets.flatMap((subnet) => this.cluster.subnetZones[subnet] ?? []);
    return zones.length > 0 && zones.length === subnets.length ? new Set(zones) : undefined;
  }
}

/** A task set's tasks do not always carry its id, so they are then matched by task definition. */
export function deploymentOf(service: Service, task: Task): Deployment | undefined {
  const { deployments } = service;
  if (deployments.length === 1) return deployments[0];
  return (
    deployments.find((deployment) => deployment.id === task.deploymentId) ??
    deployments.find((deployment) => deployment.taskDefinitionArn === task.taskDefinitionArn) ??
    primaryOf(service)
  );
}
