import { isForced, isHeldByHook } from '../../core/drain/causes';
import { FIRST_WAIT_SECONDS } from '../../core/drain/progress';
import { watching } from '../../core/drain/protection';
import { executionName } from '../../core/executions/name';
import type { Instance } from '../../core/model/cluster';
import type { Drain, DrainState } from '../../core/model/records';
import { FORMATS } from '../../core/names';
import { SECOND } from '../../core/util/time';
import type { Tools } from '../tools';

const MOST_RACES = 5;

export type NewDrain = Pick<
  Drain,
  | 'instanceId'
  | 'group'
  | 'cause'
  | 'reason'
  | 'busy'
  | 'unreachable'
  | 'standsByMs'
  | 'toWarmPool'
  | 'runningBefore'
  | 'heartbeatSeconds'
>;

export const drainExecution = (cluster: string, instanceId: string, at: number): string =>
  executionName(cluster, `drain-${instanceId}`, at);

/** Undefined when the instance has a drain already. */
export async function openDrain(
  { store, clock }: Tools,
  cluster: string,
  fields: NewDrain,
): Promise<Drain | undefined> {
  const now = clock.now();
  const execution = drainExecution(cluster, fields.instanceId, now);
  const drain: Drain = { ...fields, phase: 'draining', startedAt: now, checkedAt: now, execution, revision: 1 };
  return (await store.putDrain(cluster, drain)) ? drain : undefined;
}

/** Applies the change to the stored record. Undefined when there is none, or `change` declines. */
export async function updateDrain(
  { store }: Tools,
  cluster: string,
  instanceId: string,
  change: (drain: Drain) => Partial<Drain> | undefined,
): Promise<Drain | undefined> {
  for (let race = 0; race < MOST_RACES; race++) {
    const drain = await store.drain(cluster, instanceId);
    const changes = drain && change(drain);
    if (!drain || !changes) return undefined;
    const changed = { ...drain, ...changes, revision: drain.revision + 1 };
    if (await store.putDrain(cluster, changed)) return changed;
  }
  throw new Error(`The drain of ${instanceId} keeps changing`);
}

/** For a termination that we did not choose: the drain can then no longer be undone. Safe to repeat. */
export function takeOverDrain(
  tools: Tools,
  cluster: string,
  { instanceId, cause, reason, toWarmPool, heartbeatSeconds }: Omit<NewDrain, 'group' | 'busy'>,
): Promise<Drain | undefined> {
  return updateDrain(tools, cluster, instanceId, (stored) => {
    const known = isHeldByHook(stored.cause) || stored.cause === cause;
    if (known || (stored.phase === 'terminating' && !isHeldByHook(cause))) return toWarmPool ? { toWarmPool } : {};
    const startedAt = isForced(stored) ? stored.startedAt : tools.clock.now();
    const afresh = { phase: 'draining', undo: undefined, emptySince: undefined } as const;
    // It has been back in service, unwatched, so its daemons and its agent get their full time.
    const unwatched = stored.phase === 'undoing' && { drainedSince: undefined, disconnectedSince: undefined };
    return { cause, reason, toWarmPool, heartbeatSeconds, startedAt, ...afresh, ...unwatched };
  });
}

/** `laterBySeconds` puts its first full check off. Until then it watches the protection of `taskArns`. */
export function startExecution(
  { executions, clock }: Tools,
  cluster: string,
  drain: Drain,
  { taskArns = [], laterBySeconds = 0 }: { taskArns?: readonly string[]; laterBySeconds?: number } = {},
): Promise<void> {
  const { instanceId, execution, reason, group, cause, busy } = drain;
  const seconds = FIRST_WAIT_SECONDS[busy ? 'busy' : 'empty'] + laterBySeconds;
  const state: DrainState = {
    formatVersion: FORMATS.execution,
    cluster,
    instanceId,
    execution,
    verdict: 'wait',
    ...watching({ taskArns, until: clock.now() + seconds * SECOND }, clock.now()),
    reason,
    figures: { group, cause },
  };
  return executions.startDrain(state);
}

export async function reactivate({ instances }: Tools, cluster: string, { id, arn }: Instance): Promise<void> {
  const [refusal] = (await instances.setStatus(cluster, [arn], 'ACTIVE')).values();
  if (refusal) throw new Error(`ECS would not reactivate ${id}: ${refusal}`);
}
