// Terminations that we did not choose.

import { FIRST_WAIT_SECONDS, isFresh, mayEnd } from '../../core/drain/progress';
import type { ClusterEvent } from '../../core/model/events';
import { SECOND } from '../../core/util/time';
import { inTurn } from '../attempts';
import { clusterOf, locate, type Tools, toolsIn } from '../tools';
import { inspect } from './inspect';
import { type NewDrain, openDrain, startExecution, takeOverDrain, updateDrain } from './records';

export async function onLifecycleEvent(tools: Tools, event: ClusterEvent): Promise<void> {
  if (event.kind === 'terminating' && event.hook === tools.installation) {
    const cluster = clusterOf(tools, await tools.inspector.group(event.group));
    if (!cluster || tools.settingsOf(cluster).dryRun || (await tools.store.switches(cluster)).left) return;
    await serveHook(toolsIn(tools, cluster), cluster, event);
  } else if (event.kind === 'spotInterruption') await serveInterruption(tools, event.instanceId);
}

interface Hooked {
  readonly group: string;
  readonly instanceId: string;
  readonly toWarmPool?: boolean;
}

/** Our own termination need not be held, unless the instance has got tasks since we last looked. */
async function serveHook(tools: Tools, cluster: string, hooked: Hooked): Promise<void> {
  const { group, instanceId, toWarmPool } = hooked;
  const ours = await updateDrain(tools, cluster, instanceId, ({ phase }) =>
    phase === 'terminating' ? { toWarmPool } : undefined,
  );
  const seen = ours && (await inspect(tools, cluster, instanceId));
  const isDone = seen && mayEnd({ drain: ours, seen, settings: tools.settings }) && isFresh(seen, tools.clock.now());
  if (isDone) await tools.hooks.complete(group, instanceId);
  else await holdHook(tools, cluster, hooked);
}

/** A late or repeated event finds no action open, and must not drain an instance that is back in service. */
export async function holdHook(tools: Tools, cluster: string, { group, instanceId, toWarmPool }: Hooked) {
  if (!(await tools.hooks.heartbeat(group, instanceId))) return;
  const heartbeatSeconds = await tools.hooks.heartbeatSecondsOn(group);
  const reason = toWarmPool ? 'Its group is returning it to the warm pool' : 'Its group is terminating it';
  await drainAtOnce(tools, cluster, {
    instanceId,
    group,
    cause: 'hook',
    reason,
    busy: false,
    toWarmPool,
    heartbeatSeconds,
  });
}

async function serveInterruption(tools: Tools, instanceId: string): Promise<void> {
  const { store, clock } = tools;
  const place = await locate(tools, instanceId);
  if (!place) return;
  const { cluster, group } = place;
  const reason = 'EC2 is reclaiming this Spot instance';
  if (tools.settingsOf(cluster).dryRun)
    return store.record(cluster, { at: clock.now(), action: 'drain', subject: instanceId, reason, dryRun: true });
  if ((await store.switches(cluster)).left) return;
  await inTurn(
    // Before the drain, whose event wakes the decision that buys for its tasks.
    () => store.putRequest(cluster, { kind: 'reclaimed', instanceId, group, at: clock.now() }),
    () =>
      drainAtOnce(toolsIn(tools, cluster), cluster, {
        instanceId,
        group,
        cause: 'spotInterruption',
        reason,
        busy: false,
      }),
  );
}

/** Safe to repeat. The instance ends whatever we do, so its tasks are moved even if no execution can be started. */
async function drainAtOnce(tools: Tools, cluster: string, fields: NewDrain): Promise<void> {
  const { instanceId } = fields;
  const firstCheckAt = tools.clock.now() + FIRST_WAIT_SECONDS.empty * SECOND;
  const drain = (await openDrain(tools, cluster, fields)) ?? (await takeOverDrain(tools, cluster, fields));
  if (!drain) throw new Error(`The drain of ${instanceId} ended while we were taking it over`);
  const { startedAt: at, reason } = drain;
  await inTurn(
    () => startExecution(tools, cluster, drain),
    async () => {
      const { instance } = await tools.inspector.inspect(cluster, instanceId);
      if (instance) await tools.instances.setStatus(cluster, [instance.arn], 'DRAINING');
      await tools.store.record(cluster, { at, action: 'drain', subject: instanceId, reason });
    },
  );
  if (tools.clock.now() > firstCheckAt) await checkAgain(tools, cluster, fields);
}

/**
 * A function that was held up may have set DRAINING after the drain gave the instance back, as it does one with a new
 * root volume. A changed record keeps that drain from ending, and a new one follows a drain that has ended.
 */
async function checkAgain(tools: Tools, cluster: string, fields: NewDrain): Promise<void> {
  if (await updateDrain(tools, cluster, fields.instanceId, () => ({}))) return;
  const drain = await openDrain(tools, cluster, { ...fields, toWarmPool: true });
  if (drain) await startExecution(tools, cluster, drain);
}
