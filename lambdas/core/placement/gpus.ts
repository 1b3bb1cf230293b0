// ECS gives a container whole GPUs, the one fraction of a GPU that a G6f has, or memory on a GPU that tasks share.
import type { Capacity, Cluster, GpuNeed, Instance, InstanceType, Task, TaskDefinition } from '../model/cluster';
import { sumOf } from '../util/lists';
import { MINUTE } from '../util/time';

/** The GPUs that tasks share through NVIDIA MPS. It is never changed in place, so copies of a host may share it. */
interface SharedGpus {
  readonly freeMiB: readonly number[];
  /** Set when the model placed the last task, so that taking it off again restores each GPU exactly. */
  readonly before?: SharedGpus;
}

export interface FreeGpus {
  /** Those that no task uses. */
  gpus: number;
  sharedGpus?: SharedGpus;
}

type GpuHost = FreeGpus & { readonly capacity: Capacity };

/** The containers of a task that share a GPU all get the same one. */
export function totalGpuNeed(containers: readonly GpuNeed[]): GpuNeed {
  if (containers.some(({ gpus }) => gpus === 'all')) return { gpus: 'all' };
  const gpuMemoryMiB = sumOf(containers, (need) => need.gpuMemoryMiB ?? 0);
  if (gpuMemoryMiB > 0) return { gpus: 1, gpuMemoryMiB };
  const gpuFraction = Math.max(0, ...containers.map((need) => need.gpuFraction ?? 0));
  return { gpus: sumOf(containers, ({ gpus }) => Number(gpus)), ...(gpuFraction > 0 && { gpuFraction }) };
}

/** An override replaces what the definition asks for that one container. */
export const gpuNeedOf = (definition: TaskDefinition | undefined, { gpuOverrides }: Task): GpuNeed =>
  gpuOverrides
    ? totalGpuNeed(Object.values({ ...definition?.gpusByContainer, ...gpuOverrides }))
    : (definition ?? { gpus: 0 });

/** ECS may wait a quarter of an hour before it tries again to place a task. */
const TRIED_WITHIN_MS = 20 * MINUTE;

const reported = new WeakMap<Cluster, boolean | undefined>();

/** The API reference does not promise a GPU resource. A GPU task on an instance without one shows that there is none. */
function areGpusReported(cluster: Cluster): boolean | undefined {
  const silent = new Set<string | undefined>(cluster.instances.filter(({ gpus }) => !gpus).map(({ arn }) => arn));
  const hasGpu = (task: Task) => gpuNeedOf(cluster.taskDefinitions[task.taskDefinitionArn], task).gpus;
  if (cluster.tasks.some((task) => silent.has(task.instanceArn) && hasGpu(task))) return false;
  return silent.size < cluster.instances.length || undefined;
}

export const gpusOfType = ({ gpus, gpuFraction, gpuMemoryMiB }: InstanceType) => ({ gpus, gpuFraction, gpuMemoryMiB });

/** An agent without the driver, or without ECS_ENABLE_GPU_SUPPORT, registers no GPU whatever the type has. */
export function capacityOf(cluster: Cluster, instance: Instance, now: number): Capacity {
  const { registered, registeredAt, gpus, type: name } = instance;
  const { cpu, memoryMiB } = registered;
  const type = cluster.instanceTypes[name];
  if (gpus) {
    return { cpu, memoryMiB, gpus: gpus.registered, gpuFraction: type?.gpuFraction, gpuMemoryMiB: gpus.memoryMiB ?? 0 };
  }
  if (!type?.gpus) return { cpu, memoryMiB, gpus: 0 };
  if (!reported.has(cluster)) reported.set(cluster, areGpusReported(cluster));
  // Until ECS has had time to use a new instance, removing it for want of a GPU would leave us none the wiser.
  const hasNone = reported.get(cluster) ?? now - registeredAt >= TRIED_WITHIN_MS;
  return { cpu, memoryMiB, ...(hasNone ? { gpus: 0 } : gpusOfType(type)) };
}

export function freeGpusOf(cluster: Cluster, instance: Instance, capacity: Capacity, tasks: readonly Task[]): FreeGpus {
  if (capacity.gpus === 0) return { gpus: 0 };
  const { remaining = capacity.gpus, sharedFreeMiB: freeMiB } = instance.gpus ?? {};
  const taken = sumOf(tasks, (task) => {
    const need = gpuNeedOf(cluster.taskDefinitions[task.taskDefinitionArn], task);
    return need.gpuMemoryMiB && freeMiB ? 0 : wholeGpusFor(capacity, need);
  });
  return { gpus: Math.min(remaining, capacity.gpus - taken), sharedGpus: freeMiB && { freeMiB } };
}

const wholeGpusFor = (capacity: Capacity, { gpus }: GpuNeed): number =>
  gpus === 'all' ? Math.max(1, capacity.gpus) : gpus;

/** Whether its GPUs are of the size that the task asks for. AWS does not say if a fraction may take a whole GPU. */
export function hasGpuSizeFor({ gpus, gpuFraction }: Capacity, need: GpuNeed): boolean | undefined {
  if (gpus === 0 || need.gpus === 'all') return true;
  if (need.gpuFraction === undefined) return gpuFraction === undefined;
  return gpuFraction === undefined ? undefined : gpuFraction >= need.gpuFraction;
}

/** How many more of a GPU task the host's GPUs hold. Where their memory is unknown, a share counts as a whole GPU. */
export function gpuSlotsFor({ gpus, sharedGpus, capacity }: GpuHost, need: GpuNeed): number {
  const [share, each] = [need.gpuMemoryMiB, capacity.gpuMemoryMiB];
  if (!share || each === undefined) return Math.floor(gpus / wholeGpusFor(capacity, need));
  return gpus * Math.floor(each / share) + sumOf(sharedGpus?.freeMiB ?? [], (free) => Math.floor(free / share));
}

/** Takes a GPU task's share of the host or, with -1, gives it back. */
export function reserveGpus(host: GpuHost, need: GpuNeed, sign: 1 | -1): void {
  const [share, each] = [need.gpuMemoryMiB, host.capacity.gpuMemoryMiB];
  if (!share || each === undefined) {
    host.gpus -= sign * wholeGpusFor(host.capacity, need);
    return;
  }
  const before = host.sharedGpus ?? { freeMiB: [] };
  host.sharedGpus = sign > 0 ? withShare(before, share, each) : (before.before ?? withoutShare(before, share, each));
  host.gpus -= host.sharedGpus.freeMiB.length - before.freeMiB.length;
}

function withShare(before: SharedGpus, share: number, each: number): SharedGpus {
  const index = before.freeMiB.findIndex((free) => free >= share);
  const freeMiB = before.freeMiB.map((free, at) => (at === index ? free - share : free));
  return { before, freeMiB: index < 0 ? [...freeMiB, each - share] : freeMiB };
}

/** Which GPU a running task has is not read, so the fullest gets the memory back. */
function withoutShare({ freeMiB }: SharedGpus, share: number, each: number): SharedGpus {
  const [fullest = each, ...others] = freeMiB.toSorted((a, b) => a - b);
  return { freeMiB: fullest + share >= each ? others : [fullest + share, ...others] };
}
