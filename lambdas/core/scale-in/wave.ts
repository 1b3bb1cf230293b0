// Once the checks have passed, what was spare at all of them drains, wave by wave.
import { plural } from '../lists';
import type { Pending } from '../memory';
import { endsInTermination, isChosen } from '../records';
import { HOUR } from '../time';
import type { Figures, WaitLoop } from '../wait-loop';
import type { Candidate } from './proof';
import { budgetOf, findSurplus, parkingOf, removalOf, type Scene, type Search, type Surplus } from './surplus';

/** Each check is paid for, and a busy instance takes a minute and a half to drain at the least. */
export const WAVE_SECONDS = { busy: 100, overrun: 30 };
/** Keeps an execution well within the 25,000 events of its history. What is left is found again. */
const LONGEST_WAVES_MS = 6 * HOUR;
const MOST_IDS_SHOWN = 20;

/** A drain makes 20 calls to ECS in its busiest minute, from a bucket that reading a large cluster mostly uses up. */
const mostDrainsAWave = ({ context }: Scene): number => Math.max(10, 50 - context.cluster.instances.length / 20);

export const idsOf = ({ removed }: Surplus): string[] => removed.map(({ host }) => host.id);
export const figuresOf = (ids: readonly string[]): Figures => ({
  spare: ids.length,
  instances: ids.slice(0, MOST_IDS_SHOWN),
});

export const searchOf = ({ spare = [], toPark = [] }: Pending): Search => ({
  among: new Set([...spare, ...toPark]),
  mayPark: ({ host }) => toPark.includes(host.id),
});

/** An empty instance that is parked, or waits for managed scaling, holds nothing up. */
export const isWaveRunning = ({ context }: Scene): boolean =>
  context.notes.drains.some(
    ({ cause, phase, emptySince }) =>
      isChosen(cause) && phase === 'draining' && (endsInTermination(cause) || !emptySince),
  );

export function startWave(scene: Scene, loop: WaitLoop, pending: Pending): void {
  const { context } = scene;
  pending.drained ??= 0;
  const overdue = context.now - pending.startedAt > LONGEST_WAVES_MS;
  const wave = nextWave(scene, overdue ? { among: new Set() } : searchOf(pending));
  const going = new Set(idsOf(wave));
  context.plan.drains.push(...wave.parked.map(parkingOf), ...wave.removed.map(removalOf));
  if (going.size > 0) context.memory.scaledInAt = context.now;
  pending.spare = pending.spare?.filter((id) => !going.has(id));
  pending.drained += going.size;

  const figures = { ...figuresOf([...going]), drained: pending.drained };
  // Instances stay parked only while this is pending, so then it has to outlast its last wave.
  const more = going.size + wave.parked.length > 0 && Boolean(pending.toPark?.length || pending.spare?.length);
  const seconds = WAVE_SECONDS[context.plan.drains.some(({ busy }) => busy) ? 'busy' : 'overrun'];
  if (context.settings.dryRun) loop.end('dryRun', `${plural(going.size, 'instance')} would drain first`, figures);
  else if (more) loop.wait(`A wave of ${plural(going.size, 'instance')} is draining`, figures, seconds);
  else if (pending.drained > 0) loop.end('removed', `${plural(pending.drained, 'instance')} sent to drain`, figures);
  else loop.end('needPassed', 'The instances are no longer spare', figures);
}

/** What drains next: the empty instances, and as many busy ones as the budget allows, proved together. */
function nextWave(scene: Scene, search: Search): Surplus {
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
