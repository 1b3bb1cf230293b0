import type { Cluster } from './cluster';
import type { Service } from './ecs/service';
import type { Demand, Task } from './ecs/task';
import type { Figures, MeterView, Sample } from './figures';
import { LowerBound } from './lower-bound';
import { HOUR, SECOND } from './names';
import type { Size } from './views';

/** What one service or standalone task asks of the cluster. */
export interface Load extends Size {
  readonly waiting: number;
}

export const NO_LOAD: Load = { cpu: 0, memory: 0, waiting: 0 };

/** Sums levels over time. Whatever changes a level tells the meter, so nothing is sampled. */
export class Meter implements MeterView {
  readonly counts = {
    launches: 0,
    launchCalls: 0,
    tasksMoved: 0,
    tasksRebalanced: 0,
    tasksKilled: 0,
    tasksRefused: 0,
    jobsFailed: 0,
    daemonsKilled: 0,
    deploymentsFailed: 0,
  };
  readonly lowerBound: LowerBound;
  private readonly sums = {
    instanceHours: 0,
    costUsd: 0,
    lowerBoundInstanceHours: 0,
    lowerBoundUsd: 0,
    waitTaskSeconds: 0,
  };
  private readonly byService = new Map<Service, { waitTaskSeconds: number; tasksMoved: number }>();
  /** Only the services that have tasks waiting, with how many. */
  private readonly waiting = new Map<Service, number>();
  /** The standalone tasks of each RunTask call that wait in PROVISIONING. */
  private readonly queued = new Map<Demand, number>();
  private readonly load = { ...NO_LOAD };
  private fleet: Pick<Sample, 'instances' | 'spotInstances' | 'usdPerHour'> | undefined;
  private summedUntil: number | undefined;
  /** In instances' worth: the tasks of each service, or RunTask call, that found no room. */
  private readonly shortfalls = new Map<Service | Demand, number>();
  private shortfall = 0;
  private unansweredSince: number | undefined;
  private maxReactionSeconds = 0;

  constructor(private readonly cluster: Cluster) {
    this.lowerBound = new LowerBound(cluster.region.market);
  }

  start(): void {
    this.summedUntil ??= this.cluster.region.now;
  }

  changeLoad(from: Load, to: Load, service?: Service): void {
    this.catchUp();
    if (service && to.waiting > 0) this.waiting.set(service, to.waiting);
    else if (service) this.waiting.delete(service);
    this.load.cpu += to.cpu - from.cpu;
    this.load.memory += to.memory - from.memory;
    this.load.waiting += to.waiting - from.waiting;
  }

  /** To be called before an instance comes or goes, or a price moves. */
  beforeFleetChange(): void {
    this.catchUp();
    this.fleet = undefined;
  }

  noteMove(service: Service): void {
    this.counts.tasksMoved++;
    this.figuresOf(service).tasksMoved++;
  }

  noteKill({ daemon }: Task): void {
    this.counts[daemon ? 'daemonsKilled' : 'tasksKilled']++;
  }

  noteQueued(demand: Demand, change: number): void {
    const tasks = (this.queued.get(demand) ?? 0) + change;
    if (tasks > 0) this.queued.set(demand, tasks);
    else this.queued.delete(demand);
    this.noteShortfall(demand, demand.revision.spec, tasks);
  }

  /** Tasks that the instances on their way will hold need no further call, so they start no reaction time. */
  noteShortfall(owner: Service | Demand, size: Size, tasks: number): void {
    const before = this.shortfalls.get(owner) ?? 0;
    if (tasks === 0 && before === 0) return;
    const { cpu, memory } = this.unit();
    const perInstance = Math.floor(Math.min(cpu / size.cpu, memory / size.memory));
    const worth = tasks / Math.max(1, perInstance);
    if (worth > 0) this.shortfalls.set(owner, worth);
    else this.shortfalls.delete(owner);
    this.shortfall += worth - before;
    if (this.shortfall <= this.instancesOnTheirWay() + 1e-6) this.unansweredSince = undefined;
    else if (worth > before) this.unansweredSince ??= this.cluster.region.now;
  }

  noteLaunchCall(): void {
    const { now } = this.cluster.region;
    this.counts.launchCalls++;
    this.maxReactionSeconds = Math.max(this.maxReactionSeconds, (now - (this.unansweredSince ?? now)) / SECOND);
    this.unansweredSince = undefined;
  }

  figures(): Figures {
    this.catchUp();
    const present = this.sample();
    const services = [...this.cluster.services.values()];
    return {
      ...this.sums,
      ...this.counts,
      maxReactionSeconds: this.maxReactionSeconds,
      finalInstances: present.instances,
      finalSpotInstances: present.spotInstances,
      finalOutdatedInstances: [...this.cluster.instances.values()].filter((each) => each.isOutdated).length,
      finalWaitingTasks: present.waitingTasks,
      finalDeployments: services.filter(({ deployments }) => deployments[0]?.rollout === 'IN_PROGRESS').length,
      finalUsdPerHour: present.usdPerHour,
      services: services.map((each) => ({ name: each.name, ...this.figuresOf(each) })),
    };
  }

  sample(): Sample {
    const { cpu, memory } = this.unit();
    this.fleet ??= this.countFleet();
    const { instances, spotInstances, usdPerHour } = this.fleet;
    const demand = { demandCpu: this.load.cpu / cpu, demandMemory: this.load.memory / memory };
    return { instances, spotInstances, usdPerHour, waitingTasks: this.load.waiting, ...demand };
  }

  private figuresOf(service: Service) {
    const figures = this.byService.get(service) ?? { waitTaskSeconds: 0, tasksMoved: 0 };
    this.byService.set(service, figures);
    return figures;
  }

  private countFleet() {
    const fleet = { instances: this.cluster.instances.size, spotInstances: 0, usdPerHour: 0 };
    for (const instance of this.cluster.instances.values()) {
      if (instance.purchase === 'spot') fleet.spotInstances++;
      fleet.usdPerHour += this.cluster.region.market.price(instance);
    }
    return fleet;
  }

  /** One instance of the first group. */
  private unit(): Size {
    const [group] = this.cluster.groups.values();
    return group?.instanceSize ?? { cpu: Number.POSITIVE_INFINITY, memory: Number.POSITIVE_INFINITY };
  }

  private instancesOnTheirWay(): number {
    let count = 0;
    for (const group of this.cluster.groups.values()) count += Math.max(0, group.desired - group.capacity);
    for (const instance of this.cluster.instances.values()) if (!instance.status) count++;
    return count;
  }

  private catchUp(): void {
    const { now } = this.cluster.region;
    if (this.summedUntil === undefined || now === this.summedUntil) return;
    const elapsed = now - this.summedUntil;
    const level = this.sample();
    this.summedUntil = now;
    this.sums.instanceHours += (level.instances * elapsed) / HOUR;
    this.sums.costUsd += (level.usdPerHour * elapsed) / HOUR;
    this.sums.lowerBoundInstanceHours += (Math.ceil(Math.max(level.demandCpu, level.demandMemory)) * elapsed) / HOUR;
    this.sums.lowerBoundUsd += (this.lowerBound.usdPerHour(this.load) * elapsed) / HOUR;
    this.sums.waitTaskSeconds += (level.waitingTasks * elapsed) / SECOND;
    for (const [service, tasks] of this.waiting) this.figuresOf(service).waitTaskSeconds += (tasks * elapsed) / SECOND;
  }
}
