import { subnetOf, VPC } from '../names';
import type { GroupSpec, Tags } from '../spec';
import type { InstanceTypeView } from '../views';

/** Those that ECS gives every instance of that type in that zone. */
export const builtInAttributes = ({ os = 'linux' }: GroupSpec, type: InstanceTypeView, zone: string): Tags => ({
  'ecs.availability-zone': zone,
  'ecs.instance-type': type.name,
  'ecs.os-type': os,
  'ecs.os-family': os === 'linux' ? 'LINUX' : 'WINDOWS_SERVER_2022_CORE',
  'ecs.cpu-architecture': type.architecture,
  'ecs.vpc-id': VPC,
  'ecs.subnet-id': subnetOf(zone),
  'ecs.capability.task-eni': '',
});
