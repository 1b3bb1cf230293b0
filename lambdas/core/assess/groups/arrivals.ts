// Members that have not joined the cluster: they count as room until `launchTimeoutMinutes`, and then as broken.

import type { Group, Instance, Member } from '../../model/cluster';
import { isLive } from '../../model/groups';
import type { Inputs } from '../../model/inputs';
import type { GroupMemory, LaunchBackoff } from '../../model/memory';
import { HOUR, MINUTE } from '../../util/time';
import { plural } from '../../util/words';
import type { LaunchFailure } from './launch-backoff';

/** The end of an id is enough to recognise a member, and keeps a large group's memory small. */
const ID_TAIL = 8;
/** After so long without a decision, a member that is new to us may have joined and been deregistered meanwhile. */
const LONGEST_ABSENCE_MS = HOUR;
/**
 * Remove a broken instance before launching its replacement. The group launches into its emptiest zone, which until
 * the removal is another one, and AZRebalance would then end a working instance.
 */
const REMOVAL_GOES_FIRST_MS = 2 * MINUTE;
/** One overdue member lives for so many timeouts, to show whether its group is only slow. */
const TIMEOUTS_OF_GRACE = 3;
const SLOW_BOOT_MARGIN = 1.25;

interface Arrivals {
  readonly booting: readonly Member[];
  readonly unregistered: readonly Member[];
  readonly memory: Pick<GroupMemory, 'unregistered' | 'knownMembers' | 'slowBootMs'>;
  /** Of those that have run out of time since the last decision. */
  readonly failure?: LaunchFailure;
  readonly warnings: readonly (string | undefined)[];
}

export const NO_ARRIVALS: Arrivals = { booting: [], unregistered: [], memory: {}, warnings: [] };

/** `joined` is by EC2 id. */
export function assessArrivals(
  inputs: Inputs,
  group: Group,
  before: GroupMemory,
  joined: ReadonlyMap<string, Instance>,
): Arrivals {
  const { now, settings } = inputs;
  const slowBootMs = slowBootOf(inputs, before, joined);
  const timeoutMs = Math.max(settings.launchTimeoutMinutes * MINUTE, (slowBootMs ?? 0) * SLOW_BOOT_MARGIN);
  const isInTime = (since: number) => now - since < timeoutMs;
  const live = group.members.filter(isLive);
  const absent = live.filter(({ id }) => !joined.has(id));
  const tracked = track(inputs, before, absent);
  const overdue = tracked.filter(({ since, seenArriving }) => seenArriving && !isInTime(since));
  const expected = tracked.filter((one) => isInTime(one.since + (one.seenArriving ? REMOVAL_GOES_FIRST_MS : 0)));
  // An agent that drops out as soon as it has registered must not have its instance bought again at once.
  const droppedOut = live.filter(({ id }) => {
    const instance = joined.get(id);
    return instance && !instance.agentConnected && instance.taskCount === 0 && isInTime(instance.registeredAt);
  });
  const spared = sparedOf(overdue, before.launchBackoff, now - TIMEOUTS_OF_GRACE * timeoutMs);

  const newlyOverdue = overdue.filter((one) => !one.overdue).map(({ since }) => since);
  const count = newlyOverdue.length;
  const reason = `${plural(count, 'instance')} did not register within ${Math.round(timeoutMs / MINUTE)} minutes`;
  const entries = tracked.map((one) => {
    const { member, since, seenArriving } = one;
    const flags = { overdue: overdue.includes(one) || undefined, spared: one === spared || undefined };
    return [member.id, { since, seenArriving, ...flags }] as const;
  });
  // A member that is put in Standby before it has registered gets its time afresh when it returns.
  const inStandby = group.members.filter((one) => one.lifecycleState.includes('Standby') && !joined.has(one.id));
  const onHold = track(inputs, before, inStandby)
    .filter(({ seenArriving }) => seenArriving)
    .map(({ member }) => [member.id, { since: now, seenArriving: true }] as const);
  // Such a member may run something else, or have been deregistered with its tasks still up.
  const hasOthers = absent.length > new Set([...overdue, ...expected]).size;
  return {
    booting: [...droppedOut, ...expected.map(({ member }) => member)],
    unregistered: overdue.filter((one) => one !== spared).map(({ member }) => member),
    memory: {
      unregistered: entries.length + onHold.length > 0 ? Object.fromEntries([...entries, ...onHold]) : undefined,
      slowBootMs,
      knownMembers: group.members.map(({ id }) => id.slice(-ID_TAIL)).join(' '),
    },
    failure: count > 0 ? { reason, count, launchedAt: Math.max(...newlyOverdue) } : undefined,
    warnings: [
      hasOthers ? `Group ${group.name} has instances that are not in the cluster. They are left alone.` : undefined,
      spared
        ? `${spared.member.id} is past launchTimeoutMinutes, and is kept a while to see if it is only slow.`
        : undefined,
      slowBootMs
        ? `${describeSlowBoot(group.name, slowBootMs)}, and are waited for. Raise launchTimeoutMinutes.`
        : undefined,
    ],
  };
}

/** One bad round may be bad luck. When the next is late too and none has registered, one of its members lives on. */
function sparedOf(overdue: ReturnType<typeof track>, backoff: LaunchBackoff | undefined, launchedAfter: number) {
  if (!backoff?.unregistered) return undefined;
  const young = overdue.filter(({ since }) => since > launchedAfter);
  return young.find((one) => one.spared) ?? young.find((one) => !one.overdue && one.since >= backoff.since);
}

/** Judged afresh whenever members that we saw launch have registered. */
function slowBootOf({ settings }: Inputs, before: GroupMemory, joined: ReadonlyMap<string, Instance>) {
  const boots = Object.entries(before.unregistered ?? {}).flatMap(([id, { since, seenArriving }]) => {
    const instance = joined.get(id);
    return instance && seenArriving ? instance.registeredAt - since : [];
  });
  if (boots.length === 0) return before.slowBootMs;
  const longest = Math.max(...boots);
  // A boot is timed from when we first saw it, so one that is only just in time does not show that the next will be.
  const margin = before.slowBootMs ? SLOW_BOOT_MARGIN : 1;
  return longest * margin > settings.launchTimeoutMinutes * MINUTE ? longest : undefined;
}

export const describeSlowBoot = (group: string, bootMs: number): string =>
  `Instances of group ${group} take ${Math.ceil(bootMs / MINUTE)} minutes to register`;

/** The absent members that are new, each with when we first saw it, and whether we saw it launch. */
function track({ memory, now }: Inputs, before: GroupMemory, absent: readonly Member[]) {
  const watching = now - (memory.decidedAt ?? now) < LONGEST_ABSENCE_MS;
  const known = watching && before.knownMembers !== undefined ? new Set(before.knownMembers.split(' ')) : undefined;
  return absent.flatMap((member) => {
    const earlier = watching ? before.unregistered?.[member.id] : undefined;
    if (earlier) return { ...earlier, member };
    const pending = member.lifecycleState.startsWith('Pending');
    if (!pending && known?.has(member.id.slice(-ID_TAIL))) return [];
    return { since: now, seenArriving: pending || known !== undefined, overdue: false, spared: false, member };
  });
}
