// One turn of the drain loop.
import type { DrainState } from '../../core/records';
import type { Tools } from '../tools';
import { finishUndo, followDrain } from './follow';
import { followHook } from './hook';
import { tasksLeftOn } from './progress';
import { Check } from './step';

export async function checkDrain(tools: Tools, state: DrainState): Promise<DrainState> {
  const { cluster, instanceId } = state;
  const { store, inspector, settings } = tools;
  // A stack that no longer cares for the cluster has no rights in it. Its custom resource cleans up.
  const inCare = settings.clusters.includes(cluster) && !settings.dryRun;
  const drain = inCare ? await store.drain(cluster, instanceId) : undefined;
  if (drain?.execution !== state.execution) {
    return { ...state, verdict: 'superseded', waitSeconds: 0, reason: 'This execution is no longer in charge' };
  }

  const [inspection, membership] = await Promise.all([
    inspector.inspect(cluster, instanceId),
    inspector.membership(instanceId),
  ]);
  const check = new Check(tools, cluster, drain);
  const member = membership?.group === drain.group ? membership.member : undefined;
  const step = await (drain.cause === 'hook' || member?.lifecycleState.startsWith('Terminat')
    ? followHook(check, inspection, member)
    : drain.phase === 'undoing'
      ? finishUndo(check, inspection)
      : followDrain(check, inspection, member));

  const figures = {
    group: drain.group,
    cause: drain.cause,
    tasksLeft: tasksLeftOn(inspection),
    secondsDraining: Math.round((check.now - drain.startedAt) / 1000),
  };
  return { ...state, ...step, figures };
}
