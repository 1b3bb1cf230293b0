import { byName, isDaemon, whyTasksStay } from '../../core/drain/blockers';
import { isForced, isInNoGroup, takenBack, type Undo, undone } from '../../core/drain/causes';
import { runningBefore } from '../../core/drain/moved-tasks';
import { isDrained, isFresh, waitsForDaemons } from '../../core/drain/progress';
import { tasksToWatch } from '../../core/drain/protection';
import type { Cluster, Instance } from '../../core/model/cluster';
import type { Removal } from '../../core/model/plan';
import type { Drain } from '../../core/model/records';
import type { Inspection } from '../../core/ports/observer';
import { MINUTE, SECOND } from '../../core/util/time';
import { forEach } from '../attempts';
import { inspect } from '../drain/inspect';
import { openDrain, startExecution, updateDrain } from '../drain/records';
import { terminateMember, terminateStray } from '../drain/terminate';
import type { DecisionRun } from './run';
import { record } from './run';

/** For an instance that turns out to have a protected task, so that the next plan picks another. */
const BACKOFF_MS = 10 * MINUTE;
/** After the call that sets DRAINING has failed. */
const RETRY_MS = 3 * MINUTE;
/** The proof rests on one read of the cluster. */
const PROOF_LASTS_MS = 90 * SECOND;

/** Empty instances would all be terminated in the same second, and meet the rate limits of ECS and Auto Scaling. */
export const startDrains = (run: DecisionRun): Promise<void> =>
  forEach(run.plan.drains.entries(), ([index, removal]) => startDrain(run, removal, removal.busy ? 0 : index));

async function startDrain(run: DecisionRun, removal: Removal, laterBySeconds: number): Promise<void> {
  const { tools, lease, cluster, now } = run;
  const { instanceId, reason } = removal;
  const seen = await inspect(tools, cluster.name, instanceId);
  const objection = whyTasksStay(seen.tasks, byName(seen.services));
  if (objection)
    return tools.store.putDrainBackoff(cluster.name, { instanceId, until: now + BACKOFF_MS, reason: objection });
  const isStillTrue = () => isFresh(seen, tools.clock.now()) && tools.clock.now() - run.readAt <= PROOF_LASTS_MS;
  if (!isAsProved(cluster, instanceId, seen) || !isStillTrue()) return;

  lease.assertHeld();
  // Tasks that were out of reach are lost whether or not their replacements run.
  const drain = await openDrain(tools, cluster.name, {
    ...removal,
    runningBefore: removal.unreachable ? undefined : runningBefore(seen),
  });
  if (!drain) return;
  // The execution first: whatever fails after this, it finds the record and finishes or undoes the drain.
  const taskArns = tasksToWatch({ drain, seen, now });
  await startExecution(tools, cluster.name, drain, { taskArns, laterBySeconds });
  // A worker protects itself when it takes a job, and ECS may stop it as soon as its instance drains.
  if (await tools.inspector.isAnyProtected(cluster.name, taskArns))
    return void (await markUndoing(run, instanceId, takenBack('One of its tasks has just become protected')));
  lease.assertHeld();
  if (!isStillTrue()) return void (await markUndoing(run, instanceId, takenBack('Starting its drain took too long')));
  const refusal = seen.instance && (await setDraining(run, seen.instance));
  if (refusal) return void (await markUndoing(run, instanceId, undone(`ECS refused to drain it: ${refusal}`)));
  await record(run, { action: 'drain', subject: instanceId, reason });
}

/** Returns ECS's reason if it refuses. A call that fails says nothing against the instance, so it is soon tried again. */
async function setDraining(run: DecisionRun, { id: instanceId, arn }: Instance): Promise<string | undefined> {
  const { tools, cluster, now } = run;
  try {
    const [refusal] = (await tools.instances.setStatus(cluster.name, [arn], 'DRAINING')).values();
    return refusal;
  } catch (error) {
    const reason = 'ECS did not confirm that it drains';
    await tools.store.putDrainBackoff(cluster.name, { instanceId, until: now + RETRY_MS, reason });
    await markUndoing(run, instanceId, takenBack(reason));
    throw error;
  }
}

/** It has the status that the plan saw, and no task for which the plan found no room. */
function isAsProved(cluster: Cluster, instanceId: string, { instance, tasks, services }: Inspection): boolean {
  const planned = cluster.instances.find(({ id }) => id === instanceId);
  const proved = new Set(cluster.tasks.filter((task) => task.instanceArn === planned?.arn).map(({ arn }) => arn));
  const known = byName(services);
  return (
    instance?.status === planned?.status &&
    tasks.every((task) => task.stopping || proved.has(task.arn) || isDaemon(task, known))
  );
}

/** The drain's execution does the rest. */
export function takeBack(run: DecisionRun): Promise<void> {
  const { tools, cluster, plan } = run;
  return forEach(plan.takeBacks, async ({ instanceId, reason }) => {
    const won = await markUndoing(run, instanceId, takenBack(reason));
    const instance = cluster.instances.find(({ id }) => id === instanceId);
    if (won && instance) await tools.instances.setStatus(cluster.name, [instance.arn], 'ACTIVE');
  });
}

/** Undefined when its termination came first, by us or by anyone else. */
function markUndoing({ tools, cluster }: DecisionRun, instanceId: string, undo: Undo): Promise<Drain | undefined> {
  return updateDrain(tools, cluster.name, instanceId, (drain) =>
    drain.phase === 'draining' && !isForced(drain) ? { phase: 'undoing', undo } : undefined,
  );
}

export function terminateReady({ tools, lease, cluster, plan }: DecisionRun): Promise<void> {
  const terminate = async (drain: Drain) => {
    const seen = await inspect(tools, cluster.name, drain.instanceId);
    if (whyTasksStay(seen.tasks, byName(seen.services)) || !isDrained(drain, seen)) return;
    if (!isForced(drain) && waitsForDaemons({ drain, seen, settings: tools.settings })) return;
    await (isInNoGroup(drain.cause) ? terminateStray : terminateMember)(tools, lease, drain, seen);
  };
  return forEach(plan.terminations, terminate, 1);
}
