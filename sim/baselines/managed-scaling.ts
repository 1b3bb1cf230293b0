// ECS cluster auto scaling. Where AWS does not say how it works, the reading that favours it is taken:
// metrics and alarms have no delay, and the scale-in alarm's threshold is the target itself.
import type { Scenario } from '../scenario/schema';
import {
  type GroupSpec,
  type GroupView,
  type InstanceView,
  type PlacementSpec,
  type TaskSpec,
  typesOf,
} from '../world';
import { MINUTE } from '../world/names';
import { canRun, everyMinute, groupsFor, liveMembers, resize, type Stage } from './baseline';

const WARM_UP_MS = 5 * MINUTE;
const LOW_MINUTES_BEFORE_SCALE_IN = 15;
const FIRST_STEP = 2;

/** Gives every group a managed provider, and moves work under a launch type to the providers that can run it. */
export function withManagedScaling(scenario: Scenario, targetCapacity: number | undefined): Scenario {
  const groups = scenario.groups.map((group) => ({
    ...group,
    // The comparison is with managed scaling at work, even where the scenario has taken the group over.
    suspendedProcesses: group.suspendedProcesses?.filter((process) => process !== 'AlarmNotification'),
    provider: {
      name: group.provider?.name ?? `${group.name}-provider`,
      targetCapacity: targetCapacity ?? group.provider?.targetCapacity,
      managedScaling: true,
      managedProtection: true,
      managedDraining: true,
    },
  }));
  const onProviders = <Work extends TaskSpec & PlacementSpec & { daemon?: boolean }>(work: Work): Work => {
    if (work.daemon || work.fargate || work.capacityProviders?.length) return work;
    const able = groupsFor(groups, work);
    // Nobody would send plain tasks to GPU instances while there are others.
    const plain = able.filter((group) => typesOf(group).every(({ gpus }) => gpus === 0));
    const chosen = plain.length > 0 ? plain : able;
    return { ...work, capacityProviders: chosen.map(({ provider }) => ({ name: provider.name, weight: 1 })) };
  };
  return { ...scenario, groups, services: scenario.services.map(onProviders), jobs: scenario.jobs.map(onProviders) };
}

/** Steers every group whose provider has managed scaling on, whatever else scales the cluster. */
export function startManagedScaling(stage: Stage): void {
  for (const group of stage.cluster.groups.values()) {
    if (group.spec.provider?.managedScaling) steer(stage, group);
  }
}

const isBusy = (instance: InstanceView): boolean => [...instance.tasks].some((task) => !task.daemon);

function steer(stage: Stage, group: GroupView): void {
  const { cloud, cluster } = stage;
  const { name, targetCapacity: target = 100, managedProtection } = group.spec.provider ?? {};
  const { suspensionStopsManagedScaling, suspensionLiftsProtection } = cluster.behaviours;
  const startedAt = cloud.clock.now();
  let lowMinutes = 0;

  everyMinute(cloud, `managed scaling of ${group.name}`, () => {
    const members = liveMembers(group);
    const waiting = [...cluster.provisioning].filter((task) => task.provider === name).map((task) => task.spec);
    const more = instancesFor(waiting, group.spec);
    const needed = more > 0 ? members.length + more : members.filter(isBusy).length;
    const wanted = members.length === 0 && needed > 0 ? FIRST_STEP : Math.ceil((100 * needed) / target);
    const isStuck = waiting.length > 0 && more === 0;
    const isWarming = members.some(
      ({ launchedAt }) => launchedAt > Math.max(startedAt, cloud.clock.now() - WARM_UP_MS),
    );
    lowMinutes = !isStuck && 100 * needed < target * members.length ? lowMinutes + 1 : 0;

    const scalesOut = !isStuck && !isWarming && wanted > Math.max(group.desired, members.length);
    const scalesIn = !isWarming && lowMinutes >= LOW_MINUTES_BEFORE_SCALE_IN && wanted < members.length;
    const isSuspended = group.isSuspended('AlarmNotification');
    const liftsProtection = scalesIn && (!isSuspended || suspensionLiftsProtection);
    if (managedProtection) {
      // A group lists an instance that EC2 has ended until its next health check.
      for (const member of members.filter(({ id }) => cluster.instances.has(id))) {
        const isProtected = isBusy(member) || !liftsProtection;
        if (member.protectedFromScaleIn !== isProtected) cluster.protectInstance(member.id, isProtected);
      }
    }
    if (isSuspended && suspensionStopsManagedScaling) return;
    const reason = `${needed} instances are needed and ${members.length} run, at a target of ${target}%`;
    const largestStep = Math.max(1, Math.ceil(members.length / 2) - 1);
    if (scalesOut) resize(stage, group, wanted, reason, 'policy');
    if (scalesIn)
      resize(stage, group, Math.min(group.desired, Math.max(wanted, members.length - largestStep)), reason, 'policy');
  });
}

/**
 * AWS packs each kind of task by itself, and does not say whether it then takes the sum or the maximum.
 * Adding up the tasks' shares of an instance lies between the two: it buys neither too many nor too few.
 */
function instancesFor(tasks: readonly TaskSpec[], group: GroupSpec): number {
  const types = typesOf(group);
  const most = (amountOf: (type: (typeof types)[number]) => number) => Math.max(...types.map(amountOf));
  const cpu = group.registers?.cpu ?? most((type) => type.registers.cpu);
  const memory = group.registers?.memory ?? most((type) => type.registers.memory);
  const gpus = most((type) => type.gpus);
  const interfaces = most((type) => (group.trunking && type.trunkedTasks) || type.networkInterfaces - 1);

  const shareOf = (task: TaskSpec & PlacementSpec): number => {
    if (task.ports?.length || task.distinctInstance) return 1;
    const limits = [cpu / task.cpu, memory / task.memory, task.gpus ? gpus / task.gpus : Infinity];
    return 1 / Math.max(1, Math.floor(Math.min(...limits, task.awsvpc ? interfaces : Infinity)));
  };
  const shares = tasks.filter((task) => canRun(group, task)).map(shareOf);
  const total = shares.reduce((sum, share) => sum + share, 0);
  return shares.length === 0 ? 0 : Math.max(1, Math.ceil(Number(total.toFixed(6))));
}
