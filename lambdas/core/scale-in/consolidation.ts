// The Consolidation strategy.
import type { Proof } from './proof';
import { findSurplus, type Scene, type Search, type Surplus } from './surplus';

/** Headroom is given up for a while only if that removes this many instances for each one that restores it. */
const REMOVALS_PER_LAUNCH = 3;

export function consolidate(scene: Scene, search: Search): Surplus {
  if (search.withoutHeadroom) return withoutHeadroom(scene, search);
  const plain = findSurplus(scene, search);
  if (plain.removed.length > 0 || search.among || scene.headroom.count === 0) return plain;
  const bolder = withoutHeadroom(scene, search);
  return bolder.removed.length > 0 ? bolder : plain;
}

/** Stops at the removal after which, once headroom is restored, the cluster is smallest. */
function withoutHeadroom(scene: Scene, search: Search): Surplus {
  const launchesAfter: number[] = [];
  const afterEach = (proof: Proof) => launchesAfter.push(launchesToRestore(scene, proof));
  const all = findSurplus(scene, { ...search, withoutHeadroom: true, afterEach });
  let best = { removals: 0, gain: 0 };
  for (const [index, launches] of launchesAfter.entries()) {
    const removals = index + 1;
    const worthIt = launches > 0 && removals >= REMOVALS_PER_LAUNCH * launches;
    if (worthIt && removals - launches > best.gain) best = { removals, gain: removals - launches };
  }
  const kept = new Map(all.kept);
  for (const { host } of all.removed.slice(best.removals)) kept.set(host.id, 'It would be launched again for headroom');
  return { ...all, removed: all.removed.slice(0, best.removals), kept };
}

/** With the worst of luck in where the group launches. */
function launchesToRestore({ layout: { room }, groups, headroom }: Scene, proof: Proof): number {
  const { slots, count } = headroom;
  const lacks = (zone: string) =>
    slots.some(({ workload, zones }) => zones.has(zone) && room.slotsIn(zone, workload, count) < count);
  const lacking = room.zoneNames().filter(lacks);
  if (lacking.length === 0) return 0;
  const able = groups.filter(
    ({ group, memory, whyNotSized }) =>
      !whyNotSized && !memory.trouble && lacking.every((zone) => group.zones.includes(zone)),
  );
  return Math.min(...able.map((managed) => proof.zonesOf(managed).launchesToReach(lacking)));
}
