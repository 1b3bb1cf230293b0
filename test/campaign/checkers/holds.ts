// An instance on its way out: daemons get their time, and a job is never ended early or in silence.
import type { InstanceView, TaskView } from '../../../sim/world';
import { type Checker, isEnding, MINUTE, READ_LASTS_MS, SECOND, workOn } from '../watch';

const SAMPLING_MS = 5 * SECOND;
/** An execution that was stopped by hand is revived by a poll, and faults may delay both. */
const REPORTED_WITHIN_MS = 35 * MINUTE;

export const holds: Checker = (watch) => {
  const { settings, cloud, platform } = watch.simulation;
  const endingSince = watch.track(isEnding);
  // For each daemon by itself, since one may stop and another start between two samples.
  const firstSeenAt = new WeakMap<TaskView, number>();
  const daemonsSince = ({ tasks }: InstanceView) => {
    const daemons = [...tasks].filter(({ daemon }) => daemon);
    for (const task of daemons) if (!firstSeenAt.has(task)) firstSeenAt.set(task, watch.now);
    return daemons.length > 0 ? Math.min(...daemons.map((task) => firstSeenAt.get(task))) : undefined;
  };
  watch.onTick.push(() => watch.instances.forEach(daemonsSince));
  // Once its group is ending it, making it ACTIVE by hand gives its daemons no new time.
  const emptySince = watch.track((one) => (one.status === 'DRAINING' || isEnding(one)) && workOn(one).length === 0);
  const stoppingSince = watch.track(({ tasks }) =>
    [...tasks].some((one) => one.daemon && one.desiredStatus === 'STOPPED'),
  );
  const cutOffAt = new Map<InstanceView, number>();
  watch.onTick.push(() => {
    for (const instance of watch.instances) if (!instance.agentConnected) cutOffAt.set(instance, watch.now);
  });
  const ageOf = (since: number | undefined) => watch.now + SAMPLING_MS - (since ?? Infinity);
  const wasJustSeen = (at: number | undefined) => watch.isTooRecent(at, READ_LASTS_MS.instance + SAMPLING_MS);

  watch.onAct.push(({ kind, instance, group, input, summary }) => {
    if (!instance || (kind !== 'terminate' && kind !== 'release')) return;
    const abandons = input.LifecycleActionResult === 'ABANDON';
    if (abandons && !group?.spec.retainsAbandoned) watch.fail('holds', `${summary} cuts the group's other hooks short`);
    const noticeAt = watch.spotNoticeAt.get(instance.id);
    const isHoldOver = ageOf(noticeAt ?? endingSince(instance)) >= settings.terminationHoldHours * 60 * MINUTE;

    // Allowances: no agent can report them stopped; they started after our last look; the hook still holds a Spot instance.
    const excused =
      wasJustSeen(cutOffAt.get(instance)) || wasJustSeen(daemonsSince(instance)) || (noticeAt && kind === 'terminate');
    const hadTime = [emptySince, stoppingSince].some(
      (since) => ageOf(since(instance)) >= settings.drainTimeoutMinutes * MINUTE,
    );
    if (daemonsSince(instance) && workOn(instance).length === 0 && !hadTime && !isHoldOver && !excused)
      watch.fail('holds', `${summary} before its daemons had stopped`);

    const job = workOn(instance).find(({ service }) => !service);
    if (kind !== 'release' || !job || !isHoldOver || abandons || !instance.lifecycleState.endsWith(':Wait')) return;
    if (group?.spec.retainsAbandoned && instance.lifecycleState === 'Terminating:Wait')
      watch.fail('holds', `${summary} ends a job that its group would have kept`);
    const checkReport = () => {
      // Another hook, such as ECS's managed draining, holds it still. A job that ends meanwhile ends by itself.
      if (instance.lifecycleState.endsWith(':Wait') && group?.spec.provider?.managedDraining) {
        if (instance.tasks.has(job)) cloud.clock.after(REPORTED_WITHIN_MS, checkReport);
        return;
      }
      const isNamed = platform?.journal.executions.some(({ error }) => error?.cause.includes(job.arn.slice(-32)));
      if (!isNamed) watch.fail('holds', `${summary} ended a job, and no failed execution names it`);
    };
    cloud.clock.after(REPORTED_WITHIN_MS, checkReport);
  });
};
