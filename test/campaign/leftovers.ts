// What must be true once the faults have stopped and the cluster has had its time.
import type { Simulation } from '../../sim/simulate';
import type { GroupView, InstanceView } from '../../sim/world';
import { keepsData, whyItStays, wouldStopFirst } from './checkers/pinned';
import { ecsManagesProtection, isSteered, liveIn, workOn } from './watch';

/** What the world shows to be unfinished. */
export function unfinishedIn({
  cluster,
  settings,
  platform,
}: Pick<Simulation, 'cluster' | 'settings' | 'platform'>): string[] {
  const isOurs = (group: GroupView | undefined) => !group || group.tags[settings.clusterTagKey] === cluster.name;
  const mayReplace = (group: GroupView | undefined) => isOurs(group) && !(group && isSteered(group));
  const found: string[] = [];
  for (const { name, spec, desired, running, deploying, scalerSuspended, tasks } of cluster.services.values()) {
    if (spec.daemon || name === 'giant') continue;
    // ECS cannot replace a task on an instance that is not ours to remove, or while it is protected.
    const held = [...tasks].some((task) => task.protected || task.instance?.agentConnected === false);
    const stranded = [...tasks].filter(
      ({ instance, lastStatus }) =>
        lastStatus !== 'RUNNING' &&
        instance?.agentConnected === false &&
        (!mayReplace(instance.group) ||
          whyItStays(instance) ||
          workOn(instance).some((task) => keepsData(task) || wouldStopFirst(task))),
    );
    if (running + stranded.length < desired) found.push(`${name} runs ${running} of ${desired} tasks`);
    else if (deploying && !held) found.push(`${name} is still deploying`);
    if (scalerSuspended || desired < (spec.scaler?.min ?? 0)) found.push(`${name} is still stopped`);
  }
  // A member that was there before the first decision may run something else, and is left alone.
  const firstDecision = platform.journal.metrics.find(
    (one) => one.cluster === cluster.name && one.name === 'WaitingTasks',
  );
  for (const { id, group, status, lifecycleState, launchedAt, protectedFromScaleIn } of cluster.instances.values()) {
    // Only its owner ends an instance that the group has retained.
    if (!isOurs(group) || lifecycleState === 'Terminating:Retained') continue;
    if (!group) found.push(`${id} is in no group`);
    else if (lifecycleState !== 'InService') found.push(`${id} is in ${lifecycleState}`);
    else if (status === 'DRAINING') found.push(`${id} is DRAINING`);
    else if (!status && !isSteered(group) && !protectedFromScaleIn && launchedAt > (firstDecision?.at ?? 0))
      found.push(`${id} has not registered`);
  }
  const queuedJobs = [...cluster.provisioning].filter(({ service }) => !service).length;
  if (queuedJobs > 0) found.push(`${queuedJobs} jobs are queued`);
  const running = platform.journal.executions.filter(
    ({ name, status }) => status === 'RUNNING' && name.startsWith(cluster.name),
  );
  return [...found, ...running.map(({ name }) => `${name} is running`)];
}

/** What the table and ECS's register still hold, and instances that are plainly spare. */
export async function leftBehindIn(simulation: Simulation): Promise<string[]> {
  const { cloud, cluster, store, settings } = simulation;
  const reading = Promise.all([store.notes(cluster.name), store.leases.peek(cluster.name)]);
  const [{ drains, requests, drainBackoffs }, { memory, heldUntil }] = await cloud.clock.finish(reading);
  const now = cloud.clock.now();
  const reprieved = drainBackoffs.filter(({ until }) => until > now - 15 * 60_000).map(({ instanceId }) => instanceId);
  const isRoomAwaited = [...cluster.instances.values()].some(isRetainedWithTasks);
  const keepsNoRoom = settings.headroomTasks === 0 && settings.strategies.includes('Consolidation') && !isRoomAwaited;
  const ours = [...cluster.groups.values()].filter((group) => group.tags[settings.clusterTagKey] && !isSteered(group));
  return [
    ...drains.map(({ instanceId }) => `the drain of ${instanceId} is on record`),
    // A recommendation stands for as long as EC2 may act on it.
    ...requests.filter(({ kind }) => kind !== 'rebalance').map(({ kind }) => `a ${kind} request is unserved`),
    ...Object.values(memory?.pending ?? {}).map(({ execution }) => `${execution} is pending`),
    ...(memory?.groups ?? [])
      .filter(({ direct }) => direct?.calls?.length)
      .map(({ name }) => `a fleet call for ${name} is open`),
    ...(heldUntil === undefined ? [] : ['the lease is held']),
    ...(keepsNoRoom ? ours.flatMap(plainlySpareIn) : [])
      .filter((id) => !reprieved.includes(id))
      // The forecast's slot for the largest task may take a whole instance.
      .slice(settings.optimizeFor && settings.optimizeFor !== 'cost' ? 1 : 0)
      .map((id) => `${id} is empty`),
  ];
}

/** They need room as soon as its owner ends it. */
export const isRetainedWithTasks = (instance: InstanceView): boolean =>
  instance.lifecycleState === 'Terminating:Retained' && workOn(instance).some(({ service }) => service);

/** Empty, and neither its group's minimum, its On-Demand base nor the balance of its zones needs it. */
export function plainlySpareIn(group: GroupView): string[] {
  const live = liveIn(group);
  const inZone = (zone: string) => live.filter((each) => each.zone === zone).length;
  const fullest = Math.max(...group.zones.map(inZone));
  const staying = live.filter(({ status }) => status !== 'DRAINING');
  if (Math.min(group.desired, live.length) - (live.length - staying.length) <= group.min) return [];
  const isAtBase = staying.filter(({ purchase }) => purchase === 'on-demand').length <= (group.spec.onDemandBase ?? 0);
  return live
    .filter((each) => each.purchase === 'spot' || !isAtBase)
    .filter((each) => each.agentConnected && inZone(each.zone) === fullest)
    .filter((each) => !each.protectedFromScaleIn || ecsManagesProtection(group))
    .filter((each) => workOn(each).length === 0)
    .map(({ id }) => id);
}
