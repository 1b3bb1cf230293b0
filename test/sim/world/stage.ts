import { expect } from 'vitest';
import { type BusEvent, Cloud, type ServiceName } from '../../../sim/cloud';
import { type Behaviours, type GroupSpec, type ServiceSpec, World } from '../../../sim/world';

interface Setup {
  group?: Partial<GroupSpec>;
  services?: Partial<ServiceSpec>[];
  behaviours?: Partial<Behaviours>;
  seed?: number;
}

/** Cluster `prod` with group `main` of three m5.xlarge. A service is `web` unless named, and eight of its tasks fill an instance. */
export function stage({ group, services = [], behaviours, seed = 1 }: Setup = {}) {
  const cloud = new Cloud(seed);
  const world = new World(cloud, behaviours);
  const cluster = world.addCluster('prod');
  const main = cluster.addGroup({ name: 'main', instanceTypes: ['m5.xlarge'], desired: 3, ...group });
  const added = services.map((service) => cluster.addService({ name: 'web', cpu: 512, memory: 1024, ...service }));
  const events: BusEvent[] = [];
  cloud.onEvent((event) => events.push(event));
  cluster.settle();
  const caller =
    (service: ServiceName, usual = {}) =>
    (action: string, input = {}) =>
      cloud.services.get(service)[action].handle({ ...usual, ...input });
  return {
    cloud,
    world,
    cluster,
    main,
    web: added[0],
    events,
    instances: [...cluster.instances.values()],
    ecs: caller('ecs', { cluster: 'prod' }),
    autoscaling: caller('autoscaling', { AutoScalingGroupName: 'main' }),
    ec2: caller('ec2'),
    caller,
    pass: (seconds: number) => cloud.clock.advance(seconds * 1000),
    sent: (name: string) => events.filter((event) => event['detail-type'] === name || event.detail.eventName === name),
  };
}

export const failure = (name: string, message = '') =>
  expect.objectContaining({ name, message: expect.stringContaining(message) });
