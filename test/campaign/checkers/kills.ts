// Rule 1 of docs/safety.md, by other routes: nothing that we do ends an instance while work runs on it.
import type { InstanceView } from '../../../sim/world';
import { type Checker, isEnding, liveIn, MINUTE, READ_LASTS_MS, SECOND, workOn } from '../watch';

/** An agent that has been away this long will not report its tasks as STOPPED. */
const LOST_AFTER_MS = 10 * MINUTE;
const BETWEEN_LOOKS_MS = 30 * SECOND;
/** Conditions are sampled, so they may have held for this much longer than is known. */
const SAMPLING_MS = 5 * SECOND;

export const kills: Checker = (watch) => {
  const { settings } = watch.simulation;
  const busySince = watch.track((instance) => workOn(instance).length > 0);
  const connectedSince = watch.track(({ agentConnected }) => agentConnected);
  const awaySince = watch.track(({ status, agentConnected }) => status && !agentConnected);
  let lookedAt = 0;
  watch.onAnswered.push(({ action }) => {
    if (action === 'DescribeContainerInstances') lookedAt = watch.now;
  });
  // Allowance: an agent that is back only between two looks, or while ECS answers none, may never be seen to be.
  const wasSeenSince = (since = 0) => !watch.isTooRecent(since, BETWEEN_LOOKS_MS) && lookedAt >= since;
  const wasAway = new WeakSet<InstanceView>();
  const cutOffSince = watch.track((instance) => {
    if (awaySince(instance)) wasAway.add(instance);
    else if (wasSeenSince(connectedSince(instance))) wasAway.delete(instance);
    return wasAway.has(instance);
  });
  const endingSince = watch.track(isEnding);
  const heldFor = (since: number | undefined) => watch.now + SAMPLING_MS - (since ?? Infinity);
  const isLost = (instance: InstanceView) =>
    heldFor(cutOffSince(instance)) >= LOST_AFTER_MS && !instance.agentConnected;
  const seenLostAt = new Map<InstanceView, number>();
  watch.onTick.push(() => {
    for (const instance of watch.instances.filter(isLost)) seenLostAt.set(instance, watch.now);
  });
  const decremented = new Set<InstanceView>();

  watch.onAct.push(({ kind, instance, group, input, summary }) => {
    if (kind === 'resize' && group && input.DesiredCapacity !== undefined) {
      // Allowance: a person resized the group, or it launched by itself, after our last read of it.
      const known = liveIn(group).filter(({ launchedAt }) => !watch.isTooRecent(launchedAt, READ_LASTS_MS.group));
      const raced = watch.isTooRecent(watch.disturbedAt(group.name), READ_LASTS_MS.group);
      const lowers = input.DesiredCapacity < Math.min(group.desired, known.length);
      if (lowers && !raced) watch.fail('kills', `${summary}, below its ${known.length} live instances`);
    }
    if (!instance) return;
    if (kind === 'deregister') watch.fail('kills', `${summary}, which is running`);
    if (kind === 'terminate' && input.ShouldDecrementDesiredCapacity) {
      if (decremented.has(instance) && endingSince(instance)) watch.fail('kills', `${summary} a second time`);
      decremented.add(instance);
    }
    if (workOn(instance).length === 0 || isLost(instance)) return;
    // Allowance: its agent came back after our last look.
    if (watch.isTooRecent(seenLostAt.get(instance), READ_LASTS_MS.instance + SAMPLING_MS)) return;
    // Allowance: it registered, or a person reactivated it, and it got its first task after our last look.
    if (watch.isTooRecent(busySince(instance), READ_LASTS_MS.instance)) return;
    if (kind === 'terminate') watch.fail('kills', `${summary} before its tasks had stopped`);
    const waited = heldFor(
      Math.min(watch.spotNoticeAt.get(instance.id) ?? Infinity, endingSince(instance) ?? Infinity),
    );
    if (kind === 'release' && endingSince(instance) && waited < settings.terminationHoldHours * 60 * MINUTE) {
      watch.fail('kills', `${summary} before its tasks had stopped or the hold was over`);
    }
  });
};
