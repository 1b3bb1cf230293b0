import type { Assessment } from '../assess';
import type { ManagedGroup } from '../assess/groups';
import { isDaemon } from '../drain/blockers';
import { isRetained } from '../model/groups';
import type { Host } from '../placement/host';
import { MINUTE } from '../util/time';

/**
 * How many more of the group's busy instances may start to drain. Every drain under way counts, whoever began it,
 * but for one of our own that has outlasted `drainTimeoutMinutes`: a hook may hold an instance for a long job.
 * Repairs go at the same pace, but at least one may start, and no other drain holds them up: someone may have left an
 * instance DRAINING for good.
 */
export function budgetOf(
  { layout, drains, settings, now }: Assessment,
  { group }: ManagedGroup,
  repair = false,
): number {
  const hasWork = ({ tasks }: Host) => tasks.some((task) => !isDaemon(task, layout.workloads.services));
  const isRecent = ({ id }: Host) => now - (drains.get(id)?.startedAt ?? now) < settings.drainTimeoutMinutes * MINUTE;
  const members = group.members.filter((member) => !isRetained(member));
  const busy = members.map(({ id }) => layout.hosts.get(id)).filter((host) => host && hasWork(host));
  const draining = busy.filter((host) => host && layout.leaving.has(host) && isRecent(host));
  const share = Math.ceil((busy.length * settings.disruptionBudgetPercent) / 100);
  return repair ? Math.max(1, share) : Math.max(0, share - draining.length);
}

/** A drain makes 20 calls to ECS in its busiest minute, from a bucket that reading a large cluster mostly uses up. */
export const mostDrainsAtOnce = ({ cluster }: Assessment): number =>
  Math.max(10, Math.ceil(50 - cluster.instances.length / 20));
