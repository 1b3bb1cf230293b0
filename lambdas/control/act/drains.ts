import type { Removal } from '../../core/plan';
import { byName, isDaemon, whyTasksStay } from '../../core/scale-in/blockers';
import { MINUTE, SECOND } from '../../core/time';
import { forEach } from '../attempts';
import { isDrained } from '../drain/progress';
import { openDrain, startExecution, updateDrain } from '../drain/records';
import { terminateDrained } from '../drain/terminate';
import { type Round, record } from './round';

/** For an instance that turns out to have a protected task, so that the next plan picks another. */
const SHORT_REPRIEVE_MS = 10 * MINUTE;
/** The proof rests on one read of the cluster. */
const PROOF_LASTS_MS = 90 * SECOND;
/** Each takes a few calls, and the next launch waits for them. */
const MOST_FINISHED_A_ROUND = 6;

export function startDrains(round: Round): Promise<void> {
  return forEach(round.plan.drains, (removal) => startDrain(round, removal));
}

async function startDrain(round: Round, removal: Removal): Promise<void> {
  const { tools, holding, cluster, now } = round;
  const { instanceId, reason } = removal;
  const { instance, tasks, services } = await tools.inspector.inspect(cluster.name, instanceId);
  const objection = whyTasksStay(tasks, byName(services));
  if (objection) {
    return tools.store.putReprieve(cluster.name, { instanceId, until: now + SHORT_REPRIEVE_MS, reason: objection });
  }
  const seen = cluster.instances.find(({ id }) => id === instanceId);
  const proved = new Set(cluster.tasks.filter((task) => task.instanceArn === seen?.arn).map(({ arn }) => arn));
  const gained = tasks.some((task) => !task.stopping && !proved.has(task.arn) && !isDaemon(task, byName(services)));
  if (gained || instance?.status !== seen?.status || tools.clock.now() - now > PROOF_LASTS_MS) return;

  holding.assertHeld();
  const drain = await openDrain(tools, cluster.name, removal);
  if (!drain) return;
  // The execution first: whatever fails after this, it finds the record and finishes or undoes the drain.
  await startExecution(tools, cluster.name, drain);
  holding.assertHeld();
  if (instance) await tools.instances.setStatus(cluster.name, [instance.arn], 'DRAINING');
  await record(round, { action: 'drain', subject: instanceId, reason });
}

/** The drain's execution does the rest. */
export function takeBack({ tools, cluster, plan }: Round): Promise<void> {
  return forEach(plan.takeBacks, async ({ instanceId, reason }) => {
    const won = await updateDrain(tools, cluster.name, instanceId, ({ phase, cause }) =>
      phase === 'draining' && (cause === 'scaleIn' || cause === 'assist')
        ? { phase: 'undoing', undo: { ending: 'takenBack', reason } }
        : undefined,
    );
    const instance = cluster.instances.find(({ id }) => id === instanceId);
    if (won && instance) await tools.instances.setStatus(cluster.name, [instance.arn], 'ACTIVE');
  });
}

/** Their own executions terminate them too, but under a stream of events those never get the lease. */
export async function finishReadyDrains({ tools, holding, cluster, notes, plan }: Round): Promise<void> {
  if (notes.switches.paused || cluster.gaps.length > 0 || plan.massDisconnection !== undefined) return;
  const takenBack = new Set(plan.takeBacks.map(({ instanceId }) => instanceId));
  const ready = notes.drains.filter(
    ({ instanceId, cause, phase, emptySince }) =>
      emptySince !== undefined &&
      phase !== 'undoing' &&
      !takenBack.has(instanceId) &&
      cause !== 'assist' &&
      cause !== 'hook',
  );
  const finish = async (drain: (typeof ready)[number]) => {
    const stillThere = cluster.groups.some(({ members }) =>
      members.some(({ id, lifecycleState }) => id === drain.instanceId && lifecycleState === 'InService'),
    );
    if (!stillThere || (drain.terminatedAt && tools.clock.now() - drain.terminatedAt < MINUTE)) return;
    const inspection = await tools.inspector.inspect(cluster.name, drain.instanceId);
    if (isDrained(drain, inspection, tools.clock.now())) await terminateDrained(tools, holding, drain);
  };
  await forEach(ready.slice(0, MOST_FINISHED_A_ROUND), finish, 1);
}
