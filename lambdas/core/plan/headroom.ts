// Launching ahead of demand: for the zones that lack headroom, which is LargestContainerUp, and for expected tasks.

import type { Assessment } from '../assess';
import type { Slot } from '../assess/headroom';
import { describeSlot } from '../assess/headroom';
import { isProbing, mayProbe } from '../assess/launches';
import { zonesFor } from '../assess/launches/verdicts';
import { CAUSES, endsInTermination } from '../drain/causes';
import { WaitLoop } from '../executions/wait-loop';
import type { Choice } from '../launch/choices';
import { addChoice, cheapestOf, choicesFor, withoutSpareGpus } from '../launch/choices';
import { type Growth, isGrowing } from '../launch/growth';
import type { LoopStep } from '../model/plan';
import type { Drain } from '../model/records';
import { gather } from '../util/lists';
import { MINUTE } from '../util/time';
import { plural } from '../util/words';
import { withExpectedTasks } from './expected-tasks';
import { freeSlotsOf } from './free-slots';

/** A slot is not worth more than this many rounds of instances in the other zones. */
const MOST_DETOUR_ROUNDS = 2;
const DRAIN_GRACE_MS = 3 * MINUTE;

interface HeadroomPlan {
  readonly growths: readonly Growth[];
  /** Zones that lack headroom, and can still get it. */
  readonly zonesToRefill: readonly string[];
  readonly loop: LoopStep;
}

export function planHeadroom(assessment: Assessment, before: readonly Growth[]): HeadroomPlan {
  const { headroom } = assessment;
  const free = freeSlotsOf(assessment);
  for (const { host } of gather(before, ({ toCome }) => toCome)) free.count(host);
  const choiceFor = (growths: readonly Growth[], slot: Slot) =>
    cheapestOf(
      afterMisses(assessment, slot, withoutSpareGpus(choicesFor(growths, slot.workload))),
      free.zonesToLaunchIn(slot),
      MOST_DETOUR_ROUNDS * (slot.zones.size - 1),
    );
  const lacking = [...free.zonesLackingAny].sort();
  const slots = lacking.length > 0 ? headroom.slots : [];
  const toGrow = slots.flatMap((slot) => choiceFor(before, slot)?.growth.managed.name ?? []);
  const needed = toGrow.length > 0;
  const forExpected = withExpectedTasks(assessment, before);
  const isAwaited = forExpected.some(({ planned }, index) => planned.length > (before[index]?.planned.length ?? 0));
  const { isTime, loop } = timing(assessment, isGrowing(before), isAwaited || needed, {
    zones: lacking,
    groups: toGrow,
  });
  if (!isTime) return { growths: before, zonesToRefill: needed ? lacking : [], loop };
  if (!needed) return { growths: forExpected, zonesToRefill: [], loop };

  const growths = before.map((growth) => growth.copy());
  for (const slot of headroom.slots) {
    const zones = [...free.zonesLacking(slot)].sort().join(', ');
    const reason = `headroom for ${plural(headroom.count, 'task')} of ${describeSlot(slot.workload)} in ${zones}`;
    const add = () => addChoice(choiceFor(growths, slot), { purpose: 'headroom', reason }, slot.workload);
    for (let host = add(); host; host = add()) free.count(host);
  }
  return { growths: withExpectedTasks(assessment, growths), zonesToRefill: lacking, loop };
}

/** Leaves out the groups and zones in which launches have missed, but for one probe. */
function afterMisses({ launches, layout, now }: Assessment, slot: Slot, choices: readonly Choice[]): Choice[] {
  return choices.flatMap((choice) => {
    const { growth } = choice;
    let zones = [...choice.zones];
    for (const record of launches.filter((one) => one.group === growth.managed.name && isProbing(one))) {
      const probed = growth.planned.some(({ need, host }) => need.purpose === 'headroom' && need.zones?.has(host.zone));
      if (record.headroom && (probed || !mayProbe(record, now))) return [];
      // What waiting tasks cannot get, a zone or a type, the headroom will not get either. They do the probing.
      const stuck = layout.leftOver
        .map(({ workload }) => workload)
        .filter(({ name }) => name === record.waitingTasksOf);
      if (stuck.length === 0) continue;
      const theirs = zonesFor(growth.managed, stuck);
      if (stuck.includes(slot.workload) || theirs.length < growth.managed.group.zones.length) {
        zones = zones.filter((zone) => !theirs.includes(zone));
      }
    }
    return { ...choice, zones: new Set(zones) };
  });
}

/** The zones that lack headroom, and the groups that would launch it. */
type Target = Record<'zones' | 'groups', readonly string[]>;

/** Whether the cooldown, and with `upStrategy=gracefully` the wait-loop, let the launch go now. */
function timing(assessment: Assessment, joinsLaunch: boolean, needed: boolean, { zones, groups }: Target) {
  const { settings, memory, notes, cluster, layout, now, trigger } = assessment;
  const loop = new WaitLoop(assessment, 'up');
  const figures = { zonesWithoutHeadroom: zones };
  const later = (step = loop.unchanged()) => ({ isTime: false, loop: step });
  if (joinsLaunch)
    return { isTime: needed, loop: loop.end('superseded', 'Instances were launched for waiting tasks', figures) };
  if (loop.pending) {
    if (!loop.isCheckDue) return later();
    if (notes.switches.paused === 'all') return later(loop.end('paused', 'Scaling is paused', figures));
    if (!needed && cluster.failedReads[0]) return later(loop.skipCheck(cluster.failedReads[0]));
    if (!needed) return later(loop.end('needPassed', 'No room that a launch could give is lacking', figures));
    if (!loop.isLastCheck) return later(loop.pass('Room for more tasks is still lacking', figures));
    const ending = settings.dryRun ? 'dryRun' : 'launched';
    return { isTime: true, loop: loop.end(ending, 'Room for more tasks was lacking at every check', figures) };
  }
  if (!needed || trigger.preview) return { isTime: needed, loop: loop.unchanged() };
  // The group still counts a draining instance when it picks a zone, and would be out of balance once that has gone.
  // Replacements may follow each other for hours, so only those in the very group and zone are waited for.
  const isAboutToGo = ({ instanceId, group = '', cause, phase, startedAt }: Drain) => {
    const isInTheWay =
      CAUSES[cause].scaleIn || (groups.includes(group) && zones.includes(layout.hosts.get(instanceId)?.zone ?? ''));
    const isOurs = CAUSES[cause].chosen && endsInTermination(cause);
    return isInTheWay && isOurs && phase === 'draining' && now - startedAt < DRAIN_GRACE_MS;
  };
  const coolsDown = now - (memory.scaledOutAt ?? 0) < settings.upCooldownMinutes * MINUTE;
  if (coolsDown || notes.drains.some(isAboutToGo)) return later();
  if (settings.upStrategy === 'gracefully') return later(loop.start('Room for more tasks is lacking', figures));
  return { isTime: true, loop: loop.unchanged() };
}
