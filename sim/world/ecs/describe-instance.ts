import type { Attribute, ContainerInstance, Resource } from '@aws-sdk/client-ecs';
import type { Instance } from '../ec2/instance';
import { AGENT_VERSION } from '../names';
import type { Size } from '../views';

const counted = (name: string, integerValue: number): Resource => ({
  name,
  type: 'INTEGER',
  doubleValue: 0,
  longValue: 0,
  integerValue,
});

const listed = (name: string, stringSetValue: string[]): Resource => ({
  ...counted(name, 0),
  type: 'STRINGSET',
  stringSetValue,
});

export const portNumbers = (ports: Iterable<string>, protocol: 'tcp' | 'udp'): string[] =>
  [...ports].filter((port) => port.startsWith(protocol)).map((port) => port.slice(protocol.length + 1));

function resources(instance: Instance, size: Size, ports: Iterable<string>, gpus: number): Resource[] {
  const { gpuShape } = instance.cluster.region.behaviours;
  const all = [
    counted('CPU', size.cpu),
    counted('MEMORY', size.memory),
    listed('PORTS', portNumbers(ports, 'tcp')),
    listed('PORTS_UDP', portNumbers(ports, 'udp')),
  ];
  if (instance.type.gpus === 0 || gpuShape === 'absent') return all;
  const ids = Array.from({ length: gpus }, (_, index) => `GPU-${instance.id.slice(2)}-${index}`);
  return [...all, gpuShape === 'ids' ? listed('GPU', ids) : counted('GPU', gpus)];
}

/** Like a description, it is built once for each change. */
const checked = new WeakMap<ContainerInstance, ContainerInstance>();

export function withHealth({ description, impaired, agentConnected }: Instance): ContainerInstance {
  const plain = description.read();
  const status = !agentConnected ? 'INSUFFICIENT_DATA' : impaired ? 'IMPAIRED' : 'OK';
  const known = checked.get(plain);
  if (known?.healthStatus?.overallStatus === status) return known;
  const reply: ContainerInstance = {
    ...plain,
    healthStatus: { overallStatus: status, details: [{ type: 'CONTAINER_RUNTIME', status }] },
  };
  checked.set(plain, reply);
  return reply;
}

const unchanging = new WeakMap<Instance, { attributes: Attribute[]; registeredResources: Resource[] }>();

export function describeContainerInstance(instance: Instance): ContainerInstance {
  const fixed = unchanging.get(instance) ?? {
    attributes: [...instance.attributes].map(([name, value]) => (value ? { name, value } : { name })),
    registeredResources: resources(instance, instance.registered, instance.reservedPorts, instance.type.gpus),
  };
  unchanging.set(instance, fixed);
  return {
    containerInstanceArn: instance.arn,
    ec2InstanceId: instance.id,
    capacityProviderName: instance.provider,
    version: instance.version,
    versionInfo: { agentVersion: AGENT_VERSION },
    status: instance.status,
    agentConnected: instance.agentConnected,
    runningTasksCount: instance.countTasks('RUNNING'),
    pendingTasksCount: instance.countTasks('PENDING'),
    registeredAt: new Date(instance.registeredAt),
    attributes: fixed.attributes,
    registeredResources: fixed.registeredResources,
    remainingResources: resources(instance, instance.remaining, instance.takenPorts, instance.remaining.gpus),
  };
}
