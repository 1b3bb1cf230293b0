// The second stage: what to do. Each step takes the launches planned so far, and returns them with its own.

import type { Assessment } from '../assess';
import type { Layout } from '../assess/layout';
import { noticeOfShortage } from '../assess/spot/shortage';
import { planDisruptions } from '../disruption';
import { removalOf } from '../disruption/method';
import { endsInTermination } from '../drain/causes';
import { Growth, isGrowing } from '../launch/growth';
import type { InstanceReason, Plan } from '../model/plan';
import type { Drain } from '../model/records';
import { fits } from '../placement/host';
import { sumOf } from '../util/lists';
import { HOUR, MINUTE } from '../util/time';
import { planDetachments } from './detach';
import { expectedIn } from './expected-tasks';
import { freeSlotsOf } from './free-slots';
import { planHeadroom } from './headroom';
import { planAttachment, planResize } from './resize';
import { planTakeBacks, unpark } from './take-back';
import { unreachableCountWarnings } from './unplaceable';
import { planForWaitingTasks } from './waiting-tasks';

/** Each termination takes a few calls, and the next launch waits for them. */
const MOST_TERMINATIONS = 6;
const RECOMMENDATION_LASTS_MS = 2 * HOUR;

export function planFor(asRead: Assessment): Plan {
  const { takeBacks, layout } = planTakeBacks(asRead);
  const assessment = { ...asRead, layout };
  const { cluster, groups, notes, now } = assessment;

  const forTasks = planForWaitingTasks(assessment, growthsUnderWay(assessment));
  const headroom = planHeadroom(assessment, forTasks.growths);
  const needsRoom = isGrowing(headroom.growths) || takeBacks.length > 0;
  const disruptions = planDisruptions(assessment, headroom.growths, {
    needsRoom,
    zonesToRefill: headroom.zonesToRefill,
  });
  const launches = disruptions.growths
    .filter(({ planned }) => planned.length > 0)
    .map((growth, index) => growth.toLaunch(now + 1 + index));

  const allTakeBacks = [...takeBacks, ...(disruptions.loop.pending ? [] : unpark(assessment, takeBacks))];
  const gone = notes.switches.paused === 'all' ? [] : cluster.goneInstances;
  const shortages = launches.flatMap(({ group, spotShortage: why }) => (why ? noticeOfShortage(group, why) : []));
  return {
    launches,
    resizes: groups.flatMap((managed) => planResize(managed, launches, disruptions.replacements, now) ?? []),
    attachments: groups.flatMap((managed) => planAttachment(managed) ?? []),
    detachments: planDetachments(assessment, forTasks.growths, forTasks.stillWaiting),
    takeBacks: allTakeBacks,
    drains: disruptions.drains.map(removalOf),
    terminations: readyToTerminate(assessment, allTakeBacks),
    deregistrations: gone.map((instanceId) => ({ instanceId, reason: 'Its EC2 instance is gone' })),
    waitLoops: { up: headroom.loop, down: disruptions.loop },
    spareSince: disruptions.spareSince,
    replacements: disruptions.replacements,
    served: notes.requests.filter((request) => isServed(assessment, request)),
    notices: [...assessment.notices, ...shortages, ...forTasks.notices],
    surplus: disruptions.surplus.map(removalOf),
    kept: disruptions.kept,
    unplaceable: forTasks.unplaceable,
    warnings: [
      ...new Set([
        ...assessment.warnings,
        ...disruptions.warnings,
        ...constraintWarnings(layout),
        ...unreachableCountWarnings(assessment, layout.leftOver),
      ]),
    ],
    atMaximum: forTasks.atMaximum,
    waitingTasks: waitingTasksIn(assessment),
    expected: expectedIn(assessment.forecast),
    groupsStoodDown: groups.filter(({ whyStoodDown }) => whyStoodDown).length,
    outdatedInstances: sumOf(assessment.rotations.values(), ({ outdated }) => outdated.size),
    rotationsHalted: sumOf(assessment.rotations.values(), ({ whyHalted }) => (whyHalted ? 1 : 0)),
    massDisconnection: assessment.agents.massDisconnection,
  };
}

const waitingTasksIn = ({ layout, overdue, unlistedOverdue }: Assessment): number =>
  unlistedOverdue +
  sumOf(layout.waiting, ({ workload, count }) => (overdue.has(workload.name) ? count : 0)) +
  sumOf(layout.leftOver, ({ workload, count }) => (overdue.has(workload.name) ? 0 : count));

/** Capacity that a group has not launched yet is expected in the zones that it was probably asked for. */
function growthsUnderWay(assessment: Assessment): Growth[] {
  const { groups, layout } = assessment;
  const unfilled = groups.filter((managed) => managed.unfilled > 0);
  const awaited = unfilled.flatMap(({ samples: [[, hosts] = [undefined, []]] }) =>
    layout.leftOver.flatMap(({ workload }) => {
      const suited = hosts.filter((host) => fits(host, workload));
      return suited.length < hosts.length ? suited.map(({ zone }) => zone) : [];
    }),
  );
  const likelyZones = new Set([...(unfilled.length > 0 ? freeSlotsOf(assessment).zonesLackingAny : []), ...awaited]);
  return groups.map((managed) => Growth.of(assessment, managed, likelyZones));
}

/** A drain's own execution terminates its instance too, but under a stream of events it never gets the lease. */
function readyToTerminate(assessment: Assessment, takeBacks: readonly InstanceReason[]): Drain[] {
  const { cluster, notes, now } = assessment;
  if (notes.switches.paused || assessment.whyRemovalsAreBlocked) return [];
  const takenBack = new Set(takeBacks.map(({ instanceId }) => instanceId));
  const isRunning = ({ instanceId }: Drain) =>
    cluster.unattached.some(({ id }) => id === instanceId) ||
    cluster.groups.some(({ members }) =>
      members.some((one) => one.id === instanceId && one.lifecycleState === 'InService'),
    );
  return notes.drains
    .filter(({ cause, phase, emptySince }) => endsInTermination(cause) && phase !== 'undoing' && emptySince)
    .filter(({ instanceId, terminatedAt = 0 }) => !takenBack.has(instanceId) && now - terminatedAt >= MINUTE)
    .filter(isRunning)
    .slice(0, MOST_TERMINATIONS);
}

/** A rebalance recommendation stands for as long as EC2 may act on it, and `replace` until its instance has gone. */
function isServed({ cluster, now }: Assessment, request: Plan['served'][number]): boolean {
  if (request.kind !== 'rebalance' && request.kind !== 'replace') return true;
  const hasLapsed = request.kind === 'rebalance' && now - request.at > RECOMMENDATION_LASTS_MS;
  return hasLapsed || !cluster.instances.some(({ id }) => id === request.instanceId);
}

const constraintWarnings = ({ workloads }: Layout): string[] =>
  workloads
    .unreadable()
    .map(([text, why]) => `The constraint "${text}" cannot be evaluated, so its tasks are never moved: ${why}`);
