// Seeds in which instances are replaced by choice: for a new image, which may be bad, or by cheaper ones.
import { START_TIME } from '../../sim/cloud';
import type { ScenarioInput } from '../../sim/scenario/schema';
import type { Simulation } from '../../sim/simulate';
import type { GroupView, InstanceView } from '../../sim/world';
import { Dice } from './dice';
import { liveIn, type Watch, workOn } from './watch';

/** Each an eighth of the seeds from 100 on. */
const isRotationSeed = (seed: number): boolean => seed >= 100 && seed % 8 === 3;
const isCheaperSeed = (seed: number): boolean => seed >= 100 && seed % 8 === 7;

/** Cheaper instances are bought after half an hour of steady demand, which the faults would never leave. */
export const calmMinutesBefore = (seed: number): number => (isCheaperSeed(seed) ? 34.5 : 0);

export function withReplacing(seed: number, story: ScenarioInput): ScenarioInput {
  const dice = new Dice(seed, 'replacing');
  const [main, ...others] = story.groups;
  if (isCheaperSeed(seed)) {
    const { zones, onDemandPercent } = main;
    const large = { ...main, instanceTypes: ['m5.4xlarge'], desired: Math.max(main.desired, 2), min: 0 };
    return {
      ...story,
      settings: { ...story.settings, replaceWithCheaper: true },
      groups: [large, { name: 'small', zones, onDemandPercent, max: 40, desired: 0 }, ...others],
    };
  }
  if (!isRotationSeed(seed)) return story;
  const hasCleanExits = story.services?.some(({ exitsAfterSeconds }) => exitsAfterSeconds);
  // A checker takes every exit of such a service to be a clean one.
  const fails = dice.pick(undefined, undefined, 'register', 'tasks', hasCleanExits ? 'tasks' : 'crash');
  const image = { kind: 'newImage', group: 'main' } as const;
  // A bad image is mended just before the faults stop.
  const images = [{ ...image, atMinute: dice.between(0, 8), fails }, ...(fails ? [{ ...image, atMinute: 29 }] : [])];
  return {
    ...story,
    settings: { ...story.settings, replaceOutdated: true },
    groups: [{ ...main, desired: Math.max(main.desired, 2), imageParameter: dice.chance(0.3) }, ...others],
    incidents: [...(story.incidents ?? []), ...images],
  };
}

type Scene = Pick<Simulation, 'cluster' | 'settings'>;

/** ECS keeps sending tasks to an instance of a bad image. Only its owner may remove one that is protected, or in an On-Demand base. */
export function giveUpBadImages({ cluster, scenario }: Pick<Simulation, 'cluster' | 'scenario'>): void {
  if (!scenario.incidents.some((incident) => incident.kind === 'newImage' && incident.fails)) return;
  for (const { id, isOutdated, build, purchase, group, lifecycleState } of [...cluster.instances.values()]) {
    if (isOutdated) cluster.protectInstance(id, false);
    const isInBase = group?.spec.onDemandBase && purchase === 'on-demand' && lifecycleState === 'InService';
    if (isInBase && (build.fails === 'tasks' || build.fails === 'crash')) cluster.terminateInstance(id);
  }
}

/** Tasks that failed on every instance hid that an image was bad, so only the owner can tell. */
export function giveUpMaskedImages(
  { cluster, scenario }: Pick<Simulation, 'cluster' | 'scenario'>,
  watch: Watch,
): void {
  if (!scenario.incidents.some(({ kind }) => kind === 'tasksFail')) return;
  for (const { id, build, lifecycleState } of watch.instances) {
    if (!build.fails || lifecycleState !== 'InService') continue;
    cluster.terminateInstance(id);
    watch.disturb();
  }
}

/** Tells the instances that need no repair. A canary on which tasks fail does, whether its image or their service is to blame. */
export function soundnessIn(watch: Watch): (instance: InstanceView) => boolean {
  const { replaceOutdated, maxInstanceAgeHours } = watch.simulation.settings;
  const suspects = new WeakSet<InstanceView>();
  watch.onTick.push(() => {
    for (const one of replaceOutdated || maxInstanceAgeHours ? watch.instances : []) {
      const tasksFail = workOn(one).some(({ spec, service }) => spec.fails || service?.outage);
      if (one.build.fails || (tasksFail && one.launchedAt > START_TIME)) suspects.add(one);
    }
  });
  return (one) => one.agentConnected && !one.impaired && !suspects.has(one);
}

/** The most successors that may be on their way to the group. */
export function successorsFor({ cluster, settings }: Scene, group: GroupView): number {
  // Several small instances may give way to a large one too, once the large group has none left.
  if (settings.replaceWithCheaper && (group.name !== 'main' || liveIn(group).length === 0)) {
    // One for each task at the worst, and the headroom is allowed for elsewhere.
    return [...cluster.instances.values()].filter((each) => each.group !== group).flatMap(workOn).length;
  }
  const outdated = settings.replaceOutdated ? liveIn(group).filter(({ isOutdated }) => isOutdated) : [];
  const budget = Math.ceil((liveIn(group).length * settings.disruptionBudgetPercent) / 100);
  // A launch may pass through the other zones, and a larger type takes two successors.
  const each = Math.max(group.zones.length, group.spec.instanceTypes.length);
  return Math.min(outdated.length, Math.max(budget, group.zones.length)) * each;
}

/** Outdated instances that nothing keeps. */
export function unrotatedIn({ cluster, settings }: Scene): string[] {
  const group = cluster.groups.get('main');
  if (!settings.replaceOutdated || group.spec.onDemandBase || group.desired + group.zones.length > group.max) return [];
  // ECS might move a task to an Arm instance, which these services have never run on.
  const hasArm = [...cluster.instances.values()].some(({ type }) => type.architecture === 'arm64');
  // A task that is out of reach, on an instance that has to stay, may be its service's second zone.
  const isInReach = ({ tasks }) => [...tasks].every(({ instance }) => instance?.agentConnected);
  const mayMove = ({ service, protected: isProtected }) =>
    /^(web|worker)$/.test(service?.name) && !isProtected && !hasArm && isInReach(service);
  return liveIn(group)
    .filter((each) => each.status && each.isOutdated && !each.protectedFromScaleIn && workOn(each).every(mayMove))
    .filter((each) => workOn(each).every(({ service }) => service.spec.minimumHealthyPercent !== 0))
    .map(({ id }) => `${id} is outdated`);
}

/** Its group is tagged to move to the other purchase option. */
export const isBoughtOtherwise = ({ group, purchase }: InstanceView): boolean =>
  group?.tags['ecs-headroom:spot'] === (purchase === 'spot' ? 'no-spot' : 'use-spot');
