// Scale-in over time: the cooldown, the checks of the wait-loop, and then the waves.
import { isDeploying } from '../demand/waiting';
import { whyNothingGoes } from '../groups/health';
import { plural } from '../lists';
import type { Pending } from '../memory';
import { endsInTermination, isChosen } from '../records';
import type { ScaleOut } from '../scale-out/scale-out';
import { HOUR, MINUTE } from '../time';
import { type Figures, WaitLoop } from '../wait-loop';
import { type Refusal, removeOne, whyNotNow } from './classic';
import { consolidate } from './consolidation';
import { unpark } from './parking';
import { parkingOf, removalOf, type Scene, type Search, type Surplus } from './surplus';
import { nextWave } from './wave';

const WAVE_CHECK_SECONDS = 45;
/** Keeps an execution well within the 25,000 events of its history. What is left is found again. */
const LONGEST_WAVES_MS = 6 * HOUR;
const MOST_IDS_SHOWN = 20;

export function planScaleIn(scene: Scene, scaleOut: ScaleOut): void {
  const { context } = scene;
  const loop = new WaitLoop(context, 'down');
  const refusal = whyNoScaleIn(scene, scaleOut);
  if (context.occasion.preview) preview(scene, refusal);
  else if (!loop.pending) {
    if (!refusal && isDue(scene)) begin(scene, loop);
  } else if (refusal?.ending === 'superseded') loop.end(refusal.ending, refusal.reason, {});
  else if (loop.takeCheck()) {
    if (loop.pending.drained !== undefined && isWaveRunning(scene)) {
      loop.wait('A wave is draining', { drained: loop.pending.drained }, WAVE_CHECK_SECONDS);
    } else if (refusal) loop.end(refusal.ending, refusal.reason, { drained: loop.pending.drained ?? 0 });
    else if (loop.pending.drained === undefined) check(scene, loop, loop.pending);
    else startWave(scene, loop, loop.pending);
  }
  if (!loop.pending) unpark(context);
}

function whyNoScaleIn(scene: Scene, scaleOut: ScaleOut): Refusal | undefined {
  const { context } = scene;
  if (scaleOut.growths.some(({ planned }) => planned.length > 0) || context.plan.takeBacks.length > 0) {
    return { ending: 'superseded', reason: 'The cluster is growing' };
  }
  if (context.notes.switches.paused) return { ending: 'paused', reason: 'Scale-in is paused' };
  const unsafe = whyNothingGoes(context);
  if (unsafe) return { ending: 'needPassed', reason: unsafe };
  // Launches that went to other zones on the way to this one would look spare.
  const [zone] = scaleOut.zonesToRefill;
  if (zone) return { ending: 'needPassed', reason: `${zone} lacks headroom` };
  if (context.uses('Consolidation')) return undefined;
  if (context.uses('LargestContainerDown')) return whyNotNow(scene, scaleOut);
  return { ending: 'needPassed', reason: 'No strategy scales in' };
}

const surplusOf = (scene: Scene, search: Search = {}): Surplus =>
  scene.context.uses('Consolidation') ? consolidate(scene, search) : removeOne(scene, search);

function preview(scene: Scene, refusal: Refusal | undefined): void {
  const { plan } = scene.context;
  if (refusal) {
    for (const { group } of scene.groups) for (const { id } of group.members) plan.kept.set(id, refusal.reason);
    return;
  }
  const { removed, kept } = surplusOf(scene);
  plan.surplus.push(...removed.map(removalOf));
  for (const [id, reason] of kept) plan.kept.set(id, reason);
}

/** An empty instance that is parked, or waits for managed scaling, holds nothing up. */
const isWaveRunning = ({ context }: Scene): boolean =>
  context.notes.drains.some(
    ({ cause, phase, emptySince }) =>
      isChosen(cause) && phase === 'draining' && (endsInTermination(cause) || !emptySince),
  );

function isDue(scene: Scene): boolean {
  const { memory, settings, now, occasion } = scene.context;
  const quietFor = now - Math.max(memory.scaledOutAt ?? 0, memory.scaledInAt ?? 0);
  return occasion.poll === true && quietFor >= settings.downCooldownMinutes * MINUTE && !isWaveRunning(scene);
}

const idsOf = ({ removed }: Surplus): string[] => removed.map(({ host }) => host.id);
const figuresOf = (ids: readonly string[]): Figures => ({ spare: ids.length, instances: ids.slice(0, MOST_IDS_SHOWN) });

const searchOf = ({ spare = [], toPark = [] }: Pending): Search => ({
  among: new Set([...spare, ...toPark]),
  mayPark: ({ host }) => toPark.includes(host.id),
});

function begin(scene: Scene, loop: WaitLoop): void {
  const surplus = surplusOf(scene);
  const spare = idsOf(surplus);
  if (spare.length === 0) return;
  const details = { spare, toPark: surplus.parked.map(({ host }) => host.id) };
  loop.start(`${plural(spare.length, 'instance')} could go`, figuresOf(spare), details);
}

function check(scene: Scene, loop: WaitLoop, pending: Pending): void {
  const surplus = surplusOf(scene, searchOf(pending));
  const spare = idsOf(surplus);
  if (spare.length === 0) {
    const { ending, reason } = whyNoLongerSpare(scene, pending, surplus);
    loop.end(ending, reason, figuresOf(spare));
    return;
  }
  pending.spare = spare;
  pending.toPark = surplus.parked.map(({ host }) => host.id);
  if (loop.pass(`${plural(spare.length, 'instance')} could still go`, figuresOf(spare)))
    startWave(scene, loop, pending);
}

function whyNoLongerSpare({ context, layout }: Scene, { spare = [] }: Pending, { kept }: Surplus): Refusal {
  const [first] = kept;
  const reason = first ? first.join(': ') : 'The instances are no longer spare';
  const names = new Set(spare.flatMap((id) => layout.hosts.get(id)?.tasks.map(({ service }) => service) ?? []));
  if (context.cluster.services.some((service) => names.has(service.name) && isDeploying(service))) {
    return { ending: 'deploying', reason };
  }
  const placeable = [...layout.hosts.values()].some(({ guests }) => guests.length > 0);
  return { ending: placeable ? 'tasksShort' : 'needPassed', reason };
}

function startWave(scene: Scene, loop: WaitLoop, pending: Pending): void {
  const { context } = scene;
  pending.drained ??= 0;
  const wave = nextWave(
    scene,
    context.now - pending.startedAt > LONGEST_WAVES_MS ? { among: new Set() } : searchOf(pending),
  );
  const going = new Set(idsOf(wave));
  context.plan.drains.push(...wave.parked.map(parkingOf), ...wave.removed.map(removalOf));
  if (going.size > 0) context.memory.scaledInAt = context.now;
  pending.spare = pending.spare?.filter((id) => !going.has(id));
  pending.drained += going.size;

  const figures = { ...figuresOf([...going]), drained: pending.drained };
  // Instances stay parked only while this is pending, so then it has to outlast its last wave.
  const more = going.size + wave.parked.length > 0 && Boolean(pending.toPark?.length || pending.spare?.length);
  if (context.settings.dryRun) loop.end('dryRun', `${plural(going.size, 'instance')} would drain first`, figures);
  else if (more) loop.wait(`A wave of ${plural(going.size, 'instance')} is draining`, figures, WAVE_CHECK_SECONDS);
  else if (pending.drained > 0) loop.end('removed', `${plural(pending.drained, 'instance')} sent to drain`, figures);
  else loop.end('needPassed', 'The instances are no longer spare', figures);
}
