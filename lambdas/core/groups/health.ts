// Agents that stay disconnected, and instances that never registered.
import type { Context } from '../context';
import { minBy } from '../lists';
import type { Member } from '../model';
import { MINUTE } from '../time';
import type { ManagedGroup } from './managed-group';
import { isProtected, rebalancesZones } from './standing';
import { isPaused } from './trouble';
import { ZoneCounts } from './zones';

/** Agents reconnect several times an hour. Only one that stays away this long is lost. */
const LOST_AFTER_MS = 10 * MINUTE;
/** When more agents than both of these are away, the fault is more likely the network's than theirs. */
const MASS_SHARE = 1 / 5;
const MASS_COUNT = 3;
/** Each removal is an execution and a few calls, and the next launch waits for them. */
const MOST_REMOVED_A_ROUND = 50;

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

/** Those that never registered run nothing, and are no room. What they were launched for is bought again. */
export function removeBrokenInstances(context: Context, managed: ManagedGroup): void {
  const { notes, plan, settings, now } = context;
  const { group } = managed;
  if (managed.broken.length === 0 || managed.whyNotSized || managed.whyNotShrunk || whyNothingGoes(context)) return;
  if (managed.broken.some((member) => isProtected(group, member))) {
    plan.warnings.add(`Group ${group.name} has instances that never registered, but they are protected.`);
  }
  const reprieved = new Set(notes.reprieves.filter(({ until }) => until > now).map(({ instanceId }) => instanceId));
  const removable = managed.broken.filter(
    (member) => !context.drains.has(member.id) && !reprieved.has(member.id) && !isProtected(group, member),
  );
  const reason = `It did not register within ${settings.launchTimeoutMinutes} minutes`;
  for (const { id } of thoseThatGoNow(context, managed, removable)) {
    plan.drains.push({ instanceId: id, group: group.name, cause: 'replace', busy: false, reason });
  }
}

function thoseThatGoNow(context: Context, managed: ManagedGroup, removable: readonly Member[]): Member[] {
  const { group, live, desired, memory } = managed;
  const staying = live.filter(({ id }) => !context.drains.has(id));
  const zones = new ZoneCounts(group.zones, staying);
  let size = desired - (live.length - staying.length);
  const keepsBalance = rebalancesZones(group);
  // Until the group has launched what it lacks, we cannot tell how its zones will stand.
  if (keepsBalance && managed.unfilled > 0) return [];
  const left = new Set(removable);
  const going: Member[] = [];
  while (going.length < MOST_REMOVED_A_ROUND) {
    const next = minBy(left, ({ zone }) => -zones.of(zone));
    if (!next) break;
    // One that the minimum or the zones need goes without a decrement, so the group relaunches it despite our pause.
    const isRelaunched = size <= group.min || (keepsBalance && zones.wouldTilt(next.zone));
    if (isRelaunched && isPaused(memory, context.now)) break;
    if (!isRelaunched) {
      zones.add(next.zone, -1);
      size--;
    }
    left.delete(next);
    going.push(next);
  }
  return going;
}
