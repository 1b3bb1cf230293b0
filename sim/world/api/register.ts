import type { ServiceName } from '../../cloud';
import type { Region } from '../region';
import { applicationAutoScaling } from './application-autoscaling';
import { hookCalls } from './autoscaling-hooks';
import { groupReads } from './autoscaling-reads';
import { groupWrites } from './autoscaling-writes';
import { fleetCalls } from './ec2-fleet';
import { ec2InstanceCalls } from './ec2-instances';
import { ec2Reads } from './ec2-reads';
import { clusterCalls } from './ecs-clusters';
import { containerInstanceCalls } from './ecs-instances';
import { serviceCalls } from './ecs-services';
import { taskCalls } from './ecs-tasks';
import { type Definitions, serve } from './operation';
import { pricing } from './pricing';

export function registerServices(region: Region): void {
  const add = (service: ServiceName, ...parts: ((region: Region) => Definitions)[]) =>
    region.cloud.services.set(service, serve(region, service, Object.assign({}, ...parts.map((part) => part(region)))));
  add('ecs', clusterCalls, containerInstanceCalls, serviceCalls, taskCalls);
  add('autoscaling', groupReads, groupWrites, hookCalls);
  add('ec2', ec2Reads, ec2InstanceCalls, fleetCalls);
  add('pricing', pricing);
  add('application-autoscaling', applicationAutoScaling);
}
