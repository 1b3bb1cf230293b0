// What a group's next instance will be like.

import type { Attributes, Capacity, Cluster, Group, InstanceType, Port, TypeRequirements } from '../../model/cluster';
import { imageIdOf, specFor } from '../../model/launch-specs';
import type { GroupMemory } from '../../model/memory';
import { type Host, reserveForDaemons } from '../../placement/host';
import { interfacesOf } from '../../placement/interfaces';
import type { Workload } from '../../placement/workload';
import { getOrAdd, isPresent } from '../../util/lists';
import {
  meets,
  nominalCapacity,
  type SizeEstimate,
  type SizeSources,
  sizeOfRequirements,
  sizeOfType,
} from './new-instance-size';

const AGENT_PORTS: readonly Port[] = ['tcp/22', 'tcp/2375', 'tcp/2376', 'tcp/51678', 'tcp/51679'];
/** Roughly us-east-1's On-Demand rates. Only their proportions matter: they rank types whose price we do not read. */
const USD_PER_HOUR = { vcpu: 0.035, gib: 0.0033, gpu: 0.35 };

/** The type of a group's next instance, when the group chooses it. */
export const MIXED = 'mixed';

export interface Blueprint {
  readonly type: string;
  /** Dollars an hour, or an estimate of them. */
  readonly cost: number;
  /** A fresh instance, with the daemons' share taken. */
  hostIn(zone: string): Host;
}

const estimatedCost = ({ cpu, memoryMiB, gpus, gpuFraction = 1 }: Capacity): number =>
  (cpu / 1024) * USD_PER_HOUR.vcpu + (memoryMiB / 1024) * USD_PER_HOUR.gib + gpus * gpuFraction * USD_PER_HOUR.gpu;

/** By nominal size where known, so that two groups of one type cost the same whatever they have registered. */
export function onDemandCost({ prices, instanceTypes }: Cluster, name: string, registered: Capacity): number {
  const type = instanceTypes[name];
  return prices.onDemand[name] ?? estimatedCost(type ? nominalCapacity(type) : registered);
}

export interface BlueprintSources extends SizeSources {
  readonly interfaceLimits: GroupMemory['interfaceLimits'];
  readonly daemons: readonly Workload[];
}

/** One for each type that the group may launch and that we can size, in the group's order. */
export function blueprintsOf(sources: BlueprintSources): Blueprint[] {
  const { group } = sources;
  const names = group.offers.length > 0 ? group.offers.map((offer) => offer.type) : typesLaunchedBefore(sources);
  if (names.length === 0) {
    return (group.requirements ?? []).map((least) => blueprintOf(sources, MIXED, sizeOfRequirements(least), least));
  }
  return names.flatMap((name) => {
    const size = sizeOfType(sources, name);
    return size ? [blueprintOf(sources, name, size)] : [];
  });
}

/** For a group that lists no types. Those that its requirements have since ruled out will not come again. */
function typesLaunchedBefore({ cluster, group: { requirements }, learned }: BlueprintSources): string[] {
  const isAllowed = (type?: InstanceType) => !type || !requirements || requirements.some((each) => meets(type, each));
  return Object.keys(learned?.sizes ?? {}).filter((name) => isAllowed(cluster.instanceTypes[name]));
}

/** For a group that chooses among its types itself: an instance that is as small as any, in every respect. */
export function leastOf(blueprints: readonly Blueprint[]): Blueprint | undefined {
  const [first, ...others] = blueprints;
  if (!first || others.length === 0) return first;
  const hostIn = (zone: string) =>
    leastHost(
      first.hostIn(zone),
      others.map((other) => other.hostIn(zone)),
    );
  return { type: MIXED, cost: Math.min(...blueprints.map(({ cost }) => cost)), hostIn };
}

function leastHost(first: Host, others: readonly Host[]): Host {
  const hosts = [first, ...others];
  const least = (free: 'cpu' | 'memoryMiB' | 'gpus' | 'interfaces') => Math.min(...hosts.map((host) => host[free]));
  const leastKnown = (field: 'gpuFraction' | 'gpuMemoryMiB') =>
    hosts
      .map(({ capacity }) => capacity[field])
      .filter(isPresent)
      .sort((a, b) => a - b)[0];
  const atBest = (host: Host) => host.atBest?.() ?? host;
  return {
    ...first,
    alternatives: hosts.flatMap(({ attributes, alternatives = [] }) => [attributes, ...alternatives]),
    capacity: { ...first.capacity, gpuFraction: leastKnown('gpuFraction'), gpuMemoryMiB: leastKnown('gpuMemoryMiB') },
    atBest: () => leastHost(atBest(first), others.map(atBest)),
    takenPorts: new Set(hosts.flatMap(({ takenPorts }) => [...takenPorts])),
    cpu: least('cpu'),
    memoryMiB: least('memoryMiB'),
    gpus: least('gpus'),
    interfaces: least('interfaces'),
  };
}

export const subnetIn = (cluster: Cluster, group: Group, zone: string): string | undefined =>
  group.subnets.find((subnet) => cluster.subnetZones[subnet] === zone);

/** With `least`, of an instance whose type is not known. */
function blueprintOf(sources: BlueprintSources, name: string, size: SizeEstimate, least?: TypeRequirements): Blueprint {
  const { cluster, group, learned, daemons, now } = sources;
  const type = cluster.instanceTypes[name];
  const spec = specFor(group, name);
  const [image, architecture] = [imageIdOf(spec), (type ?? least)?.architecture];
  const { 'ecs.subnet-id': _subnet, 'ecs.instance-type': _type, ...presumed } = learned?.attributes ?? {};
  const certainIn = (zone: string): Attributes => {
    const subnet = subnetIn(cluster, group, zone);
    return {
      'ecs.availability-zone': zone,
      ...(!least && { 'ecs.instance-type': name }),
      ...(architecture && { 'ecs.cpu-architecture': architecture }),
      ...(subnet && { 'ecs.subnet-id': subnet }),
      ...(image && { 'ecs.ami-id': image }),
    };
  };

  const hostWith = (zone: string, capacity: Capacity, attributes: Attributes, attributesKnown: boolean): Host => {
    const host: Host = {
      id: 'a new instance',
      zone,
      group: group.name,
      attributes,
      alternatives: learned?.doubtfulAttributes && [{ ...attributes, ...learned.doubtfulAttributes }],
      attributesKnown,
      agentVersion: attributesKnown ? learned?.agentVersion : undefined,
      provider: group.provider?.name ?? learned?.provider,
      registeredAt: now,
      capacity,
      atBest: () => hostAtBest(zone),
      tasks: [],
      cpu: capacity.cpu,
      memoryMiB: capacity.memoryMiB,
      gpus: capacity.gpus,
      interfaces:
        sources.interfaceLimits?.[name] ??
        Math.max(interfacesOf(type, capacity, attributes), (least?.networkInterfaces ?? 0) - 1),
      takenPorts: new Set(learned?.reservedPorts ?? AGENT_PORTS),
      tasksByGroup: new Map(),
      assigned: [],
    };
    reserveForDaemons(host, daemons);
    return host;
  };

  const attributesByZone = new Map<string, Attributes>();
  const attributesIn = (zone: string) => getOrAdd(attributesByZone, zone, () => ({ ...presumed, ...certainIn(zone) }));
  const hostIn = (zone: string) => hostWith(zone, size.expected, attributesIn(zone), learned !== undefined);

  function hostAtBest(zone: string): Host {
    // A new version may set any attribute but the OS anew, and a parameter may name another image by now.
    const isDoubted = (attribute: string) =>
      learned?.outdated ? attribute !== 'ecs.os-type' : attribute === 'ecs.ami-id' && spec.image && !image;
    const kept = Object.entries(presumed).filter(([attribute]) => !isDoubted(attribute));
    const known = learned !== undefined && !isDoubted('ecs.ami-id');
    return hostWith(zone, size.atBest, { ...Object.fromEntries(kept), ...certainIn(zone) }, known);
  }

  return { type: name, cost: onDemandCost(cluster, name, size.expected), hostIn };
}
