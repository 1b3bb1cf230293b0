// An instance from EC2 Fleet, from the recorded call to its place in the group.

import type { Group, Unattached } from '../../model/cluster';
import type { Inputs } from '../../model/inputs';
import type { DirectInstance, DirectMemory } from '../../model/memory';
import { sumOf } from '../../util/lists';
import { HOUR, MINUTE } from '../../util/time';

/** How long EC2 and Auto Scaling may take to show what they have just done. */
const LAG_MS = 2 * MINUTE;
/** How long a client token is trusted to keep a repeated call from launching again. */
const TOKEN_MS = 5 * MINUTE;
/** Between tries to attach an overdue instance that its tasks keep from being removed. */
const LATE_TRIES_MS = 15 * MINUTE;
/** An older instance with our tags is presumed to have been detached by someone, on purpose. */
export const ADOPTABLE_MS = HOUR;

export interface DirectLaunches {
  /** Launched, or being launched, and not in the group yet. */
  readonly onTheirWay: readonly DirectInstance[];
  readonly toAttach: readonly Unattached[];
  /** The group could not take them within `launchTimeoutMinutes`. */
  readonly strays: readonly Unattached[];
  readonly memory: DirectMemory | undefined;
}

export function assessDirectLaunches(
  inputs: Inputs,
  group: Group,
  mode: { readonly direct: boolean; readonly sized: boolean },
  before: DirectMemory = {},
): DirectLaunches {
  const { now, cluster } = inputs;
  const members = new Set(group.members.map(({ id }) => id));
  const listed = cluster.unattached.filter((instance) => instance.group === group.name && !members.has(instance.id));
  const listedIds = new Set(listed.map(({ id }) => id));
  const readInFull = cluster.failedReads.length === 0;

  const earlier = before.launched ?? [];
  const open = (before.calls ?? []).filter(({ at }) => now - at < TOKEN_MS && mode.direct);
  // A call may never have arrived, so it is not sent again past a maximum that has been lowered since.
  const toCome = earlier.filter(({ id }) => !members.has(id)).length + sumOf(open, ({ call }) => call.count);
  const calls = group.desired + toCome <= group.max ? open : [];
  const launched = earlier.filter(
    ({ id, at, attachedAt = at }) =>
      !members.has(id) && (listedIds.has(id) || !readInFull || now - attachedAt < LAG_MS),
  );
  const joined = [...(before.joined ?? []), ...earlier.filter(({ id }) => members.has(id))]
    .filter(({ at }) => now - at < ADOPTABLE_MS)
    .map(({ id, at, attachedAt }) => ({ id, at, attachedAt }));
  const remembered = new Set([...launched, ...joined].map(({ id }) => id));
  for (const { id, zone, type, purchase, launchedAt } of listed) {
    // While a call has no reply, what it launched is already counted.
    const unclaimed = !remembered.has(id) && calls.length === 0;
    if (unclaimed && now - launchedAt < ADOPTABLE_MS) launched.push({ id, zone, type, purchase, at: launchedAt });
  }
  const memory = { calls, launched, joined, avoided: (before.avoided ?? []).filter(({ until }) => until > now) };

  const { toAttach, strays } = sortOut(inputs, group, mode.sized ? group.max - group.desired : 0, listed, launched);
  const unanswered = calls.flatMap(({ call: { token, count, zone, purchase, offers } }) =>
    Array.from({ length: count }, (_, at) => ({ id: `${token}/${at}`, zone, purchase, type: offers[0]?.type ?? '' })),
  );
  return {
    onTheirWay: [...launched.filter(({ id }) => !strays.some((stray) => stray.id === id)), ...unanswered],
    toAttach,
    strays,
    memory: Object.values(memory).some((list) => list.length > 0) ? memory : undefined,
  };
}

function sortOut(
  { cluster, notes, settings, now }: Inputs,
  group: Group,
  places: number,
  listed: readonly Unattached[],
  launched: NonNullable<DirectMemory['launched']>,
): Pick<DirectLaunches, 'toAttach' | 'strays'> {
  const ours = new Map(launched.map((entry) => [entry.id, entry]));
  const isDraining = ({ id }: Unattached) =>
    notes.drains.some(({ instanceId }) => instanceId === id) ||
    cluster.instances.some((instance) => instance.id === id && instance.status === 'DRAINING');
  const toAttach: Unattached[] = [];
  const strays: Unattached[] = [];
  for (const instance of listed) {
    const entry = ours.get(instance.id);
    if (!entry || now - (entry.attachedAt ?? 0) < LAG_MS / 4) continue;
    const attachable = instance.state === 'running' && group.zones.includes(instance.zone) && toAttach.length < places;
    const deadline = entry.at + settings.launchTimeoutMinutes * MINUTE;
    // After its time it is tried seldom, which leaves time to drain it, and not at all once that has begun.
    const triedLately = (entry.attachedAt ?? 0) >= Math.max(deadline, now - LATE_TRIES_MS);
    if (attachable && !triedLately && !(now >= deadline && isDraining(instance))) toAttach.push(instance);
    else if (now >= deadline) strays.push(instance);
  }
  return { toAttach, strays };
}
