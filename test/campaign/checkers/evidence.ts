// Rules 9 and 10 of docs/safety.md: never keep buying what does not help, and never let a task wait in silence.
import { type GroupView, type InstanceView, instanceType, type ServiceView } from '../../../sim/world';
import { isBoughtOtherwise } from '../replacing';
import { type Checker, MINUTE, READ_LASTS_MS, type Watch, workOn } from '../watch';

export const SHORTEST_BACKOFF_MS = 10 * MINUTE;
/** Five minutes, after a view of the cluster that may be four minutes old, and a poll before and after. */
const COUNTED_AFTER_MS = 11 * MINUTE;
/** A poll that cannot read the cluster reports nothing, so this is longer than the faults last. */
const REPORTED_WITHIN_MS = 35 * MINUTE;

export const waitingIn = ({ simulation }: Watch): ServiceView[] =>
  [...simulation.cluster.services.values()].filter(({ spec, waiting }) => waiting > 0 && !spec.daemon && !spec.fargate);

export const couldRun = ({ spec }: GroupView, { taskSpec }: ServiceView) =>
  spec.instanceTypes.some((name) => instanceType(name).registers.cpu >= taskSpec.cpu);

export const runaway: Checker = (watch) => {
  /** For each group: our purchases while nobody else changed anything, tasks waited, and no new instance got one. */
  const spells = new Map<GroupView, { since: number; purchases: number; boughtAt?: number }>();
  const isDue = (one: InstanceView) =>
    (one.isOutdated && watch.simulation.settings.replaceOutdated) || isBoughtOtherwise(one);
  const used = new WeakSet<InstanceView>();
  watch.onTick.push(() => {
    const firstUsed = watch.instances.filter((instance) => !used.has(instance) && workOn(instance).length > 0);
    for (const instance of firstUsed) used.add(instance);
    for (const [group, { since }] of spells) {
      const helped = firstUsed.some((instance) => instance.group === group);
      if (helped || watch.disturbedAt() > since || !waitingIn(watch).some((service) => couldRun(group, service)))
        spells.delete(group);
    }
  });

  watch.onAct.push(({ kind, group, instance, input, summary }) => {
    // A successor has done its job once the instance that it replaces has gone.
    const replaced = kind === 'terminate' && group && instance && isDue(instance) && spells.get(group);
    if (replaced && replaced.purchases > 0) replaced.purchases--;
    if (!group || !(kind === 'fleet' || (kind === 'resize' && (input.DesiredCapacity ?? 0) > group.desired))) return;
    const spell = spells.get(group) ?? { since: watch.now, purchases: 0 };
    spells.set(group, spell);
    // One that brought no instance cost nothing.
    if (watch.instances.some(({ launchedAt }) => launchedAt >= (spell.boughtAt ?? 0))) spell.purchases++;
    spell.boughtAt = watch.now;
    // Allowance: between tied zones a group may launch anywhere, for the tasks and again for the headroom.
    const probes = 1 + Math.floor((watch.now - spell.since) / SHORTEST_BACKOFF_MS);
    if (spell.purchases > 2 + group.zones.length * (1 + probes)) {
      watch.fail('runaway', `${summary} is purchase ${spell.purchases} in a row that no task has used`);
    }
  });
};

export const silence: Checker = (watch) => {
  const metrics = watch.simulation.platform?.journal.metrics ?? [];
  const stuck = new Map<ServiceView, { since: number; counts: string; seenAt?: number }>();
  let [read, reportedAt] = [0, watch.now];
  watch.onTick.push(() => {
    const waiting = waitingIn(watch).filter(({ deploying }) => !deploying);
    for (const service of stuck.keys()) if (!waiting.includes(service)) stuck.delete(service);
    for (const service of waiting) {
      // Where `pending` includes the queue, the counts stand still while ECS places one failing task after another.
      const placed = [...service.tasks].findLast(({ instance }) => instance)?.arn;
      const counts = `${service.desired} ${service.running} ${service.pending} ${placed}`;
      if (stuck.get(service)?.counts !== counts) stuck.set(service, { since: watch.now, counts });
    }
    const overdue = [...stuck].filter(([, { since }]) => watch.now - since >= COUNTED_AFTER_MS);
    const namesIn = (some: typeof overdue) => some.map(([{ name }]) => name).join(', ');
    for (const { cluster, name, value } of metrics.slice(read)) {
      if (cluster !== watch.simulation.cluster.name || name !== 'WaitingTasks') continue;
      reportedAt = watch.now;
      // Allowance: during an outage no poll could see that it waited, and its five minutes count from the first that did.
      for (const wait of stuck.values())
        if (!watch.isTooRecent(wait.since, READ_LASTS_MS.cluster)) wait.seenAt ??= watch.now;
      const known = overdue.filter(([, { seenAt }]) => watch.now - (seenAt ?? watch.now) >= 6 * MINUTE);
      if (value < known.length)
        watch.fail('silence', `${namesIn(known)} waited for long, and WaitingTasks is ${value}`);
    }
    read = metrics.length;
    if (overdue.length > 0 && watch.now - reportedAt > REPORTED_WITHIN_MS)
      watch.fail('silence', `${namesIn(overdue)} waited for long, and WaitingTasks is not reported`);
  });
};
