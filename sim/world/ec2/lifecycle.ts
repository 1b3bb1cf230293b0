import { deregister, drain, register, setAgentConnected } from '../ecs/agent';
import type { Group } from '../groups/group';
import { arnOf, HOUR, MINUTE, SECOND } from '../names';
import type { EndCause } from '../views';
import { Instance } from './instance';
import { covers, type Pool } from './market';

const SPOT_NOTICE_MS = 2 * MINUTE;

export const bootMs = (group: Group): number => (group.spec.bootSeconds ?? 120) * SECOND;

export function enlist(instance: Instance): void {
  const { cluster } = instance;
  if (cluster.region.instances.has(instance.id)) throw new Error(`There is already an instance "${instance.id}".`);
  cluster.meter.beforeFleetChange();
  cluster.meter.lowerBound.addInstance(instance);
  cluster.instances.set(instance.id, instance);
  cluster.region.instances.set(instance.id, instance);
}

/** Boots an instance from the group's template. It registers with the cluster whether it joins the group or not. */
export function launch(origin: Group, pool: Pool): Instance {
  const { region, meter } = origin.cluster;
  const instance = new Instance(origin, pool);
  enlist(instance);
  region.market.take(pool);
  meter.counts.launches++;
  region.after(Math.min(15 * SECOND, bootMs(origin) / 4), () => {
    if (instance.state === 'pending') instance.state = 'running';
  });
  if (!region.market.breaksRegistration(origin.name) && instance.build.fails !== 'register') {
    region.after(bootMs(origin), () => {
      if (instance.state === 'running') register(instance);
    });
  }
  reclaimIfDue(instance);
  for (const listener of region.listeners.instanceLaunched) listener(instance);
  return instance;
}

/** Schedules the notice that a standing run of interruptions holds for this instance. */
export function reclaimIfDue(instance: Instance): void {
  const { region } = instance.cluster;
  if (instance.purchase !== 'spot') return;
  for (const incident of region.market.incidents) {
    if (incident.kind !== 'spotInterruptions' || incident.count !== undefined || !covers(incident, instance)) continue;
    region.after(instance.launchedAt + (incident.afterMinutes ?? 5) * MINUTE - region.now, () => {
      if (region.market.incidents.has(incident)) interrupt(instance);
    });
  }
}

export function interrupt(instance: Instance): void {
  if (instance.spotNoticeGiven || instance.state === 'terminated') return;
  const { cluster, id, zone, origin } = instance;
  instance.spotNoticeGiven = true;
  // The ARN really does have the zone in place of the Region, and no account.
  cluster.emit('aws.ec2', 'EC2 Spot Instance Interruption Warning', [`arn:aws:ec2:${zone}:instance/${id}`], {
    'instance-id': id,
    'instance-action': 'terminate',
  });
  if (origin.spec.agentDrainsSpot || instance.group?.spec.provider?.managedDraining) drain(instance, 'ecs');
  cluster.region.after(SPOT_NOTICE_MS, () => end(instance, 'spot'));
}

export function recommendRebalance({ cluster, id }: Instance): void {
  cluster.emit('aws.ec2', 'EC2 Instance Rebalance Recommendation', [arnOf('ec2', `instance/${id}`)], {
    'instance-id': id,
  });
}

export function killTasks(instance: Instance, cause: EndCause): void {
  const { cluster } = instance;
  const { listeners } = cluster.region;
  for (const task of [...instance.tasks]) {
    cluster.meter.noteKill(task);
    if (!task.daemon) for (const listener of listeners.taskKilled) listener(task, instance, cause);
    task.finish('TerminationNotice', `Host EC2 (instance ${instance.id}) terminated.`);
  }
}

/** The machine goes, and whatever runs on it. */
export function end(instance: Instance, cause: EndCause): void {
  if (instance.state === 'terminated') return;
  const { cluster } = instance;
  const { listeners } = cluster.region;
  for (const listener of listeners.instanceEnded) listener(instance, cause);
  cluster.meter.beforeFleetChange();
  cluster.instances.delete(instance.id);
  instance.state = 'terminated';
  killTasks(instance, cause);
  // ECS keeps an instance that was stopped, or whose agent was disconnected, until someone deregisters it.
  if (instance.agentConnected && !instance.returnsToWarmPool) deregister(instance);
  else setAgentConnected(instance, false);
  instance.cluster.scheduler.reconsider(instance);
  instance.group?.noticeLoss(instance);
  cluster.region.after(HOUR, () => cluster.region.instances.delete(instance.id));
}
