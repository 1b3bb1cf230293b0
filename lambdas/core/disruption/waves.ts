// Advancing a method through the wait-loop: the cooldown, the checks, and then the waves of drains.

import type { Assessment } from '../assess';
import { CAUSES, endsInTermination, staysInService } from '../drain/causes';
import { BUSY_DRAIN_SECONDS } from '../drain/progress';
import type { Ending, Figures } from '../executions/wait-loop';
import { WaitLoop } from '../executions/wait-loop';
import type { Growth } from '../launch/growth';
import type { Memory, Pending } from '../model/memory';
import type { LoopStep } from '../model/plan';
import { isDeploying } from '../model/services';
import { gather, groupBy } from '../util/lists';
import { HOUR, MINUTE } from '../util/time';
import { plural } from '../util/words';
import { isBusy } from './candidates';
import { planEmptyMeanwhile } from './empty-meanwhile';
import type { Disruption, Proposal, Refusal, WaitLoopMethod } from './method';
import { select } from './select';

/** Each check is paid for, so a wave's comes just after the one that may end its drains. */
const WAVE_SECONDS = { busy: BUSY_DRAIN_SECONDS + 5, overrun: 30 };
/** Keeps an execution well within the 25,000 events of its history. What is left is found again. */
const LONGEST_WAVES_MS = 6 * HOUR;
const MOST_IDS_SHOWN = 20;
const NO_LONGER_SPARE = 'The instances are no longer spare';

/** What this decision has already planned that speaks against removing anything. */
export interface ScaleOut {
  readonly needsRoom: boolean;
  readonly zonesToRefill: readonly string[];
}

interface WaitLoopProgress extends Partial<Pick<Proposal, 'kept'>> {
  readonly loop: LoopStep;
  readonly drains?: readonly Disruption[];
  readonly surplus?: readonly Disruption[];
  readonly spareSince?: Memory['spareSince'];
}

export function advanceWaitLoop(
  assessment: Assessment,
  method: WaitLoopMethod,
  growths: readonly Growth[],
  scaleOut: ScaleOut,
): WaitLoopProgress {
  const { memory, trigger } = assessment;
  const refusal = whyNoScaleIn(assessment, scaleOut) ?? method.whyNotNow(assessment, growths);
  const progress = advanceLoop(assessment, method, refusal);
  if (refusal || trigger.preview) return progress;
  if (isWaveRunning(assessment) && trigger.poll && !progress.drains)
    return { ...progress, ...planEmptyMeanwhile(assessment, method) };
  const standsStill = isWaveRunning(assessment) || memory.pending?.down?.drained !== undefined;
  return standsStill ? { ...progress, spareSince: memory.spareSince } : progress;
}

function advanceLoop(assessment: Assessment, method: WaitLoopMethod, refusal: Refusal | undefined): WaitLoopProgress {
  const loop = new WaitLoop(assessment, 'down');
  const { pending } = loop;
  if (assessment.trigger.preview) return { loop: loop.unchanged(), ...preview(assessment, method, refusal) };
  if (!pending) return { loop: !refusal && isDue(assessment) ? begin(assessment, method, loop) : loop.unchanged() };
  if (refusal?.ending === 'superseded') return { loop: loop.end(refusal.ending, refusal.reason, {}) };
  if (!loop.isCheckDue) return { loop: loop.unchanged() };

  const { drained } = pending;
  if (drained !== undefined && isWaveRunning(assessment)) {
    return { loop: loop.wait('A wave is draining', { drained }, {}, WAVE_SECONDS.overrun) };
  }
  if (refusal?.ending === 'unreadable') return { loop: loop.skipCheck(refusal.reason) };
  if (refusal) return { loop: loop.end(refusal.ending, refusal.reason, { drained: drained ?? 0 }) };
  return drained === undefined
    ? check(assessment, method, loop, pending)
    : startWave(assessment, method, loop, pending);
}

function whyNoScaleIn({ notes, whyRemovalsAreBlocked }: Assessment, scaleOut: ScaleOut): Refusal | undefined {
  if (scaleOut.needsRoom) return { ending: 'superseded', reason: 'The cluster is growing' };
  if (notes.switches.paused) return { ending: 'paused', reason: 'Scale-in is paused' };
  if (whyRemovalsAreBlocked) return { ending: 'unreadable', reason: whyRemovalsAreBlocked };
  // Launches that went to other zones on the way to this one would look spare.
  const [zone] = scaleOut.zonesToRefill;
  return zone === undefined ? undefined : { ending: 'needPassed', reason: `${zone} lacks headroom` };
}

function preview(assessment: Assessment, method: WaitLoopMethod, refusal: Refusal | undefined) {
  const members = gather(assessment.groups, ({ group }) => group.members);
  if (refusal) return { kept: new Map(members.map(({ id }) => [id, refusal.reason])) };
  const { disruptions, kept = new Map() } = method.propose(assessment);
  return { surplus: surplusIn(disruptions), kept };
}

const surplusIn = (disruptions: readonly Disruption[]) => disruptions.filter(({ cause }) => !staysInService(cause));

function isDue(assessment: Assessment): boolean {
  const { memory, settings, now, trigger } = assessment;
  const quietFor = now - Math.max(memory.scaledOutAt ?? 0, memory.scaledInAt ?? 0);
  return trigger.poll === true && quietFor >= settings.downCooldownMinutes * MINUTE && !isWaveRunning(assessment);
}

/** An empty instance that is parked, or waits for managed scaling, holds nothing up. */
const isWaveRunning = ({ notes }: Assessment): boolean =>
  notes.drains.some(
    ({ cause, phase, emptySince }) =>
      CAUSES[cause].chosen && phase === 'draining' && (endsInTermination(cause) || !emptySince),
  );

/** The ids of those that go, and of those that are parked. */
export function idsIn(disruptions: readonly Disruption[]) {
  const byParked = groupBy(disruptions, ({ cause }) => staysInService(cause));
  const ids = (parked: boolean) => byParked.get(parked)?.map(({ candidate }) => candidate.id) ?? [];
  return { spare: ids(false), toPark: ids(true) };
}

const figuresOf = (ids: readonly string[]): Figures => ({ spare: ids.length, instances: ids.slice(0, MOST_IDS_SHOWN) });

function begin(assessment: Assessment, method: WaitLoopMethod, loop: WaitLoop): LoopStep {
  const held = idsIn(method.propose(assessment).disruptions);
  if (held.spare.length === 0) return loop.unchanged();
  return loop.start(`${plural(held.spare.length, 'instance')} could go`, figuresOf(held.spare), held);
}

function check(assessment: Assessment, method: WaitLoopMethod, loop: WaitLoop, pending: Pending): WaitLoopProgress {
  const { disruptions, kept } = method.propose(assessment, pending);
  const held = idsIn(disruptions);
  if (held.spare.length === 0) {
    const reason = [...(kept ?? [])][0]?.join(': ') ?? NO_LONGER_SPARE;
    return { loop: loop.end(endingOf(assessment, pending), reason, figuresOf([])) };
  }
  if (loop.isLastCheck) {
    const wave = startWave(assessment, method, loop, { ...pending, ...held });
    // A dry run never gets past its first wave.
    return assessment.settings.dryRun ? { ...wave, surplus: surplusIn(disruptions) } : wave;
  }
  return { loop: loop.pass(`${plural(held.spare.length, 'instance')} could still go`, figuresOf(held.spare), held) };
}

/** Why what was spare is not any more. */
function endingOf({ cluster, layout }: Assessment, { spare = [] }: Pending): Ending {
  const names = new Set(spare.flatMap((id) => layout.hosts.get(id)?.tasks.map(({ service }) => service) ?? []));
  if (cluster.services.some((service) => names.has(service.name) && isDeploying(service))) return 'deploying';
  return [...layout.hosts.values()].some(({ assigned }) => assigned.length > 0) ? 'tasksShort' : 'needPassed';
}

function startWave(before: Assessment, method: WaitLoopMethod, loop: WaitLoop, pending: Pending): WaitLoopProgress {
  const held = { ...pending, drained: pending.drained ?? 0 };
  const isOverdue = before.now - held.startedAt > LONGEST_WAVES_MS;
  const { disruptions = [], toPark = held.toPark } = isOverdue ? {} : method.proposeWave(before, held);
  const drains = select(whileHolding(before, { ...held, toPark }), disruptions, { now: true }).chosen;
  const { spare: going } = idsIn(drains);
  const spare = held.spare?.filter((id) => !going.includes(id));
  const drained = held.drained + going.length;

  const figures = { ...figuresOf(going), drained };
  const size = plural(drains.length, 'instance');
  if (before.settings.dryRun) return { drains, loop: loop.end('dryRun', `${size} would drain first`, figures) };
  // Instances stay parked only while this is pending, so then it has to outlast its last wave.
  if (drains.length > 0 && (toPark?.length || spare?.length)) {
    const seconds = WAVE_SECONDS[drains.some(({ candidate }) => isBusy(candidate)) ? 'busy' : 'overrun'];
    return { drains, loop: loop.wait(`A wave of ${size} is draining`, figures, { spare, toPark, drained }, seconds) };
  }
  if (drained === 0) return { drains, loop: loop.end('needPassed', NO_LONGER_SPARE, figures) };
  return { drains, loop: loop.end('removed', `${plural(drained, 'instance')} sent to drain`, figures) };
}

/** During the waves, the instances that are still to be parked count as their zones' headroom. */
export const whileHolding = (assessment: Assessment, down: Pending): Assessment => ({
  ...assessment,
  memory: { ...assessment.memory, pending: { down } },
});
