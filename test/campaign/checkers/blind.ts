// Rule 2 of docs/safety.md:
// never remove anything after a partial or failed read, or without a fresh read of the instance and of those that would take its tasks.
import type { InstanceView } from '../../../sim/world';
import { type Checker, MINUTE, READ_LASTS_MS, workOn } from '../watch';

/** The view of a cluster may be cached for four minutes. */
const SERVICES_LAST_MS = 4 * MINUTE + READ_LASTS_MS.cluster;

/** A read that failed, or whose reply was lost, is no read. So each thing must have had one that worked. */
export const blind: Checker = (watch) => {
  const readAt = new Map<string, number>();
  // Allowance: deploying a second cluster takes time, and services may have been read before the watch began.
  if (watch.simulation.platform?.journal.callCounts.has('ecs:DescribeServices'))
    for (const name of watch.simulation.cluster.services.keys()) readAt.set(`DescribeServices ${name}`, watch.now);
  const shortName = (arn: string) => arn.slice(arn.lastIndexOf('/') + 1);
  watch.onAnswered.push(({ action, input }) => {
    const subjects = input.containerInstances ?? input.tasks ?? input.services ?? [input.containerInstance ?? ''];
    for (const subject of subjects) readAt.set(`${action} ${shortName(subject)}`, watch.now);
  });
  const bornAt = new Map<object, number>();
  watch.onTick.push(() => {
    const registered = watch.instances.filter(({ status }) => status);
    for (const thing of [...registered, ...registered.flatMap(workOn)])
      if (!bornAt.has(thing)) bornAt.set(thing, watch.now);
  });

  const unread = (action: string, subject: string, withinMs: number) =>
    watch.now - (readAt.get(`${action} ${shortName(subject)}`) ?? 0) > withinMs ? [`${action} ${subject}`] : [];
  // Allowance: a task or a container instance that did not exist at the last possible read.
  const unreadOf = (action: string, things: { arn: string }[], withinMs: number) =>
    things
      .filter((thing) => !watch.isTooRecent(bornAt.get(thing) ?? watch.now, withinMs))
      .flatMap(({ arn }) => unread(action, arn, withinMs));

  const ofInstance = (instance: InstanceView) => [
    ...unreadOf('DescribeContainerInstances', [instance], READ_LASTS_MS.instance),
    ...unreadOf('ListTasks', [instance], READ_LASTS_MS.instance),
    ...unreadOf('DescribeTasks', workOn(instance), READ_LASTS_MS.instance),
  ];
  const ofProof = (instance: InstanceView) => {
    const protectable = workOn(instance).filter((task) => task.service && task.desiredStatus === 'RUNNING');
    const services = [...watch.simulation.cluster.services.values()].filter(({ spec }) => !spec.fargate);
    return [
      ...unreadOf('GetTaskProtection', protectable, READ_LASTS_MS.instance),
      ...unreadOf('DescribeContainerInstances', watch.instances, READ_LASTS_MS.cluster),
      ...services.flatMap(({ name }) => unread('DescribeServices', name, SERVICES_LAST_MS)),
    ];
  };

  watch.onAct.push(({ kind, instance, summary }) => {
    if (!instance) return;
    const drains = kind === 'drain' && instance.group && watch.isChosen(instance);
    if (!drains && kind !== 'terminate') return;
    const [missing] = [...ofInstance(instance), ...(drains ? ofProof(instance) : [])];
    if (missing) watch.fail('blind', `${summary} without a fresh ${missing}`);
  });
};
