// Once a minute: a full decision, and whatever a lost event or a dead execution has left behind.
import { messageOf } from '../core/errors';
import { isLive } from '../core/groups/standing';
import { sumOf } from '../core/lists';
import type { Group } from '../core/model';
import { METRICS } from '../core/names';
import type { Drain } from '../core/records';
import { SECOND } from '../core/time';
import { forEach, inTurn } from './attempts';
import { requestDecision } from './decisions';
import { holdHook } from './drain/forced';
import { drainExecution, startExecution, updateDrain } from './drain/records';
import type { DecisionTools } from './tools';

/** Longer than any wait between checks, and short enough for a new execution to heartbeat within the hook's 300 s. */
const SILENT_FOR_MS = 150 * SECOND;
/** It has a listing to make after the decision. */
const SERVES_MS = 20 * SECOND;

export function poll(tools: DecisionTools): Promise<void> {
  const { clusters } = tools.settings;
  const pollOrBlame = (cluster: string) =>
    pollCluster(tools, cluster).catch((error: unknown) => {
      throw new Error(`${cluster}: ${messageOf(error)}`, { cause: error });
    });
  return forEach(clusters, pollOrBlame, clusters.length);
}

async function pollCluster(tools: DecisionTools, cluster: string): Promise<void> {
  const { store, settings, observer, inspector, clock, telemetry } = tools;
  const [{ switches, drains }, groups] = await Promise.all([store.notes(cluster), inspector.groups(cluster)]);
  if (switches.left && !settings.dryRun) return;
  const decide = () =>
    inTurn(
      () => observer.surveyServices(cluster),
      () => requestDecision(tools, cluster, { poll: true }, clock.now() + SERVES_MS),
    );
  await forEach([decide, () => sweep(tools, cluster, groups, drains)], (step) => step());
  const instances = sumOf(groups, ({ members }) => members.filter(isLive).length);
  telemetry.metric(cluster, METRICS.instances, instances);
  await observer.surveyTasks(cluster);
}

async function sweep(tools: DecisionTools, cluster: string, groups: readonly Group[], drains: readonly Drain[]) {
  if (tools.settings.dryRun) return;
  const draining = new Set(drains.map(({ instanceId }) => instanceId));
  const unserved = groups.flatMap(({ name, members }) =>
    members
      .filter(({ id, lifecycleState }) => lifecycleState === 'Terminating:Wait' && !draining.has(id))
      .map(({ id }) => ({ group: name, instanceId: id })),
  );
  const isSilent = ({ checkedAt }: Drain) => tools.clock.now() - checkedAt > SILENT_FOR_MS;
  await inTurn(
    () => forEach(unserved, (hook) => holdHook(tools, cluster, hook)),
    () =>
      forEach(drains.filter(isSilent), async ({ instanceId }) => {
        const now = tools.clock.now();
        const handedOver = { execution: drainExecution(cluster, instanceId, now), checkedAt: now };
        const drain = await updateDrain(tools, cluster, instanceId, (stored) =>
          isSilent(stored) ? handedOver : undefined,
        );
        if (drain) await startExecution(tools, cluster, drain);
      }),
    () => forEach(groups, async ({ name }) => (await tools.hooks.isOn(name)) || tools.hooks.put(name)),
  );
}
