// The size of a group's next instance: what its current instances registered, then its template, then the type.
import type { Capacity, Cluster, Group, InstanceType, LaunchSpec, TypeRequirements } from '../../model/cluster';
import { specFor } from '../../model/launch-specs';
import type { Learned } from '../../model/memory';
import { capacityOf, gpusOfType } from '../../placement/gpus';

/** The share of its nominal memory that an instance registers. */
const MEMORY_SHARE = { expected: 0.94, atBest: 0.985 };

export interface SizeEstimate {
  readonly expected: Capacity;
  /** The most that it may turn out to register. */
  readonly atBest: Capacity;
}

export interface SizeSources {
  readonly cluster: Cluster;
  readonly group: Group;
  readonly learned: Learned | undefined;
  readonly now: number;
}

const share = (memoryMiB: number, which: keyof SizeEstimate): number => Math.floor(memoryMiB * MEMORY_SHARE[which]);

export const nominalCapacity = (type: InstanceType, which: keyof SizeEstimate = 'expected'): Capacity => ({
  cpu: type.vcpus * 1024,
  memoryMiB: share(type.memoryMiB, which),
  ...gpusOfType(type),
  gpuMemoryMiB: type.gpuMemoryMiB && share(type.gpuMemoryMiB, which),
});

/** Undefined when the type could not be read, and no instance of it has been seen. */
export function sizeOfType({ cluster, group, learned, now }: SizeSources, name: string) {
  const [type, own] = [cluster.instanceTypes[name], learned?.sizes[name]];
  const other = own ? undefined : cluster.instances.find((instance) => instance.type === name);
  const seen = own ?? (other && capacityOf(cluster, other, now));
  if (!type) return seen && { expected: seen, atBest: seen };
  if (own && !learned?.outdated) {
    // Only an instance that is still there shows that its agent has no GPU: ECS may just not have reported it.
    const isGpuInDoubt = own.gpus === 0 && !group.members.some((member) => member.type === name);
    const size = isGpuInDoubt ? { ...own, ...gpusOfType(type) } : own;
    return { expected: size, atBest: size };
  }

  const cpu = vcpusOf(type, specFor(group, name)) * 1024;
  const nominal = nominalCapacity(type);
  // A new version may reserve less memory than the old one did. Buying too little is put right after one boot.
  const memoryMiB = own ? Math.max(own.memoryMiB, nominal.memoryMiB) : (seen ?? nominal).memoryMiB;
  return { expected: { ...nominal, cpu, memoryMiB }, atBest: { ...nominalCapacity(type, 'atBest'), cpu } };
}

function vcpusOf({ vcpus, threadsPerCore, architecture }: InstanceType, { cpuOptions }: Partial<LaunchSpec>): number {
  const threads = threadsPerCore ?? (architecture === 'arm64' || vcpus === 1 ? 1 : 2);
  return (cpuOptions?.cores ?? vcpus / threads) * (cpuOptions?.threadsPerCore ?? threads);
}

/** The smallest instance that meets them. */
export function sizeOfRequirements({ vcpus, memoryMiB, gpus, gpusAtBest, upTo }: TypeRequirements): SizeEstimate {
  const most = upTo ? { vcpus: upTo.vcpus ?? Infinity, memoryMiB: upTo.memoryMiB ?? Infinity } : { vcpus, memoryMiB };
  return {
    expected: { cpu: vcpus * 1024, memoryMiB: share(memoryMiB, 'expected'), gpus },
    atBest: { cpu: most.vcpus * 1024, memoryMiB: share(most.memoryMiB, 'atBest'), gpus: gpusAtBest ?? gpus },
  };
}

export const meets = (type: InstanceType, { vcpus, memoryMiB, gpus }: TypeRequirements): boolean =>
  type.vcpus >= vcpus && type.memoryMiB >= memoryMiB && type.gpus >= gpus;
