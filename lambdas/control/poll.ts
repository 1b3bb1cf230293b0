// Once a minute: a full decision, and whatever a lost event or a dead execution has left behind.

import type { Group } from '../core/model/cluster';
import { isHeld, isLive } from '../core/model/groups';
import { groupIn } from '../core/model/memory';
import type { Drain } from '../core/model/records';
import { HOOK_HEARTBEAT_SECONDS, METRICS } from '../core/names';
import { messageOf } from '../core/util/errors';
import { sumOf } from '../core/util/lists';
import { MINUTE, SECOND } from '../core/util/time';
import { forEach, inTurn } from './attempts';
import { requestDecision } from './decisions';
import { holdHook } from './drain/forced';
import { drainExecution, startExecution, updateDrain } from './drain/records';
import { refreshSchedule } from './forecast';
import { putHookIfOurs } from './put-hook';
import { type DecisionTools, toolsIn } from './tools';

/** Longer than any wait between checks, and short enough for a new execution to heartbeat within the 300 s of 0.1.0's hook. */
const SILENT_FOR_MS = 150 * SECOND;
/** How long the poll goes on deciding for others. It still has the tasks to list afterwards. */
const SERVES_MS = 20 * SECOND;
/** Longer than a burst of throttling. */
const UNREADABLE_FOR_MS = 5 * MINUTE;

export function poll(tools: DecisionTools): Promise<void> {
  const { clusters } = tools.settings;
  const pollNamingCluster = (cluster: string) =>
    pollCluster(toolsIn(tools, cluster), cluster).catch((error: unknown) => {
      throw new Error(`${cluster}: ${messageOf(error)}`, { cause: error });
    });
  return forEach(clusters, pollNamingCluster, clusters.length);
}

async function pollCluster(tools: DecisionTools, cluster: string): Promise<void> {
  const { store, settings, observer, inspector, clock, telemetry } = tools;
  const [{ switches, drains }, groups] = await Promise.all([store.notes(cluster), inspector.groups(cluster)]);
  if (switches.left && !settings.dryRun) return;
  const decide = () =>
    inTurn(
      () => observer.listAllServices(cluster),
      () => requestDecision(tools, cluster, { poll: true }, clock.now() + SERVES_MS),
    );
  const steps = settings.dryRun ? [decide] : [decide, () => cleanUp(tools, cluster, groups, drains)];
  await forEach(steps, (step) => step());
  const { memory = {} } = await store.leases.peek(cluster);
  const { failedReads } = memory;
  const ours = groups.filter(({ name }) => groupIn(memory, name).belongs !== false);
  const instances = sumOf(ours, ({ members }) => members.filter(isLive).length);
  // Nothing is removed meanwhile. Without the metric, the alarm on the poll sounds.
  if (failedReads && clock.now() - failedReads.since >= UNREADABLE_FOR_MS) {
    telemetry.log('error', 'The cluster cannot be read in full', { cluster, error: failedReads.reason });
  } else telemetry.metric(cluster, METRICS.instances, instances);
  await forEach([() => refreshSchedule(tools, cluster), () => observer.listAllTasks(cluster)], (step) => step());
}

function cleanUp(tools: DecisionTools, cluster: string, groups: readonly Group[], drains: readonly Drain[]) {
  return inTurn(
    () => forEach(unservedHooks(groups, drains), (hook) => holdHook(tools, cluster, hook)),
    () => forEach(drains, (drain) => reviveIfSilent(tools, cluster, drain)),
    () => forEach(groups, (group) => putHook(tools, cluster, group)),
  );
}

/** Also over an earlier release's, whose shorter heartbeat would end a hold early. */
async function putHook(tools: DecisionTools, cluster: string, group: Group): Promise<void> {
  const isCurrent = (await tools.hooks.heartbeatSecondsOn(group.name)) === HOOK_HEARTBEAT_SECONDS;
  if (!isCurrent) await putHookIfOurs(tools, cluster, group);
}

/** Only the lost event said whether the instance returns to a warm pool. Assuming that it does costs nothing. */
function unservedHooks(groups: readonly Group[], drains: readonly Drain[]) {
  const draining = new Set(drains.map(({ instanceId }) => instanceId));
  return groups.flatMap(({ name, members, hasWarmPool }) =>
    members
      .filter((member) => isHeld(member) && !draining.has(member.id))
      .map(({ id }) => ({ group: name, instanceId: id, toWarmPool: hasWarmPool })),
  );
}

/** Hands a drain whose execution has died to a new one. */
async function reviveIfSilent(tools: DecisionTools, cluster: string, drain: Drain): Promise<void> {
  const now = tools.clock.now();
  const isSilent = ({ checkedAt }: Drain) => now - checkedAt > SILENT_FOR_MS;
  if (!isSilent(drain)) return;
  const execution = drainExecution(cluster, drain.instanceId, now);
  // Its agent may have been back while nobody looked.
  const handedOver = { execution, checkedAt: now, disconnectedSince: undefined };
  const revived = await updateDrain(tools, cluster, drain.instanceId, (stored) =>
    isSilent(stored) ? handedOver : undefined,
  );
  if (revived) await startExecution(tools, cluster, revived);
}
