// Agents that stay disconnected, and instances that never registered.
import type { Context } from '../context';
import { MINUTE } from '../time';
import type { ManagedGroup } from './managed-group';
import { isProtected } from './standing';
import { isPaused } from './trouble';

/** Agents reconnect several times an hour. Only one that stays away this long is lost. */
const LOST_AFTER_MS = 10 * MINUTE;
const MASS_SHARE = 1 / 5;
const MASS_COUNT = 3;
/** Each removal is an execution and a few calls, and the next launch waits for them. */
const MOST_REMOVED_A_ROUND = 20;

export function watchAgents(context: Context): void {
  const { cluster, memory, plan, now } = context;
  const gone = new Set(cluster.goneInstances);
  const members = new Set(cluster.groups.flatMap((group) => group.members.map(({ id }) => id)));
  // Stopped instances, such as a warm pool's, stay registered and disconnected without being a fault.
  const present = cluster.instances.filter(({ id, agentConnected }) => agentConnected || members.has(id));
  const disconnected = present.filter(({ id, agentConnected }) => !agentConnected && !gone.has(id));
  const since = disconnected.map(({ id }) => [id, memory.disconnectedSince?.[id] ?? now] as const);
  memory.disconnectedSince = since.length > 0 ? Object.fromEntries(since) : undefined;

  // Those that we terminate disconnect on their way out.
  const count = disconnected.filter(({ id }) => context.drains.get(id)?.emptySince === undefined).length;
  if (count > MASS_COUNT && count > present.length * MASS_SHARE) {
    plan.massDisconnection = count;
    plan.warnings.add(`${count} of ${present.length} agents are disconnected, so nothing is removed.`);
  }
  if (context.notes.switches.paused === 'all') return;
  for (const instanceId of gone) plan.deregistrations.push({ instanceId, reason: 'Its EC2 instance is gone' });
}

export const isLost = ({ memory, now }: Context, instanceId: string): boolean =>
  now - (memory.disconnectedSince?.[instanceId] ?? now) >= LOST_AFTER_MS;

/** Why nothing at all may be removed now. */
export function whyNothingGoes({ cluster, plan }: Context): string | undefined {
  if (cluster.gaps.length > 0) return `The cluster could not be read in full: ${cluster.gaps[0]}`;
  return plan.massDisconnection === undefined ? undefined : 'Too many agents are disconnected';
}

/** They run nothing, and are no room. What they were launched for is bought again. */
export function removeBrokenInstances(context: Context, managed: ManagedGroup): void {
  const { notes, plan, settings, now } = context;
  const { group, memory } = managed;
  if (managed.whyNotSized || managed.whyNotShrunk || whyNothingGoes(context)) return;
  if (managed.broken.some((member) => isProtected(group, member))) {
    plan.warnings.add(`Group ${group.name} has instances that never registered, but they are protected.`);
  }
  const reprieved = new Set(notes.reprieves.filter(({ until }) => until > now).map(({ instanceId }) => instanceId));
  const staying = managed.broken.filter(({ id }) => !context.drains.has(id));
  const removable = staying.filter((member) => !isProtected(group, member) && !reprieved.has(member.id));
  // At its minimum the group would launch another at once, whatever our pause says.
  const aboveMinimum = Math.max(0, managed.desired - group.min - (managed.broken.length - staying.length));
  const most = isPaused(memory, now) ? Math.min(aboveMinimum, MOST_REMOVED_A_ROUND) : MOST_REMOVED_A_ROUND;
  const reason = `It did not register within ${settings.launchTimeoutMinutes} minutes`;
  for (const { id } of removable.slice(0, most)) {
    plan.drains.push({ instanceId: id, group: group.name, cause: 'replace', busy: false, reason });
  }
}
