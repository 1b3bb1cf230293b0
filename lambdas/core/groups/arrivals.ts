// Members that have not registered with the cluster: room for a while, then broken.
import type { Context } from '../context';
import { plural } from '../lists';
import type { GroupMemory } from '../memory';
import type { Group, Member } from '../model';
import { MINUTE } from '../time';
import { noteTrouble } from './trouble';

const ID_TAIL = 8;

export interface Arrivals {
  readonly booting: readonly Member[];
  /** We saw them launch, and they did not register in time. */
  readonly broken: readonly Member[];
}

export function arrivalsOf(
  context: Context,
  group: Group,
  live: readonly Member[],
  registered: ReadonlySet<string>,
): Arrivals {
  const { now, settings, plan } = context;
  const memory = context.groupMemory(group.name);
  const unregistered = trackUnregistered(memory, live, registered, now);
  memory.knownMembers = group.members.map(({ id }) => id.slice(-ID_TAIL)).join(' ');

  const booting: Member[] = [];
  const broken: Member[] = [];
  let newlyBrokenSince: number | undefined;
  let newlyBroken = 0;
  for (const member of live) {
    if (registered.has(member.id)) continue;
    const entry = unregistered[member.id];
    if (entry && now - entry.since < settings.launchTimeoutMinutes * MINUTE) booting.push(member);
    else if (entry?.seenArriving) {
      broken.push(member);
      if (!entry.overdue) [newlyBrokenSince, newlyBroken] = [entry.since, newlyBroken + 1];
      entry.overdue = true;
    } else {
      // It may run something else, or have been deregistered with its tasks still up.
      plan.warnings.add(`Group ${group.name} has instances that are not in the cluster. They are left alone.`);
    }
  }
  if (newlyBrokenSince !== undefined) {
    const reason = `${plural(newlyBroken, 'instance')} did not register within ${settings.launchTimeoutMinutes} minutes`;
    noteTrouble(context, memory, { reason, count: newlyBroken, broken: true, launchedAt: newlyBrokenSince });
  }
  return { booting, broken };
}

function trackUnregistered(memory: GroupMemory, live: readonly Member[], registered: ReadonlySet<string>, now: number) {
  const known = memory.knownMembers === undefined ? undefined : new Set(memory.knownMembers.split(' '));
  const unregistered: NonNullable<GroupMemory['unregistered']> = {};
  for (const { id, lifecycleState } of live) {
    if (registered.has(id)) continue;
    const earlier = memory.unregistered?.[id];
    const pending = lifecycleState.startsWith('Pending');
    if (earlier) unregistered[id] = earlier;
    else if (pending || !known?.has(id.slice(-ID_TAIL))) {
      unregistered[id] = { since: now, seenArriving: pending || known !== undefined };
    }
  }
  memory.unregistered = Object.keys(unregistered).length > 0 ? unregistered : undefined;
  return unregistered;
}
