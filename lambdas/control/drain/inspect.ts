import { isHeldByHook } from '../../core/drain/causes';
import { servicesNotRestored } from '../../core/drain/moved-tasks';
import type { TimedInspection } from '../../core/drain/progress';
import type { DrainFacts } from '../../core/drain/step';
import { isGoing } from '../../core/model/groups';
import type { Drain, Switches } from '../../core/model/records';
import type { Tools } from '../tools';
import { updateDrain } from './records';

const MOST_FAILURES_READ = 200;

export async function inspect(
  { clock, inspector }: Tools,
  cluster: string,
  id: string,
  services?: readonly string[],
): Promise<TimedInspection> {
  const at = clock.now();
  return { ...(await inspector.inspect(cluster, id, services)), at };
}

/** What one check of a drain goes by. It also sends the heartbeat. */
export async function readFacts(tools: Tools, cluster: string, stored: Drain, switches: Switches): Promise<DrainFacts> {
  const { inspector, hooks, settings, clock } = tools;
  const { instanceId, cause } = stored;
  const membership = await inspector.membership(instanceId);
  const member = membership?.group === stored.group ? membership.member : undefined;
  const found = isHeldByHook(cause) || (member && isGoing(member)) ? await inspector.group(stored.group) : undefined;
  const group = found && { ...found, isTagged: found.tags[settings.clusterTagKey] === cluster };
  // Before any read of ECS, so that a fault there does not let the hook run out under running tasks.
  const isHooked = isHeldByHook(cause) && !!group?.isTagged && (await hooks.heartbeat(stored.group, instanceId));
  const moved = stored.runningBefore?.map(({ service }) => service);
  const seen = await inspect(tools, cluster, instanceId, moved);
  const isShort = !isHeldByHook(cause) && servicesNotRestored(stored, seen).length > 0;
  const failures = isShort ? await tools.store.failures(cluster, stored.startedAt, MOST_FAILURES_READ) : [];
  // The hook's event does not tell this from a termination, and once the hook is completed nothing does.
  const isNews = !stored.replacesRootVolume && member?.lifecycleState.startsWith('ReplacingRootVolume');
  if (isNews) await updateDrain(tools, cluster, instanceId, () => ({ replacesRootVolume: true }));
  const drain = isNews ? { ...stored, replacesRootVolume: true } : stored;
  return { drain, seen, member, group, failures, switches, isHooked, settings, now: clock.now() };
}
