// A task definition that names no platform may be placed on any, though its image may run on only one.
import { digest } from '../executions/name';
import type { Inputs } from '../model/inputs';
import type { Memory } from '../model/memory';
import { fits, platformOf } from '../placement/host';
import type { Workload } from '../placement/workload';
import { gather, getOrAdd, isPresent } from '../util/lists';
import type { ManagedGroup } from './groups';
import { samplesIn } from './groups';
import { STABLE_AFTER_MS } from './storms/health';

export interface Platforms {
  readonly memory: Memory['platforms'];
  /** Gives the platforms to keep a workload to. Absent while the cluster has only one. */
  readonly limitOf?: (workload: Workload) => ReadonlySet<string> | undefined;
}

export function assessPlatforms({ cluster, memory, now }: Inputs, groups: readonly ManagedGroup[]): Platforms {
  const samples = gather(groups, samplesIn);
  const platformByArn = new Map(cluster.instances.map(({ arn, attributes }) => [arn, platformOf(attributes)]));
  const offered = samples.flatMap(({ attributes, alternatives = [] }) => [attributes, ...alternatives].map(platformOf));
  if (new Set([...platformByArn.values(), ...offered].filter(isPresent)).size < 2) return { memory: undefined };

  const digests = new Map(cluster.services.map(({ name }) => [name, digest(name)]));
  // A service that could not be read has not been deleted.
  const existing = cluster.failedReads.length === 0 ? new Set(digests.values()) : undefined;
  const ranOn = new Map<string, Set<string>>();
  for (const [platform, services] of Object.entries(memory.platforms ?? {})) {
    ranOn.set(platform, new Set(services.filter((one) => existing?.has(one) ?? true)));
  }
  for (const { service = '', instanceArn = '', lastStatus, startedAt = 0 } of cluster.tasks) {
    const [platform, key] = [platformByArn.get(instanceArn), digests.get(service)];
    // An image for another architecture may well reach RUNNING before it exits.
    const hasRun = lastStatus === 'RUNNING' && now - startedAt >= STABLE_AFTER_MS;
    if (platform && key && hasRun) getOrAdd(ranOn, platform, () => new Set()).add(key);
  }
  const platformsWith = (test: (services: ReadonlySet<string>) => boolean) =>
    new Set([...ranOn].filter(([, services]) => test(services)).map(([platform]) => platform));
  // For a job, or a service that has yet to run: any other platform would be a first for the whole cluster.
  const inUse = new Set([...platformByArn.values(), ...platformsWith(({ size }) => size > 0)].filter(isPresent));

  return {
    memory: Object.fromEntries([...ranOn].map(([platform, services]) => [platform, [...services]])),
    limitOf(workload) {
      const key = digests.get(workload.name) ?? '';
      const own = platformsWith((services) => services.has(key));
      // Its owner may have pointed it, or every group, at a new platform. It would then wait for good.
      return [own, inUse].find((platforms) => samples.some((host) => fits(host, { ...workload, platforms })));
    },
  };
}
