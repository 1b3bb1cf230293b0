// Rule 5 of docs/safety.md:
// never leave a service of two or more tasks in one zone when it had two, or take a group's zones further apart.
import type { GroupView, InstanceView, ServiceView } from '../../../sim/world';
import { doomedIn } from '../doomed';
import { soundnessIn } from '../replacing';
import { type Checker, liveIn, READ_LASTS_MS, workOn } from '../watch';

const zonesOf = ({ tasks }: ServiceView, counts = (_: InstanceView) => true) =>
  new Set(
    [...tasks].flatMap(({ desiredStatus, instance }) =>
      desiredStatus === 'RUNNING' && instance && counts(instance) ? instance.zone : [],
    ),
  );

function skewOf(group: GroupView, instances: InstanceView[]): number {
  const counts = group.zones.map((zone) => instances.filter((each) => each.zone === zone).length);
  return Math.max(...counts) - Math.min(...counts);
}

export const zones: Checker = (watch) => {
  const drains = new Map<InstanceView, { at: number; spread: ServiceView[] }>();
  const endingSince = watch.track(({ lifecycleState }) => lifecycleState.startsWith('Terminat'));
  const isSound = soundnessIn(watch);
  const isDoomed = doomedIn(watch);
  const terminatedByUs = new Set<InstanceView>();

  watch.onAct.push(({ kind, instance, group, input, summary }) => {
    if (!instance || !group || !watch.isChosen(instance)) return;
    if (kind === 'drain') {
      // A task that fails, or is on a broken instance, is no second zone to its service.
      const working = isSound(instance) ? workOn(instance).filter((task) => !isDoomed(task)) : [];
      const services = working.flatMap(({ service }) => service ?? []);
      // Nor is one that is out of reach on an instance that its group is ending.
      const mayLast = (other: InstanceView) => other.agentConnected || watch.isChosen(other);
      drains.set(instance, { at: watch.now, spread: services.filter((one) => zonesOf(one, mayLast).size > 1) });
    }
    // One that never registered or has lost its agent is of no use to its zone.
    if (kind !== 'terminate' || !instance.agentConnected) return;
    terminatedByUs.add(instance);

    const drain = drains.get(instance);
    // Allowance: someone else changed the cluster after the read that the proof rested on, so ECS placed otherwise.
    if (drain && watch.disturbedAt() < drain.at - READ_LASTS_MS.cluster) {
      const cornered = drain.spread.find((service) => service.running > 1 && zonesOf(service).size < 2);
      if (cornered) watch.fail('zones', `${summary} leaves ${cornered.name} in one zone`);
    }

    // Without a decrement the group launches into the gap.
    if (!input.ShouldDecrementDesiredCapacity || group.spec.suspendedProcesses?.includes('AZRebalance')) return;
    // Allowance: the group gained a member, or lost one by another's hand, after our last read of it.
    const raced = [...group.members].some(
      (each) =>
        watch.isTooRecent(each.launchedAt, READ_LASTS_MS.instance) ||
        (!terminatedByUs.has(each) && watch.isTooRecent(endingSince(each), READ_LASTS_MS.instance)),
    );
    if (raced || watch.isTooRecent(watch.disturbedAt(group.name), READ_LASTS_MS.instance)) return;
    const live = liveIn(group);
    const after = skewOf(
      group,
      live.filter((each) => each !== instance),
    );
    if (after > Math.max(1, skewOf(group, live))) watch.fail('zones', `${summary} leaves its zones ${after} apart`);
  });
};
