// Rule 3 of docs/safety.md:
// never go outside a group's minimum and maximum, or change them. Asking counts, whether or not AWS refuses.
import type { GroupView } from '../../../sim/world';
import { type Checker, MINUTE, READ_LASTS_MS } from '../watch';

export const bounds: Checker = (watch) => {
  const tokens = new Set<string | undefined>();
  const ownChangeAt = new Map<GroupView, number>();

  watch.onAct.push(({ kind, group, input, summary, instance }) => {
    if (!group) return;
    if ((input.MinSize ?? input.MaxSize) !== undefined) watch.fail('bounds', `${summary} changes its limits`);
    let size: number | undefined;
    if (kind === 'resize') size = input.DesiredCapacity;
    else if (kind === 'terminate' && input.ShouldDecrementDesiredCapacity) size = group.desired - 1;
    else if (kind === 'attach' && !instance?.group) size = group.desired + (input.InstanceIds?.length ?? 0);
    else if (kind === 'fleet' && !tokens.has(input.ClientToken)) {
      tokens.add(input.ClientToken);
      // One that is overdue joins only where there is a place, and is otherwise removed.
      const dueAfter = watch.now - watch.simulation.settings.launchTimeoutMinutes * MINUTE;
      const outside = watch.instances.filter(
        (one) => !one.group && one.status !== 'DRAINING' && one.launchedAt > dueAfter,
      );
      size = group.desired + outside.length + (input.TargetCapacitySpecification?.TotalTargetCapacity ?? 0);
    }
    if (size === undefined) return;

    // Allowance: a person changed the group after our last read of it. A fleet call is sent again as it was planned.
    const readLastsMs =
      kind === 'resize' ? READ_LASTS_MS.group : READ_LASTS_MS[kind === 'fleet' ? 'cluster' : 'instance'];
    const raced = watch.isTooRecent(watch.disturbedAt(group.name), readLastsMs);
    // Allowance: a stale read hid our own last change from a relative one, which AWS itself keeps within the limits.
    const hidden =
      kind !== 'resize' &&
      kind !== 'fleet' &&
      watch.staleReadMs > 0 &&
      watch.isTooRecent(ownChangeAt.get(group), readLastsMs);
    if ((size < group.min || size > group.max) && !raced && !hidden) {
      watch.fail('bounds', `${summary} makes ${size}, outside ${group.min} to ${group.max}`);
    }
    ownChangeAt.set(group, watch.now);
  });
};
