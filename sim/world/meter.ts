import type { Cluster } from './cluster';
import type { Service } from './ecs/service';
import { HOUR, SECOND } from './names';
import type { Figures, MeterView, Sample, Size } from './views';

/** What one service or standalone task asks of the cluster. */
export interface Load extends Size {
  readonly waiting: number;
}

export const NO_LOAD: Load = { cpu: 0, memory: 0, waiting: 0 };

/** Sums levels over time. Whatever changes a level tells the meter, so nothing is sampled. */
export class Meter implements MeterView {
  readonly counts = { launches: 0, launchCalls: 0, tasksMoved: 0, tasksKilled: 0 };
  private readonly sums = { instanceHours: 0, costUsd: 0, lowerBoundInstanceHours: 0, waitTaskSeconds: 0 };
  private readonly load = { ...NO_LOAD };
  private fleet: Pick<Sample, 'instances' | 'spotInstances' | 'usdPerHour'> | undefined;
  private summedUntil: number | undefined;
  /** In instances' worth: the tasks of each service that found no room. */
  private readonly shortfalls = new Map<Service, number>();
  private shortfall = 0;
  private unansweredSince: number | undefined;
  private maxReactionSeconds = 0;

  constructor(private readonly cluster: Cluster) {}

  start(): void {
    this.summedUntil ??= this.cluster.region.now;
  }

  changeLoad(from: Load, to: Load): void {
    this.catchUp();
    this.load.cpu += to.cpu - from.cpu;
    this.load.memory += to.memory - from.memory;
    this.load.waiting += to.waiting - from.waiting;
  }

  /** To be called before an instance comes or goes, or a price moves. */
  beforeFleetChange(): void {
    this.catchUp();
    this.fleet = undefined;
  }

  /** Tasks that the instances on their way will hold need no further call, so they start no reaction time. */
  noteShortfall(service: Service, tasks: number): void {
    const before = this.shortfalls.get(service) ?? 0;
    if (tasks === 0 && before === 0) return;
    const { cpu, memory } = this.unit();
    const perInstance = Math.floor(Math.min(cpu / service.taskSpec.cpu, memory / service.taskSpec.memory));
    const worth = tasks / Math.max(1, perInstance);
    this.shortfalls.set(service, worth);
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
    return {
      ...this.sums,
      ...this.counts,
      maxReactionSeconds: this.maxReactionSeconds,
      finalInstances: present.instances,
      finalSpotInstances: present.spotInstances,
      finalWaitingTasks: present.waitingTasks,
    };
  }

  sample(): Sample {
    const { cpu, memory } = this.unit();
    this.fleet ??= this.countFleet();
    const { instances, spotInstances, usdPerHour } = this.fleet;
    const demand = { demandCpu: this.load.cpu / cpu, demandMemory: this.load.memory / memory };
    return { instances, spotInstances, usdPerHour, waitingTasks: this.load.waiting, ...demand };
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
    this.sums.waitTaskSeconds += (level.waitingTasks * elapsed) / SECOND;
  }
}
