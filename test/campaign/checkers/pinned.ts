// Rule 1 of docs/safety.md:
// never remove an instance that has a standalone or protected task, scale-in protection, or a task that cannot be replaced.
import type { InstanceView, TaskView } from '../../../sim/world';
import { doomedIn } from '../doomed';
import { type Checker, ecsManagesProtection, READ_LASTS_MS, type Watch, workOn } from '../watch';

export const pinned: Checker = (watch) => {
  const onlyUnlucky = (why: (instance: InstanceView) => string | undefined, readLastsMs: number) => {
    const since = watch.track(why);
    // Allowance: the reason arose after the last read that could have shown it.
    return (instance: InstanceView) => (watch.isTooRecent(since(instance), readLastsMs) ? undefined : why(instance));
  };
  const isDoomed = doomedIn(watch);
  const whyPinned = onlyUnlucky(whyItStays, READ_LASTS_MS.instance);
  const whyNeeded = onlyUnlucky((instance) => whyIrreplaceable(watch, instance, isDoomed), READ_LASTS_MS.cluster);

  watch.onAct.push(({ kind, instance, summary }) => {
    if (!instance || !watch.isChosen(instance)) return;
    // One that its group will not take has no future, so only its termination is judged.
    const drains = kind === 'drain' && instance.status === 'ACTIVE' && instance.group !== undefined;
    const why = drains ? (whyPinned(instance) ?? whyNeeded(instance)) : kind === 'terminate' && whyPinned(instance);
    if (why) watch.fail('pinned', `${summary}, although ${why}`);
  });
};

const wantedOn = (instance: InstanceView) => workOn(instance).filter((task) => task.desiredStatus === 'RUNNING');

export const keepsData = ({ spec, service }: TaskView): boolean =>
  spec.volume !== undefined && service?.spec.tags?.['ecs-headroom:do-not-move'] !== 'false';

/** Its instance has all the tasks of a service that ECS may take down to none. */
export const wouldStopFirst = ({ service, instance, desiredStatus, lastStatus }: TaskView): boolean =>
  desiredStatus === 'RUNNING' &&
  (!/^(PROVISIONING|PENDING)$/.test(lastStatus) || instance?.agentConnected === true) &&
  service?.spec.minimumHealthyPercent === 0 &&
  [...service.tasks].every((each) => each.instance === instance);

export function whyItStays(instance: InstanceView): string | undefined {
  // The protection that ECS manages only says that the instance has tasks.
  if (instance.protectedFromScaleIn && !ecsManagesProtection(instance.group)) return 'it is protected from scale-in';
  for (const { service, protected: isProtected } of wantedOn(instance)) {
    if (!service) return 'it runs a standalone task';
    const { tags, minimumHealthyPercent, maximumPercent } = service.spec;
    if (isProtected) return 'it runs a protected task';
    if ((tags?.['ecs-headroom:do-not-move'] ?? 'false') !== 'false') return `${service.name} is tagged do-not-move`;
    const rigid = minimumHealthyPercent === 100 && maximumPercent === 100 && service.desired > 0;
    if (rigid) return `${service.name} allows neither an extra task nor one fewer`;
  }
  return undefined;
}

function whyIrreplaceable(
  watch: Watch,
  instance: InstanceView,
  isDoomed: (task: TaskView) => boolean,
): string | undefined {
  const others = watch.instances.filter((other) => other !== instance);
  const fits = ({ spec }: TaskView, { status, remaining }: InstanceView) =>
    status === undefined || (status === 'ACTIVE' && remaining.cpu >= spec.cpu && remaining.memory >= spec.memory);
  for (const task of wantedOn(instance)) {
    const { service } = task;
    if (!service || service.desired === 0 || isDoomed(task)) continue;
    if (!others.some((other) => fits(task, other))) return `a task of ${service.name} fits nowhere else`;
    if (wouldStopFirst(task)) return `it runs the last task of ${service.name}`;
  }
  return undefined;
}
