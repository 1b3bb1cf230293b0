// Rule 8 of docs/safety.md:
// never flap. That the cluster comes to rest at all is checked once the faults have stopped.
import { type GroupView, type InstanceView, instanceType, type ServiceView, type TaskView } from '../../../sim/world';
import { soundnessIn } from '../replacing';
import { type Checker, type Watch, workOn } from '../watch';
import { couldRun, SHORTEST_BACKOFF_MS, waitingIn } from './evidence';

/** ECS may break a tie in a way that no proof tried, and so use up the headroom. Twice is a habit. */
const MOST_BUY_BACKS = 1;

/** A service whose tasks wait, or a zone that lacks headroom. */
type Need = ServiceView | string;

function needsOf(watch: Watch, group: GroupView): Need[] {
  const { cluster, settings } = watch.simulation;
  const services = [...cluster.services.values()].filter((service) => service.desired > 0 && couldRun(group, service));
  const slotsIn = (zone: string, { taskSpec: { cpu, memory } }: ServiceView) =>
    watch.instances
      .filter((one) => one.zone === zone && one.status === 'ACTIVE')
      .reduce((sum, { remaining }) => sum + Math.floor(Math.min(remaining.cpu / cpu, remaining.memory / memory)), 0);
  const slots = settings.strategies.includes('LargestContainerUp') ? settings.headroomTasks : 0;
  return [
    ...waitingIn(watch).filter((service) => couldRun(group, service)),
    ...group.zones.filter((zone) => services.some((service) => slotsIn(zone, service) < slots)),
  ];
}

const priceIn = ({ spec }: GroupView) => instanceType(spec.instanceTypes[0]).usdPerHour;

export const flapping: Checker = (watch) => {
  const { cluster, settings } = watch.simulation;
  const isSound = soundnessIn(watch);
  const isDue = (one: InstanceView) => (settings.replaceOutdated && one.isOutdated) || !isSound(one);
  const spells = new Map<GroupView, { since: number; shrunk: boolean; buyBacks: number }>();
  const drainedAt = new Map<string, number>();
  const lows = new Map<GroupView, number>();
  const isAtNewLow = (group: GroupView) =>
    group.desired < (lows.get(group) ?? Infinity) && lows.set(group, group.desired);
  /** Each group's last purchase, and the needs that have gone unmet ever since. */
  const purchases = new Map<GroupView, { at: number; unmet: Need[] }>();
  watch.onTick.push(() => {
    for (const [group, purchase] of purchases) {
      const needs = purchase.unmet.length > 0 ? needsOf(watch, group) : [];
      purchase.unmet = purchase.unmet.filter((need) => needs.includes(need));
    }
  });
  // Tasks that fail on an old, bad image start again wherever ECS likes, and so use up the headroom as new ones would.
  let scatteredAt = 0;
  watch.onTick.push(() => {
    if (watch.instances.some((one) => one.isOutdated && one.build.fails && workOn(one).length > 0))
      scatteredAt = watch.now;
  });
  // So do those of a service that fails everywhere.
  watch.onTick.push(() => {
    if ([...cluster.services.values()].some(({ outage, spec }) => outage && !spec.daemon)) scatteredAt = watch.now;
  });
  // AWS does not say whether tasks that are out of reach count when ECS spreads a service, so no proof can know.
  watch.onTick.push(() => {
    if (watch.instances.some((one) => one.status === 'ACTIVE' && !one.agentConnected && workOn(one).length > 0))
      scatteredAt = watch.now;
  });
  // An instance that somebody else terminated may be held for long, and be replaced only then, in any zone.
  watch.simulation.world.onInstanceEnded((_, cause) => {
    if (cause === 'unhealthy') scatteredAt = watch.now;
  });
  // A task that exits by design restarts anywhere too: a purchase that follows that is not the removal's doing.
  const recycled = new WeakSet<TaskView>();
  let restartedAt = 0;
  const noteRestarts = () => {
    const started = watch.instances
      .flatMap(workOn)
      .filter((task) => task.spec.exitsAfterSeconds && !recycled.has(task));
    for (const task of started) recycled.add(task);
    if (started.length === 0) return;
    restartedAt = watch.now;
    for (const spell of spells.values()) spell.shrunk = false;
  };
  watch.onTick.push(noteRestarts);
  watch.onAct.push(noteRestarts);
  watch.onAct.push(({ kind, group, instance, input, summary }) => {
    if (kind === 'drain' && instance) drainedAt.set(instance.id, watch.now);
    // The tasks that a replacement moves may land in any group's headroom.
    const isReplaced = kind === 'drain' && instance && (isDue(instance) || group?.tags['ecs-headroom:spot']);
    if (isReplaced && workOn(instance).length > 0) scatteredAt = watch.now;
    // A move to cheaper instances goes in rounds, and is no flap while each takes a dearer group to a new low.
    if (kind === 'terminate' && group && settings.replaceWithCheaper && isAtNewLow(group)) {
      for (const [other, spell] of spells) if (priceIn(other) < priceIn(group)) spell.buyBacks = 0;
    }
    // A change of purchase option launches and removes in turns, by design.
    if (!group || group.tags['ecs-headroom:spot']) return;
    const known = spells.get(group);
    // Demand is steady from one change by someone else to the next.
    const since = Math.max(watch.disturbedAt(), scatteredAt);
    const spell = known?.since === since ? known : { since, shrunk: false, buyBacks: 0 };
    spells.set(group, spell);
    if (kind === 'terminate' && instance?.status && watch.isChosen(instance)) {
      // An instance that a service cannot use makes way for one that it can: it is too small, or the group is full.
      const isTooSmall = [...cluster.services.values()].some(
        (service) =>
          service.desired > 0 && couldRun(group, service) && instance.type.registers.cpu < service.taskSpec.cpu,
      );
      const makesWay =
        isTooSmall || (group.desired >= group.max && waitingIn(watch).some((one) => couldRun(group, one)));
      // Each round of replacements buys, and may leave spare instances. It is no flap while those that are due do go.
      if (isDue(instance) || makesWay) Object.assign(spell, { shrunk: false, buyBacks: 0 });
      // Allowance: it was chosen under the demand of an earlier spell, or before such a restart.
      else if ((drainedAt.get(instance.id) ?? watch.now) >= Math.max(spell.since, restartedAt)) spell.shrunk = true;
    }
    const buys = kind === 'fleet' || (kind === 'resize' && (input.DesiredCapacity ?? 0) > group.desired);
    if (!buys) return;
    const [{ shrunk }, last] = [spell, purchases.get(group)];
    purchases.set(group, { at: watch.now, unmet: needsOf(watch, group) });
    spell.shrunk = false;
    // For a need that the last purchase did not meet, rule 9 allows a rare probe, and another try at a sold-out zone.
    const isProbe = last && last.unmet.length > 0 && (kind === 'fleet' || watch.now - last.at >= SHORTEST_BACKOFF_MS);
    if (!shrunk || isProbe) return;
    if (++spell.buyBacks > MOST_BUY_BACKS) watch.fail('flapping', `${summary} buys back again what was removed`);
  });
};
