// An empty instance does not wait for a slow drain elsewhere.
import { isRetainedWithTasks, plainlySpareIn } from '../leftovers';
import { type Checker, isSteered, MINUTE, SECOND, workOn } from '../watch';

/** An outage of a service that we read, then a launch that has to time out. */
const GRACE_MS = 20 * MINUTE;

export const idle: Checker = (watch) => {
  const { settings } = watch.simulation;
  const keepsRoom = settings.headroomTasks > 0 || settings.optimizeFor || settings.overrides;
  if (keepsRoom || !settings.strategies.includes('Consolidation')) return;
  const timersMs = settings.downCooldownMinutes * MINUTE + settings.downPeriods * settings.downIntervalSeconds * SECOND;
  const drainingSince = watch.track(({ status }) => status === 'DRAINING');
  const spareSince = watch.track(
    ({ id, group, status }) =>
      status === 'ACTIVE' &&
      group?.tags[settings.clusterTagKey] &&
      !isSteered(group) &&
      plainlySpareIn(group).includes(id),
  );
  // One whose drain was undone is left alone for an hour. That includes one whose DRAINING call was lost.
  const tried = new Set<string>();
  watch.onAct.push(({ kind, instance }) => kind === 'activate' && instance && tried.add(instance.id));
  const isLong = (since = Infinity) => watch.now - Math.max(since, watch.disturbedAt()) > timersMs + GRACE_MS;
  watch.onTick.push(() => {
    for (const { id, status } of watch.instances) if (status === 'DRAINING') tried.add(id);
    // A task that ECS can replace only once its instance has ended needs the room then.
    const toMove = watch.instances.filter(({ status }) => status === 'DRAINING').flatMap(workOn);
    if (
      toMove.some(({ service, desiredStatus }) => service?.spec.maximumPercent === 100 && desiredStatus === 'RUNNING')
    )
      return;
    if (watch.instances.some(isRetainedWithTasks)) return;
    const slow = watch.instances.find((instance) => isLong(drainingSince(instance)));
    const empty = slow && watch.instances.find((instance) => !tried.has(instance.id) && isLong(spareSince(instance)));
    if (empty) watch.fail('idle', `${empty.id} is empty, and waits for the drain of ${slow.id}`);
  });
};
