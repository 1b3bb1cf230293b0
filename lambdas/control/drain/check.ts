// One turn of the drain loop: read, ask `core/drain` for the next step, and take it.

import type { Undo } from '../../core/drain/causes';
import { isForced } from '../../core/drain/causes';
import { isLongHold } from '../../core/drain/hold';
import { nextStep } from '../../core/drain/next-step';
import type { TimedInspection } from '../../core/drain/progress';
import { isJustTerminated, progressOf, tasksLeftOn, wasTerminatedWithin } from '../../core/drain/progress';
import { tasksToWatch, watching } from '../../core/drain/protection';
import type { DrainFacts, Step } from '../../core/drain/step';
import { CHECK_SECONDS, end, wait } from '../../core/drain/step';
import { terminateLater } from '../../core/drain/termination';
import { hasJoined } from '../../core/model/groups';
import type { Drain, DrainState } from '../../core/model/records';
import { METRICS } from '../../core/names';
import { NO_NOTES } from '../../core/ports/store';
import { HOUR, MINUTE, SECOND } from '../../core/util/time';
import { HeldLease } from '../lease';
import { type Tools, toolsIn } from '../tools';
import { readFacts } from './inspect';
import { reactivate, takeOverDrain, updateDrain } from './records';
import { terminateMember } from './terminate';

/** A check makes five calls to ECS, so when more instances than this drain, each waits a second for every one. */
const MANY_DRAINS = 25;
const BACKOFF_MS = HOUR;
const LEASE_PATIENCE_MS = 3 * SECOND;
/** A call to terminate that has left no trace after this long never arrived. */
const TERMINATION_LOST_MS = 2 * MINUTE;

type Answer = Pick<DrainState, 'verdict' | 'waitSeconds' | 'reason'>;

interface Check {
  readonly tools: Tools;
  readonly cluster: string;
  readonly drain: Drain;
  readonly seen: TimedInspection;
}

export async function checkDrain(deployed: Tools, state: DrainState): Promise<DrainState> {
  const { cluster, instanceId, watch } = state;
  const tools = toolsIn(deployed, cluster);
  const { store, inspector, settings, clock } = tools;
  // A stack that no longer manages the cluster has no rights in it. Its custom resource cleans up.
  const isManaged = settings.clusters.includes(cluster) && !settings.dryRun;
  if (isManaged && watch && !(await inspector.isAnyProtected(cluster, watch.taskArns)))
    return { ...state, ...watching(watch, clock.now()) };
  const { drains, switches } = isManaged ? await store.notes(cluster) : NO_NOTES;
  const drain = drains.find((one) => one.instanceId === instanceId);
  if (drain?.execution !== state.execution) {
    return { ...state, verdict: 'superseded', waitSeconds: 0, reason: 'This execution is no longer in charge' };
  }

  const facts = await readFacts(tools, cluster, drain, switches);
  const answer = await takeNextStep(tools, cluster, facts);

  const spaced =
    answer.waitSeconds > 1 && drains.length > MANY_DRAINS ? Math.min(CHECK_SECONDS.idle, drains.length) : 0;
  const secondsDraining = Math.round((clock.now() - drain.startedAt) / SECOND);
  const figures = { group: drain.group, cause: drain.cause, tasksLeft: tasksLeftOn(facts.seen), secondsDraining };
  const now = clock.now();
  const until = now + Math.max(answer.waitSeconds, spaced) * SECOND;
  return { ...state, ...answer, ...watching({ taskArns: tasksToWatch(facts), until }, now), figures };
}

export async function takeNextStep(tools: Tools, cluster: string, facts: DrainFacts): Promise<Answer> {
  const { drain, seen, isHooked } = facts;
  const answer = await take({ tools, cluster, drain, seen }, nextStep(facts));
  if (isHooked && answer.verdict === 'wait' && isLongHold(facts)) {
    tools.telemetry.metric(cluster, METRICS.longHolds, 1);
    tools.telemetry.log('warn', 'Tasks hold up a termination', {
      cluster,
      instanceId: drain.instanceId,
      reason: answer.reason,
    });
  }
  return answer;
}

async function take(check: Check, step: Step): Promise<Answer> {
  const { tools, cluster, drain, seen } = check;
  const { instanceId, execution, cause, terminatedAt, checkedAt } = drain;
  const now = tools.clock.now();
  const progress = { ...progressOf(drain, seen, now), checkedAt: now };
  if (step.setStatus && seen.instance) await tools.instances.setStatus(cluster, [seen.instance.arn], step.setStatus);
  if (step.completeHook) await tools.hooks.complete(drain.group, instanceId, step.completeHook);
  switch (step.kind) {
    case 'wait':
      // This shows that the execution is alive. A record that a hook has taken over since is left as that made it.
      await updateDrain(tools, cluster, instanceId, (stored) =>
        stored.execution === execution && stored.cause === cause
          ? { ...progress, emptySince: step.emptySince }
          : undefined,
      );
      return { verdict: 'wait', waitSeconds: step.seconds, reason: step.reason };
    case 'earlyRelease':
      await updateDrain(tools, cluster, instanceId, () => ({ earlyRelease: step.earlyRelease, checkedAt: now }));
      return { verdict: 'wait', waitSeconds: 1, reason: step.earlyRelease.reason };
    case 'cancelRelease':
      await updateDrain(tools, cluster, instanceId, () => ({ ...progress, earlyRelease: undefined }));
      return { verdict: 'wait', waitSeconds: 1, reason: 'It can be held after all' };
    case 'terminate':
      return terminate(check, step.emptySince);
    case 'undo':
      return undo(check, step.undo);
    case 'becomeHook':
      await takeOverDrain(tools, cluster, {
        instanceId,
        cause: 'hook',
        reason: step.reason,
        toWarmPool: step.toWarmPool,
        heartbeatSeconds: await tools.hooks.heartbeatSecondsOn(drain.group),
      });
      return { verdict: 'wait', waitSeconds: 1, reason: step.reason };
    case 'end': {
      const { verdict, reason, record: action } = step;
      if (isJustTerminated(drain, now))
        return take(check, wait(CHECK_SECONDS.terminating, 'It is terminating', drain.emptySince));
      // At a time from the record, so that a repeat of this check writes the same entry.
      if (action)
        await tools.store.record(cluster, { at: terminatedAt ?? checkedAt, action, subject: instanceId, reason });
      if (await tools.store.deleteDrain(cluster, drain)) return { verdict, waitSeconds: 0, reason };
      return { verdict: 'wait', waitSeconds: 1, reason: 'The drain changed during this check' };
    }
  }
}

async function terminate(check: Check, emptySince: number): Promise<Answer> {
  const { tools, cluster, drain, seen } = check;
  const lease = await HeldLease.borrow(tools, cluster, LEASE_PATIENCE_MS);
  const step = lease
    ? await terminateMember(tools, lease, drain, seen).finally(() => lease.release({ save: false }))
    : terminateLater('It is drained, and a decision is under way');
  const answer = await take(check, step.kind === 'wait' ? { ...step, emptySince } : step);
  if (!lease) await tools.store.leases.wake(cluster, tools.clock.now(), []);
  return answer;
}

async function undo(check: Check, why: Undo): Promise<Answer> {
  const { tools, cluster, drain, seen } = check;
  const { instanceId } = drain;
  const now = tools.clock.now();
  const undoing = await updateDrain(tools, cluster, instanceId, (stored) => {
    if (isForced(stored) || wasTerminatedWithin(stored, TERMINATION_LOST_MS, now)) return undefined;
    // A decision may have taken it back during this check, which is then why it is ACTIVE.
    if (stored.phase === 'undoing') return {};
    return { phase: 'undoing', undo: why, checkedAt: now, terminatedAt: undefined };
  });
  if (!undoing) return take(check, wait(CHECK_SECONDS.terminating, 'It may already be terminating', drain.emptySince));

  const { ending, reason, service } = undoing.undo ?? why;
  if (seen.instance && hasJoined(seen.instance)) await reactivate(tools, cluster, seen.instance);
  if (ending === 'undone') {
    await tools.store.putDrainBackoff(cluster, { instanceId, until: now + BACKOFF_MS, reason, service });
    tools.telemetry.metric(cluster, METRICS.drainsUndone, 1);
  }
  return take({ ...check, drain: undoing }, end(ending, reason, ending === 'undone' ? 'undo' : 'takeBack'));
}
