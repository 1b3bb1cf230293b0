// The proof that an instance can go: close it, and place its tasks as ECS would with the worst of luck.
import type { Context } from '../context';
import { floorOf, isDeploying } from '../demand/waiting';
import type { ManagedGroup } from '../groups/managed-group';
import { isProtected, rebalancesZones } from '../groups/standing';
import { ZoneCounts } from '../groups/zones';
import type { Headroom } from '../headroom';
import { getOrAdd, sumOf, tally } from '../lists';
import type { Member, Service, Task } from '../model';
import { type Host, timesInto } from '../placement/host';
import type { Layout } from '../placement/layout';
import type { TieBreak } from '../placement/room';
import type { Workload } from '../placement/workload';
import { isStable } from '../storms/health';
import { isDaemon, whyTasksStay } from './blockers';
import { HeadroomGuard } from './headroom-guard';

export interface Candidate {
  readonly host: Host;
  readonly member: Member;
  readonly managed: ManagedGroup;
  /** The tasks that would have to move. */
  readonly tasks: readonly Task[];
}

/** The group's registered members that are not already leaving. */
export function candidatesOf(layout: Layout, managed: ManagedGroup): Candidate[] {
  return managed.group.members.flatMap((member) => {
    const host = layout.hosts.get(member.id);
    if (!host || layout.leaving.has(host)) return [];
    const tasks = host.tasks.filter((task) => !task.stopping && !isDaemon(task, layout.workloads.services));
    return [{ host, member, managed, tasks }];
  });
}

/** Removals, each proved on top of those before it. They change the layout's room. */
export class Proof {
  private readonly zones = new Map<ManagedGroup, ZoneCounts>();
  private readonly sizes = new Map<ManagedGroup, number>();
  /** Of services that ECS lets fall to no healthy task: how many tasks are being moved. */
  private readonly moving = new Map<Service, number>();
  private readonly unlisted: ReadonlySet<string>;
  private readonly reprieves: ReadonlyMap<string, string>;
  private readonly guard: HeadroomGuard | undefined;

  /** Without `headroom`, none is kept. */
  constructor(
    private readonly context: Context,
    private readonly layout: Layout,
    private readonly headroom?: Headroom,
  ) {
    this.unlisted = new Set(context.cluster.unlistedInstances);
    const reprieves = context.notes.reprieves.filter(({ until }) => until > context.now);
    this.reprieves = new Map(reprieves.map(({ instanceId, reason }) => [instanceId, reason]));
    this.guard = headroom && new HeadroomGuard(layout.room, headroom);
    for (const host of layout.leaving) this.countMoving(host.tasks);
  }

  /** Reasons that no other removal changes. */
  whyPinned({ host, member, managed, tasks }: Candidate): string | undefined {
    if (member.lifecycleState !== 'InService') return `It is in ${member.lifecycleState}`;
    if (isProtected(managed.group, member)) return 'It is protected from scale-in';
    if (this.unlisted.has(host.id)) return 'Its tasks have changed since they were listed';
    const reprieve = this.reprieves.get(host.id);
    if (reprieve) return `Its last drain was undone: ${reprieve}`;
    return whyTasksStay(host.tasks, this.layout.workloads.services) ?? this.whyIrreplaceable(tasks);
  }

  isAtMinimum(managed: ManagedGroup): boolean {
    return this.sizeOf(managed) <= managed.group.min;
  }

  wouldTilt({ host, managed }: Candidate): boolean {
    return rebalancesZones(managed.group) && this.zonesOf(managed).wouldTilt(host.zone);
  }

  zonesOf(managed: ManagedGroup): ZoneCounts {
    return getOrAdd(this.zones, managed, () => new ZoneCounts(managed.group.zones, this.stayingIn(managed)));
  }

  /** Takes the instance out of the room, or says why it has to stay. */
  remove(candidate: Candidate): string | undefined {
    const { host, managed, tasks } = candidate;
    const reason =
      this.whyLastTasks(tasks) ??
      this.layout.room.attempt(
        () => this.moveTasks(candidate),
        (refusal) => refusal === undefined,
      );
    if (reason) return reason;
    this.zonesOf(managed).add(host.zone, -1);
    this.sizes.set(managed, this.sizeOf(managed) - 1);
    this.countMoving(tasks);
    return undefined;
  }

  private moveTasks({ host, tasks }: Candidate): string | undefined {
    const { room, workloads } = this.layout;
    // Small tasks that go first can break up the space that a large one needs, and ECS promises no order.
    const load = [...tasks.flatMap((task) => workloads.ofTask(task) ?? []), ...host.guests];
    load.sort((a, b) => a[room.scarce] - b[room.scarce]);
    const spreadOut = [...new Set(load)].filter(({ taskGroup }) => room.spreadOf(taskGroup).size > 1);
    const tieBreak = this.worstLuck(load);
    const touched = new Set([host.zone]);

    room.close(host);
    for (const workload of load) {
      const target = room.place(workload, tieBreak);
      if (!target) return `A task of ${workload.name} would not be sure of room elsewhere`;
      touched.add(target.zone);
    }
    const cornered = spreadOut.find(({ taskGroup }) => room.spreadOf(taskGroup).size < 2);
    return cornered ? `${cornered.name} would be left in one zone` : this.guard?.whyBroken(touched);
  }

  /** The host where the task does most harm: to room for the largest task to move, to headroom, to its own spread. */
  private worstLuck(load: readonly Workload[]): TieBreak {
    const { room } = this.layout;
    const slots = this.headroom?.count ? this.headroom.slots.map(({ workload }) => workload) : [];
    const precious = [...load.slice(-1), ...slots];
    return (host, workload) => {
      const after = { cpu: host.cpu - workload.cpu, memoryMiB: host.memoryMiB - workload.memoryMiB };
      const lost = sumOf(precious, (size) => timesInto(host, size) - timesInto(after, size) || 0);
      const crowds = !workload.spreadsOverZones && room.spreadOf(workload.taskGroup).has(host.zone);
      return 2 * (lost + Number(crowds)) + host[room.scarce] / host.capacity[room.scarce];
    };
  }

  private whyIrreplaceable(tasks: readonly Task[]): string | undefined {
    for (const task of tasks) {
      const workload = this.layout.workloads.ofTask(task);
      const service = workload?.service;
      if (!service) return `The task definition of ${task.service} could not be read`;
      if (workload.unreadable) return `A constraint of ${service.name} cannot be evaluated: ${workload.unreadable}`;
      // What a quarantined service would start in place of a stable task may well be what keeps failing.
      if (this.context.isHeld(service.name)) {
        if (isStable(task, this.context.now)) return `${service.name} is quarantined, and this task of it works`;
      } else if (isDeploying(service)) return `${service.name} is being deployed`;
      else if (service.deployments.some(({ rollout }) => rollout === 'FAILED')) {
        return `The last deployment of ${service.name} failed, so its task might not be replaced`;
      }
    }
    return undefined;
  }

  private whyLastTasks(tasks: readonly Task[]): string | undefined {
    for (const [service, count] of this.unguarded(tasks)) {
      const running = sumOf(service.deployments, (deployment) => deployment.running);
      if (running - (this.moving.get(service) ?? 0) - count < 1) {
        return `The last task of ${service.name} would stop before its replacement runs`;
      }
    }
    return undefined;
  }

  private countMoving(tasks: readonly Task[]): void {
    for (const [service, count] of this.unguarded(tasks)) tally(this.moving, service, count);
  }

  private unguarded(tasks: readonly Task[]): Map<Service, number> {
    const counts = new Map<Service, number>();
    for (const { service: name = '', stopping } of tasks) {
      const service = this.layout.workloads.services.get(name);
      if (service && !stopping && service.desired > 0 && floorOf(service) === 0) tally(counts, service, 1);
    }
    return counts;
  }

  private stayingIn(managed: ManagedGroup): Member[] {
    const { drains } = this.context;
    return managed.live.filter(({ id }) => (drains.get(id)?.phase ?? 'undoing') === 'undoing');
  }

  private sizeOf(managed: ManagedGroup): number {
    const leaving = () => managed.live.length - this.stayingIn(managed).length;
    return getOrAdd(this.sizes, managed, () => Math.min(managed.desired, managed.live.length) - leaving());
  }
}
