import type { Cluster, Instance, Member, Size } from '../model/cluster';
import { isEnteringService, isGoing } from '../model/groups';
import type { GroupMemory, Memory } from '../model/memory';
import type { Drain } from '../model/records';
import { isDeploying, primaryOf } from '../model/services';
import { capacityOf, freeGpusOf } from '../placement/gpus';
import { type Host, reserveForDaemons } from '../placement/host';
import { interfacesOf } from '../placement/interfaces';
import { Room } from '../placement/room';
import type { TaskCount, Workload, Workloads } from '../placement/workload';
import { groupBy, tally } from '../util/lists';
import { MINUTE } from '../util/time';
import type { KeptRoom } from './service-state';
import { justPlacedOf, waitingTasksOf } from './waiting';

const DAEMONS_START_WITHIN_MS = 2 * MINUTE;

/** The cluster's instances as hosts, once its waiting tasks have gone into the room that there is. */
export interface Layout {
  readonly workloads: Workloads;
  /** By EC2 id. */
  readonly hosts: ReadonlyMap<string, Host>;
  /** Those that drain, or are about to. */
  readonly leaving: ReadonlySet<Host>;
  /** ECS places tasks on these, but they are no headroom, and no room for a task that we move. Each with why. */
  readonly unreliable: ReadonlyMap<Host, string>;
  readonly room: Room;
  readonly waiting: readonly TaskCount[];
  /** Those of the waiting tasks that the room does not hold. */
  readonly leftOver: readonly TaskCount[];
  /** Placed since the instances were read. They are not in the room, since nothing is to be bought for them. */
  readonly justPlaced: readonly TaskCount[];
}

interface LayoutSources {
  readonly cluster: Cluster;
  readonly memory: Memory;
  readonly drains: ReadonlyMap<string, Drain>;
  readonly failedCanaries: ReadonlySet<string>;
  readonly quarantined: KeptRoom;
  readonly now: number;
}

export function daemonsOf(cluster: Cluster, workloads: Workloads): Workload[] {
  return cluster.services.flatMap((service) => {
    const primary = service.daemon ? primaryOf(service) : undefined;
    return (primary && workloads.of(service, primary)) ?? [];
  });
}

/** With `takenBack`, the layout as it would be if those instances' drains were undone. */
export function layOut(
  sources: LayoutSources,
  workloads: Workloads,
  takenBack: ReadonlySet<string> = new Set(),
): Layout {
  const { cluster, drains, quarantined, now } = sources;
  const memberships = new Map<string, { group: string; member?: Member }>();
  for (const { id, group } of cluster.unattached) memberships.set(id, { group });
  for (const { name, members } of cluster.groups) {
    for (const member of members) memberships.set(member.id, { group: name, member });
  }
  const tasksOn = groupBy(cluster.tasks, (task) => task.instanceArn);
  const daemons = daemonsOf(cluster, workloads);
  const unlisted = new Set(cluster.unlistedInstances);
  const gone = new Set(cluster.goneInstances);
  const interfaceLimits = new Map<string | undefined, GroupMemory['interfaceLimits']>(
    sources.memory.groups?.map((group) => [group.name, group.interfaceLimits]),
  );

  const hosts = new Map<string, Host>();
  const leaving = new Set<Host>();
  const unreliable = new Map<Host, string>();
  const open: Host[] = [];
  for (const instance of cluster.instances) {
    if (gone.has(instance.id)) continue;
    const { group, member } = memberships.get(instance.id) ?? {};
    const tasks = tasksOn.get(instance.arn) ?? [];
    const interfaceLimit = interfaceLimits.get(group)?.[instance.type];
    const host = hostOf(cluster, daemons, {
      instance,
      group,
      tasks,
      interfaceLimit,
      capacity: capacityOf(cluster, instance, now),
      unlisted: unlisted.has(instance.id),
    });
    if (!host.unlisted) expectDaemons(host, daemons, now);
    hosts.set(instance.id, host);

    const drain = drains.get(instance.id);
    const returning = takenBack.has(instance.id) || drain?.phase === 'undoing';
    if ((member && isGoing(member)) || (!returning && (drain || instance.status === 'DRAINING'))) leaving.add(host);
    else if (instance.agentConnected && (returning || instance.status === 'ACTIVE')) {
      open.push(host);
      const fault = sources.failedCanaries.has(instance.arn) ? 'Tasks fail on it' : whyUnreliable(instance, member);
      if (fault) unreliable.set(host, fault);
    }
  }

  const room = new Room(open);
  const waiting = waitingTasksOf(cluster, workloads, [...leaving]);
  const wanted = waiting.filter(({ workload }) => !quarantined.has(workload.service?.name));
  const leftOver = placeWaiting(room, wanted);
  // A quarantined service keeps what room is left of what it had. Nothing is launched where that is too little.
  const kept = waiting.map(({ workload, count }) => ({
    workload,
    count: Math.min(count, quarantined.get(workload.service?.name) ?? 0),
  }));
  placeWaiting(
    room,
    kept.filter(({ count }) => count > 0),
  );
  for (const host of unreliable.keys()) room.close(host);
  const justPlaced = justPlacedOf(cluster, workloads, hosts.values());
  return { workloads, hosts, leaving, unreliable, room, waiting, leftOver, justPlaced };
}

/** One that a launch hook still holds is capacity on its way, which only the proof of a removal leaves out. */
function whyUnreliable({ impaired }: Instance, member: Member | undefined): string | undefined {
  if (impaired) return 'ECS reports it as IMPAIRED';
  if (member?.unhealthy) return 'Its group has marked it Unhealthy';
  const isServing = !member || member.lifecycleState === 'InService' || isEnteringService(member);
  return isServing ? undefined : `It is in ${member.lifecycleState}`;
}

/** A daemon that does not start keeps its share, but a task that must sit beside it cannot go there. */
function expectDaemons(host: Host, daemons: readonly Workload[], now: number): void {
  reserveForDaemons(host, daemons);
  if (now - host.registeredAt < DAEMONS_START_WITHIN_MS) return;
  for (const { taskGroup, service } of daemons) {
    const runs = host.tasks.some(({ group, lastStatus }) => group === taskGroup && lastStatus === 'RUNNING');
    if (!runs && !(service && isDeploying(service))) host.tasksByGroup.delete(taskGroup);
  }
}

/** Where ECS's choice is unknown this assumes the tightest fit, since the next decision mends buying too little. */
function placeWaiting(room: Room, waiting: readonly TaskCount[]): TaskCount[] {
  const tooLarge: Size[] = [];
  const leftOver: TaskCount[] = [];
  for (const { workload, count } of waiting.toSorted((a, b) => b.workload[room.scarce] - a.workload[room.scarce])) {
    let left = count;
    if (!tooLarge.some((size) => size.cpu <= workload.cpu && size.memoryMiB <= workload.memoryMiB)) {
      left -= room.placeUpTo(count, workload);
      if (left > 0 && needsOnlySpace(workload)) tooLarge.push(workload);
    }
    if (left > 0) leftOver.push({ workload, count: left });
  }
  return leftOver;
}

const needsOnlySpace = (workload: Workload): boolean =>
  workload.ports.length + workload.attributes.length + workload.queries.length === 0 &&
  !(workload.gpus || workload.awsvpc || workload.distinct || workload.provider || workload.unreadable);

type Found = Pick<Host, 'group' | 'tasks' | 'unlisted' | 'capacity'> & {
  readonly instance: Instance;
  readonly interfaceLimit?: number;
};

function hostOf(cluster: Cluster, daemons: readonly Workload[], found: Found): Host {
  const { instance, group, tasks, unlisted, interfaceLimit, capacity } = found;
  const tasksByGroup = new Map<string, number>();
  const { gpus, sharedGpus } = freeGpusOf(cluster, instance, capacity, tasks);
  let interfaces =
    interfaceLimit ?? interfacesOf(cluster.instanceTypes[instance.type], instance.registered, instance.attributes);
  for (const task of tasks) {
    const definition = cluster.taskDefinitions[task.taskDefinitionArn];
    // One that is stopping keeps its service in no zone. A daemon's successor takes over its share.
    if (!task.stopping || daemons.some(({ taskGroup }) => taskGroup === task.group)) tally(tasksByGroup, task.group, 1);
    if (definition?.awsvpc) interfaces--;
  }
  return {
    id: instance.id,
    zone: instance.zone,
    group,
    instance,
    attributes: instance.attributes,
    attributesKnown: true,
    agentVersion: instance.agentVersion,
    provider: instance.capacityProvider,
    registeredAt: instance.registeredAt,
    capacity,
    tasks,
    unlisted: unlisted && instance.taskCount > 0,
    cpu: instance.remaining.cpu,
    memoryMiB: instance.remaining.memoryMiB,
    gpus,
    sharedGpus,
    interfaces,
    takenPorts: new Set(instance.takenPorts),
    tasksByGroup,
    assigned: [],
  };
}
