import type { Candidate } from './proof';
import { budgetOf, findSurplus, type Scene, type Search, type Surplus } from './surplus';

/** A drain makes 20 calls to ECS in its busiest minute, from a bucket that reading a large cluster mostly uses up. */
const mostDrainsAWave = ({ context }: Scene): number => Math.max(10, 50 - context.cluster.instances.length / 20);

/** What drains next: the empty instances, and as many busy ones as the budget allows, proved together. */
export function nextWave(scene: Scene, search: Search): Surplus {
  const whyLater = (candidate: Candidate, draining: readonly Candidate[]) =>
    draining.length >= mostDrainsAWave(scene) || exceedsBudget(scene, [...draining, candidate], candidate)
      ? 'It waits for a later wave'
      : undefined;
  const among = scene.context.memory.pending?.down?.toPark?.length ? zoneByZone(scene, search) : search.among;
  return findSurplus(scene, { ...search, among, veto: whyLater });
}

function exceedsBudget({ context }: Scene, draining: readonly Candidate[], { managed }: Candidate): boolean {
  const busy = draining.filter((other) => other.managed === managed && other.tasks.length > 0);
  return busy.length > budgetOf(context, managed.live.length);
}

/**
 * An instance is parked in the same wave as the first to go from its zone. Parked sooner, its tasks would land on that
 * one, which is the next emptiest, and have to move twice.
 */
function zoneByZone(scene: Scene, search: Search): Set<string> {
  const { removed, parked } = findSurplus(scene, search);
  let wave: Candidate[] = [];
  for (const candidate of removed) {
    const beside = parked.filter((other) => other.host.zone === candidate.host.zone && !wave.includes(other));
    const larger = [...wave, ...beside, candidate];
    if (wave.length > 0 && exceedsBudget(scene, larger, candidate)) break;
    wave = larger;
  }
  return new Set(wave.map(({ host }) => host.id));
}
