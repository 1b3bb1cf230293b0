// Rule 4 of docs/safety.md: never buy for a task that no group can run, or buy twice for the same task.
// After each purchase, what is on its way to the group must not exceed the most that any packing could need.
import { type GroupView, type InstanceView, instanceType, type ServiceView } from '../../../sim/world';
import { successorsFor } from '../replacing';
import { type Checker, liveIn, MINUTE, READ_LASTS_MS, type Watch } from '../watch';

const RAISE_SHOWS_MS = MINUTE / 2 + READ_LASTS_MS.group;

const total = (numbers: number[]) => numbers.reduce((sum, each) => sum + each, 0);

/** The most tasks that each service has wanted. */
const peaks = new WeakMap<ServiceView, number>();
const recentCounts = new WeakMap<ServiceView, { at: number; desired: number }[]>();
/** A boot and a poll, and half as much again under `speed`. */
const GROWTH_MINUTES = 6;

/** A count that has risen twice in three minutes may go on at that rate. */
function growthOf(service: ServiceView, now: number): number {
  const lately = [...(recentCounts.get(service) ?? []), { at: now, desired: service.desired }].filter(
    ({ at }) => now - at <= 3 * MINUTE,
  );
  recentCounts.set(service, lately);
  const rises = lately.map(({ desired }, index) => desired - (lately[index - 1]?.desired ?? desired));
  const steps = rises.filter((rise) => rise > 0);
  return steps.length < 2 ? 0 : (total(steps) / 2) * GROWTH_MINUTES;
}

export const waste: Checker = (watch) => {
  const { cluster, settings } = watch.simulation;
  const { replacesDuringTerminatingWait } = cluster.behaviours;
  const isTerminating = ({ lifecycleState }: InstanceView) => lifecycleState.startsWith('Terminat');
  const needs: { at: number; group: GroupView; instances: number; held: number }[] = [];
  const sample = (group: GroupView) => {
    const held = replacesDuringTerminatingWait ? 0 : [...group.members].filter(isTerminating).length;
    needs.push({ at: watch.now, group, instances: mostNeeded(watch, group), held });
  };
  for (const listeners of [watch.onTick, watch.onDisturbed]) listeners.push(() => cluster.groups.forEach(sample));
  const endingSince = watch.track(isTerminating);
  const tokens = new Set<string | undefined>();
  const raises = new Map<GroupView, { at: number; to?: number }>();

  watch.onAct.push(({ kind, group, input, summary }) => {
    if (!group) return;
    // A group cannot end protected members, so wanting as many as those launches nothing.
    const present = Math.max(group.desired, liveIn(group).filter((each) => each.protectedFromScaleIn).length);
    let bought = kind === 'resize' ? (input.DesiredCapacity ?? 0) - present : 0;
    if (kind === 'fleet' && !tokens.has(input.ClientToken))
      bought = input.TargetCapacitySpecification?.TotalTargetCapacity ?? 0;
    tokens.add(input.ClientToken);
    // Allowance: after our own terminations, the group reads just as it would if our last raise did not show yet.
    const last = raises.get(group);
    if (kind === 'resize' && bought > 0) raises.set(group, { at: watch.now, to: input.DesiredCapacity });
    if (kind === 'resize' && last?.to === input.DesiredCapacity && watch.isTooRecent(last?.at, RAISE_SHOWS_MS)) return;
    // Allowance: a person resized the group after the read that the plan rests on.
    if (bought <= 0 || watch.isTooRecent(watch.disturbedAt(group.name), READ_LASTS_MS.cluster)) return;

    sample(group);
    // Allowance: the need has passed since that read.
    const recent = needs.filter((need) => need.group === group && watch.isTooRecent(need.at, READ_LASTS_MS.cluster));
    // Allowance: the group began to replace a member after our last read of it.
    const replaced = [...group.members].filter((each) => watch.isTooRecent(endingSince(each), READ_LASTS_MS.group));
    const needed = Math.max(...recent.map(({ instances }) => instances)) + replaced.length;
    const isBooting = ({ status, launchedAt }: InstanceView) =>
      !status && watch.now - launchedAt < settings.launchTimeoutMinutes * MINUTE;
    const outside = kind === 'fleet' ? watch.instances.filter((each) => !each.group) : [];
    const coming = [...liveIn(group), ...outside].filter((each) => isBooting(each) && !watch.spotNoticeAt.has(each.id));
    // A replacement that waits for a hook to end is not on its way.
    const held = recent.at(-1)?.held ?? 0;
    const unfilled = kind === 'resize' ? Math.max(0, group.desired - liveIn(group).length - held) : 0;
    // Allowance: a hook ended after our last read of the group, which only then replaced that member.
    const whenRead = recent.filter(({ at }) => watch.isTooRecent(at, READ_LASTS_MS.group));
    const released = Math.max(...whenRead.map((need) => need.held)) - held;
    const justLaunched = coming.filter((each) => each.group && watch.isTooRecent(each.launchedAt, READ_LASTS_MS.group));
    const onItsWay = coming.length + unfilled - Math.min(released, unfilled + justLaunched.length);
    if (onItsWay + bought > needed) {
      watch.fail('waste', `${summary} buys ${bought} with ${onItsWay} on the way, and at most ${needed} are needed`);
    }
  });
};

/** As if no present instance had room, and no two services shared a new one. */
function mostNeeded(watch: Watch, group: GroupView): number {
  const { cluster, settings } = watch.simulation;
  const services = [...cluster.services.values()].filter((service) => tasksPerInstance(service, group) > 0);
  const instancesFor = (tasks: (service: ServiceView) => number) =>
    total(services.map((service) => Math.ceil(Math.max(0, tasks(service)) / tasksPerInstance(service, group))));
  const stays = (host?: InstanceView) =>
    host?.status === 'ACTIVE' && host.agentConnected && !host.impaired && watch.isChosen(host);
  const homeless = instancesFor(({ desired, tasks, taskSpec }) => {
    const settled = [...tasks].filter((task) => task.spec === taskSpec && task.lastStatus === 'RUNNING');
    return desired - settled.filter((task) => task.desiredStatus === 'RUNNING' && stays(task.instance)).length;
  });

  const live = liveIn(group);
  const replaceable = group.tags['ecs-headroom:spot']
    ? live
    : live.filter((each) => each.impaired || (each.status && !each.agentConnected));
  const budget = Math.ceil((live.length * settings.disruptionBudgetPercent) / 100);
  const replacements = Math.min(replaceable.length, budget) + successorsFor(watch.simulation, group);
  const keepsHeadroom = settings.headroomTasks > 0 && settings.strategies.includes('LargestContainerUp');
  // At most the surge of every service at once, and a slot each for the largest in CPU and in memory.
  // A count that has fallen may rebound to its peak, with a margin as large.
  for (const service of services) peaks.set(service, Math.max(service.desired, peaks.get(service) ?? 0));
  const likely = (service: ServiceView) =>
    Math.max(2 * (peaks.get(service) ?? 0) - service.desired, growthOf(service, watch.now));
  const expected = settings.optimizeFor ? instancesFor(likely) + 2 : 0;
  const slots = expected + (keepsHeadroom ? settings.headroomTasks * group.zones.length : 0);
  // A group launches into its emptiest zone, so reaching a given one takes launches into the others.
  const inZones = group.zones.map((zone) => live.filter((each) => each.zone === zone).length);
  const confined = homeless > 0 && services.some(({ spec }) => spec.zones);
  const detours =
    slots + replacements > 0 || confined ? total(inZones.map((count) => Math.max(...inZones) - count + 1)) - 1 : 0;
  const queuedJobs = [...cluster.provisioning].filter(({ service }) => !service).length;
  return homeless * (confined ? group.zones.length : 1) + queuedJobs + replacements + slots + detours;
}

function tasksPerInstance({ spec, taskSpec }: ServiceView, group: GroupView): number {
  const isForOthers = spec.capacityProviders?.every(({ name }) => name !== group.spec.provider?.name);
  if (spec.daemon || spec.fargate || isForOthers) return 0;
  const counts = group.spec.instanceTypes.map((name) => {
    const { registers, networkInterfaces } = instanceType(name);
    // The size of a type that has not registered is a cautious guess, and a daemon may take its share.
    const bySize = Math.min((registers.cpu - 128) / taskSpec.cpu, (0.95 * registers.memory - 256) / taskSpec.memory);
    const exclusive = spec.distinctInstance || taskSpec.ports || taskSpec.gpus ? 1 : Infinity;
    return Math.floor(Math.min(bySize, exclusive, taskSpec.awsvpc ? networkInterfaces - 1 : Infinity));
  });
  // A type that cannot hold the task is only a fallback.
  return counts.some((count) => count > 0) ? Math.max(1, Math.min(...counts)) : 0;
}
