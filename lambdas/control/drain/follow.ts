// A drain of an instance that is still in service: one that we chose, or one with a Spot interruption notice.
import { plural } from '../../core/lists';
import type { Member } from '../../core/model';
import { METRICS } from '../../core/names';
import type { Inspection } from '../../core/observer';
import { type Drain, isChosen } from '../../core/records';
import { byName, whyTasksStay } from '../../core/scale-in/blockers';
import { HOUR, MINUTE, SECOND } from '../../core/time';
import { Holding } from '../lease';
import { isDrained, mayBeUnregistered, tasksLeftOn } from './progress';
import { updateDrain } from './records';
import { Check, type Step } from './step';
import { terminateDrained } from './terminate';

const CHECK_SECONDS = { draining: 30, stopping: 15, terminating: 20, assisted: 60 };
const TAKES_EFFECT_MS = 30 * SECOND;
/** Managed scaling scales in after 15 low minutes, and no sooner than 15 minutes after it scaled out. */
const ASSIST_PATIENCE_MS = 35 * MINUTE;
const REPRIEVE_MS = HOUR;
const LEASE_PATIENCE_MS = 3 * SECOND;

export async function followDrain(check: Check, inspection: Inspection, member: Member | undefined): Promise<Step> {
  const { drain, tools, cluster } = check;
  const { instance } = inspection;
  if (!member) return leftTheGroup(check, inspection);
  if (isChosen(drain.cause)) {
    const { paused } = await tools.store.switches(cluster);
    const objection = paused ? 'Scale-in is paused' : whyUndo(check, inspection, member);
    if (objection) return undo(check, inspection, { ending: paused ? 'takenBack' : 'undone', reason: objection });
  } else if (check.isOverdue) return check.end('timedOut', 'EC2 has not reclaimed it');

  // It may have registered, or been reactivated, since the notice.
  const mustDrain = instance?.status === 'ACTIVE' && !isChosen(drain.cause);
  if (mustDrain) await tools.instances.setStatus(cluster, [instance.arn], 'DRAINING');
  if (!isDrained(drain, inspection, check.now)) {
    const stopping = inspection.tasks.some((task) => task.stopping);
    const reason = `Waiting for ${plural(tasksLeftOn(inspection), 'task')} to stop`;
    return check.wait(CHECK_SECONDS[stopping ? 'stopping' : 'draining'], reason, { emptySince: undefined });
  }
  const emptySince = drain.emptySince ?? check.now;
  if (drain.cause === 'assist')
    return check.wait(CHECK_SECONDS.assisted, 'Waiting for ECS to remove it', { emptySince });
  return terminate(check, inspection, emptySince);
}

/** The second look, and every one after it. */
function whyUndo(check: Check, { instance, tasks, services }: Inspection, member: Member): string | undefined {
  const { drain, now } = check;
  const { drainTimeoutMinutes } = check.tools.settings;
  if (drain.cause !== 'assist' && member.protectedFromScaleIn) return 'It is protected from scale-in';
  if (member.lifecycleState.includes('Standby')) return 'It was put in Standby';
  if (!instance && !mayBeUnregistered(drain)) return 'It is no longer registered';
  if (instance?.status === 'ACTIVE' && now - drain.startedAt >= TAKES_EFFECT_MS) return 'It is ACTIVE again';
  const blocker = whyTasksStay(tasks, byName(services));
  if (blocker) return blocker;
  if (drain.cause === 'assist' && drain.emptySince !== undefined) {
    return now - drain.emptySince >= ASSIST_PATIENCE_MS ? 'ECS managed scaling did not remove it' : undefined;
  }
  return check.isOverdue ? `It did not drain within ${drainTimeoutMinutes} minutes` : undefined;
}

async function terminate(check: Check, inspection: Inspection, emptySince: number): Promise<Step> {
  const { tools, cluster, drain } = check;
  const holding = await Holding.borrow(tools, cluster, LEASE_PATIENCE_MS);
  if (!holding) {
    const step = await check.wait(CHECK_SECONDS.stopping, 'It is drained, and a decision is under way', { emptySince });
    await tools.store.leases.wake(cluster, check.now, []);
    return step;
  }
  const termination = await terminateDrained(tools, holding, drain).finally(() => holding.release({ save: false }));
  if (termination.outcome === 'terminating')
    return check.wait(CHECK_SECONDS.terminating, 'It is terminating', { emptySince });
  const { outcome, reason } = termination;
  if (outcome === 'later') return check.wait(CHECK_SECONDS.stopping, reason, { emptySince });
  return isChosen(drain.cause) ? undo(check, inspection, { ending: 'undone', reason }) : check.end('released', reason);
}

function leftTheGroup(check: Check, inspection: Inspection): Promise<Step> {
  const { phase, cause, reason } = check.drain;
  if (phase === 'terminating') return check.end('terminated', reason, 'terminate');
  const detached = isChosen(cause) && inspection.instance?.agentConnected;
  return detached
    ? undo(check, inspection, { ending: 'undone', reason: 'It left its group' })
    : check.end('gone', reason);
}

async function undo(check: Check, inspection: Inspection, why: NonNullable<Drain['undo']>): Promise<Step> {
  const { tools, cluster, drain, now } = check;
  const undoing = await updateDrain(tools, cluster, drain.instanceId, ({ cause, terminatedAt }) => {
    // A call to terminate it that has left no trace by now never arrived.
    const mayBeTerminating = terminatedAt !== undefined && now - terminatedAt < 2 * MINUTE;
    const changes = { phase: 'undoing', undo: why, checkedAt: now, terminatedAt: undefined } as const;
    return isChosen(cause) && !mayBeTerminating ? changes : undefined;
  });
  if (!undoing) return check.wait(CHECK_SECONDS.terminating, 'It may already be terminating');
  return finishUndo(new Check(tools, cluster, undoing), inspection);
}

export async function finishUndo(check: Check, { instance }: Inspection): Promise<Step> {
  const { tools, cluster, drain } = check;
  const { ending, reason } = drain.undo ?? { ending: 'undone', reason: drain.reason };
  if (instance) {
    const [refusal] = (await tools.instances.setStatus(cluster, [instance.arn], 'ACTIVE')).values();
    if (refusal) throw new Error(`ECS would not reactivate ${instance.id}: ${refusal}`);
  }
  if (ending === 'takenBack') return check.end(ending, reason, 'takeBack');
  await tools.store.putReprieve(cluster, { instanceId: drain.instanceId, until: check.now + REPRIEVE_MS, reason });
  tools.telemetry.metric(cluster, METRICS.drainsUndone, 1);
  return check.end(ending, reason, 'undo');
}
