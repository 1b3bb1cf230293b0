import type { ContainerInstance } from '@aws-sdk/client-ecs';
import type { Cluster } from '../cluster';
import { Description } from '../description';
import { describeContainerInstance } from '../ecs/describe-instance';
import type { Task } from '../ecs/task';
import type { Group } from '../groups/group';
import type { Build } from '../groups/template';
import { arnOf } from '../names';
import type { Purchase, Registration } from '../spec';
import type { EndCause, InstanceTypeView, InstanceView, Size } from '../views';
import { builtInAttributes } from './attributes';
import type { Pool } from './market';

const AGENT_PORTS = [22, 2375, 2376, 51678, 51679].map((port) => `tcp/${port}`);

/** One machine, as EC2, its group and ECS each know it. */
export class Instance implements InstanceView {
  readonly id: string;
  readonly zone: string;
  readonly type: InstanceTypeView;
  readonly purchase: Purchase;
  readonly cluster: Cluster;
  readonly tags: Record<string, string> = {};
  readonly build: Build;
  launchedAt: number;
  retiresAt: number | undefined;
  state: InstanceView['state'] = 'pending';
  clientToken: string | undefined;
  spotNoticeGiven = false;

  group: Group | undefined;
  lifecycleState = 'Pending';
  protectedFromScaleIn = false;
  /** Set once its group has begun to terminate it. */
  departure: { readonly cause: EndCause; readonly replaced: boolean } | undefined;

  readonly arn: string;
  readonly attributes: ReadonlyMap<string, string>;
  readonly registered: Size;
  readonly remaining: { cpu: number; memory: number; gpus: number; interfaces: number };
  readonly reservedPorts: readonly string[];
  readonly takenPorts: Set<string>;
  readonly tasks = new Set<Task>();
  readonly description: Description<ContainerInstance>;
  /** What the agent will report when it is connected again. */
  readonly unreported: (() => void)[] = [];
  status: InstanceView['status'];
  agentConnected = false;
  impaired = false;
  unhealthy = false;
  provider: string | undefined;
  registeredAt = 0;
  version = 0;

  /** `origin` is the group whose template it was launched from, whether it is a member or not. */
  constructor(
    readonly origin: Group,
    pool: Pool,
    own: Registration & { id?: string } = {},
  ) {
    const { region, name } = origin.cluster;
    const { registers: usual = {}, trunking, os = 'linux' } = origin.spec;
    const { type, zone } = pool;
    this.id = own.id ?? `i-${region.hexId(17)}`;
    this.zone = zone;
    this.type = type;
    this.purchase = pool.purchase;
    this.cluster = origin.cluster;
    this.build = origin.build;
    this.launchedAt = region.now;
    this.arn = arnOf('ecs', `container-instance/${name}/${region.hexId(32)}`);
    this.attributes = new Map(
      Object.entries({
        ...builtInAttributes(origin.spec, type, zone),
        ...(trunking && type.trunkedTasks && os === 'linux' ? { 'ecs.awsvpc-trunk-id': region.uuid() } : {}),
        ...usual.attributes,
        'ecs.ami-id': this.build.image,
        ...own.attributes,
      }),
    );
    this.registered = {
      cpu: own.cpu ?? usual.cpu ?? type.registers.cpu,
      memory: own.memory ?? usual.memory ?? type.registers.memory,
    };
    const trunked = this.attributes.has('ecs.awsvpc-trunk-id') ? type.trunkedTasks : undefined;
    const { cpu, memory } = this.registered;
    this.remaining = { cpu, memory, gpus: type.gpus, interfaces: trunked ?? type.networkInterfaces - 1 };
    this.reservedPorts = [...new Set([...AGENT_PORTS, ...(own.reservedPorts ?? usual.reservedPorts ?? [])])];
    this.takenPorts = new Set(this.reservedPorts);
    this.description = new Description(region, () => describeContainerInstance(this));
  }

  get isRegistered(): boolean {
    return this.status === 'ACTIVE' || this.status === 'DRAINING';
  }

  get isOutdated(): boolean {
    return this.attributes.get('ecs.ami-id') !== this.origin.build.image || this.retiresAt !== undefined;
  }

  get returnsToWarmPool(): boolean {
    return this.origin.spec.warmPool === true && this.departure?.cause === 'scale-in';
  }

  hold(task: Task): void {
    this.tasks.add(task);
    for (const port of task.spec.ports ?? []) this.takenPorts.add(port);
    this.reserve(task, 1);
  }

  release(task: Task): void {
    this.tasks.delete(task);
    for (const port of task.spec.ports ?? []) this.takenPorts.delete(port);
    this.reserve(task, -1);
  }

  hasTaskOf(group: string): boolean {
    for (const task of this.tasks) if (task.demand.group === group) return true;
    return false;
  }

  countTasks(lastStatus: 'RUNNING' | 'PENDING'): number {
    let count = 0;
    for (const task of this.tasks) if (task.lastStatus === lastStatus && task.desiredStatus === 'RUNNING') count++;
    return count;
  }

  /** A new version of the container instance, with its event. */
  publish(): void {
    this.version++;
    this.description.outdate();
    if (!this.cluster.settled) return;
    const { runningTasksCount: _running, pendingTasksCount: _pending, ...detail } = this.description.current();
    this.cluster.announce('ECS Container Instance State Change', this.arn, detail);
  }

  private reserve({ spec }: Task, times: number): void {
    this.remaining.cpu -= times * spec.cpu;
    this.remaining.memory -= times * spec.memory;
    this.remaining.gpus -= times * (spec.gpus ?? 0);
    if (spec.awsvpc) this.remaining.interfaces -= times;
    this.publish();
  }
}
