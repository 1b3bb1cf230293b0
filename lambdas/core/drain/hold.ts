// The next step for an instance that its group is ending, and that only our hook holds.

import { isHeld, isJustBeforeHook } from '../model/groups';
import type { Drain } from '../model/records';
import { HOOK_HEARTBEAT_SECONDS } from '../names';
import { HOUR, MINUTE, SECOND } from '../util/time';
import { isHeldByHook } from './causes';
import { AGENT_LOST_MS, isClear, isFresh, mayEnd, nameTasks, tasksLeftOn } from './progress';
import type { DrainFacts, Step } from './step';
import { CHECK_SECONDS, end, isOverdue, QUICK_CHECKS_MS, wait } from './step';

/** Auto Scaling ends a hold after 48 hours or 100 heartbeat timeouts, whichever comes first. */
const LIMIT = { ms: 48 * HOUR, heartbeats: 100 };
/** We let go this long before it would, to choose the result and to see what still runs. */
const LIMIT_MARGIN_MS = 5 * MINUTE;
/** That of the hook of 0.1.0, whose drains did not note it. */
const FORMER_HEARTBEAT_SECONDS = 300;
/** How long an instance gets to stop in a warm pool, or to restart on its new root volume. */
const STOPS_MS = 10 * MINUTE;
/** Until then, a read of the group that says InService may be from before the hook. */
const STALE_READ_MS = MINUTE;

/** It holds up nothing else, and raises an alarm. */
export const isLongHold = (facts: Pick<DrainFacts, 'drain' | 'settings' | 'now'>): boolean =>
  isHeldByHook(facts.drain.cause) && isOverdue(facts);

export function underHook(facts: DrainFacts): Step {
  const { drain, seen, member, group, isHooked } = facts;
  if (group?.isTagged === false) return withoutRights(facts);
  const setStatus = seen.instance?.status === 'ACTIVE' ? 'DRAINING' : undefined;
  const result = drain.earlyRelease?.result ?? (mayEnd(facts) ? 'CONTINUE' : undefined);
  if (isHooked && !result) return { setStatus, ...whileHeld(facts) };
  if (isHooked && drain.earlyRelease && whileHeld(facts).kind === 'wait') return { kind: 'cancelRelease' };
  // Since a read that was held up, it may have registered, been made ACTIVE or got its agent back.
  if (isHooked && !isFresh(seen, facts.now) && !whyTimeIsUp(facts))
    return wait(CHECK_SECONDS.hook, 'What was read of it is too old to act on');
  if (!isHooked && member && isJustBeforeHook(member) && !isOverdue(facts))
    return { setStatus, ...wait(CHECK_SECONDS.hook, 'Waiting for its hook', drain.emptySince) };
  return { completeHook: isHooked || (member && isHeld(member)) ? result : undefined, ...afterHook(facts) };
}

function whileHeld(facts: DrainFacts): Step {
  const { drain, seen, now } = facts;
  const isLost = !seen.instance?.agentConnected && now - (drain.disconnectedSince ?? now) >= AGENT_LOST_MS;
  // ECS starts a service's tasks elsewhere, and a hung instance would never report its own as stopped.
  const hasJob = seen.tasks.some((task) => task.service === undefined || task.protected);
  if (isLost) return releaseEarly(facts, 'Its agent has been gone for 10 minutes', hasJob);
  const why = whyTimeIsUp(facts);
  if (why) return releaseEarly(facts, why, tasksLeftOn(seen) > 0);
  const isQuick = now - (drain.drainedSince ?? drain.startedAt) < QUICK_CHECKS_MS;
  return wait(CHECK_SECONDS[isQuick ? 'hook' : 'idle'], `Waiting for ${nameTasks(seen)} to stop`);
}

function whyTimeIsUp({ drain, settings, isLastChance, now }: DrainFacts): string | undefined {
  const { startedAt, heartbeatSeconds = FORMER_HEARTBEAT_SECONDS } = drain;
  const limitMs = Math.min(LIMIT.ms, LIMIT.heartbeats * heartbeatSeconds * SECOND) - LIMIT_MARGIN_MS;
  if (now - startedAt >= limitMs) return 'Auto Scaling allows no longer hold';
  if (now - startedAt >= settings.terminationHoldHours * HOUR) return 'It was held for terminationHoldHours';
  return isLastChance ? 'CloudFormation allows no longer wait' : undefined;
}

function releaseEarly({ seen, member, group }: DrainFacts, why: string, hasWork: boolean): Step {
  const reason = `${why}, and it still had ${nameTasks(seen)}`;
  // ABANDON cuts the group's other hooks short, so it is only for where it saves the instance.
  if (hasWork && group?.retainsAbandoned && member?.lifecycleState === 'Terminating:Wait')
    return {
      kind: 'earlyRelease',
      earlyRelease: { result: 'ABANDON', ending: 'timedOut', reason: `${reason}. Its group retains it` },
    };
  return {
    kind: 'earlyRelease',
    earlyRelease: { result: 'CONTINUE', ending: hasWork ? 'cutShort' : 'timedOut', reason },
  };
}

/** The hook runs out by itself. Should the tag come back before then, the poll takes the hold up again. */
function withoutRights(facts: DrainFacts): Step {
  const { drain, seen, member, now } = facts;
  if (!member || isClear(drain, seen)) return hookEnding(facts);
  const why = `Its group has lost its tag, so its hook ends within ${HOOK_HEARTBEAT_SECONDS / 60} minutes`;
  const reason = `${why}. It still has ${nameTasks(seen)}`;
  return now - drain.startedAt < QUICK_CHECKS_MS
    ? wait(CHECK_SECONDS.hook, reason)
    : end('cutShort', reason, 'releaseHook');
}

const mayReturn = ({ toWarmPool, replacesRootVolume }: Drain) => toWarmPool || replacesRootVolume;

function afterHook(facts: DrainFacts): Step {
  const { drain, seen, member, now } = facts;
  if (!mayReturn(drain) || !seen.instance || drain.earlyRelease?.result === 'ABANDON') return hookEnding(facts);
  // It may keep its registration, and would come back DRAINING. With its agent gone, ACTIVE draws no task.
  if (!seen.instance.agentConnected) return { ...hookEnding(facts), setStatus: 'ACTIVE' };
  if (member?.lifecycleState === 'InService' && !facts.isHooked && now - drain.startedAt >= STALE_READ_MS) {
    const ending = drain.earlyRelease ? hookEnding(facts) : end('released', 'It is back in service', 'releaseHook');
    return { ...ending, setStatus: 'ACTIVE' };
  }
  // The time to stop begins only once the group's other hooks, such as ECS's managed draining, have let it go too.
  if (member && isHeld(member))
    return wait(CHECK_SECONDS[isOverdue(facts) ? 'idle' : 'hook'], "Waiting for its group's hooks");
  const since = drain.emptySince ?? now;
  return now - since >= STOPS_MS ? hookEnding(facts) : wait(CHECK_SECONDS.hook, 'Waiting for it to stop', since);
}

function hookEnding({ drain, seen }: DrainFacts): Step {
  if (drain.earlyRelease) return end(drain.earlyRelease.ending, drain.earlyRelease.reason, 'releaseHook');
  if (drain.phase === 'terminating') return end('terminated', drain.reason, 'terminate');
  if (isClear(drain, seen)) return end('released', 'Its tasks have stopped', 'releaseHook');
  return end('gone', `Its termination no longer waits for us. It still had ${nameTasks(seen)}`);
}
