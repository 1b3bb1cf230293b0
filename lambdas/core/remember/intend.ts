// The third stage: the next memory, which is stored before the plan is carried out. A crash after that point must
// find there all that it needs to finish the work, or to undo it.

import type { Assessment } from '../assess';
import type { ManagedGroup } from '../assess/groups';
import { withShortage } from '../assess/spot/shortage';
import { CAUSES } from '../drain/causes';
import { fleetCallsFor } from '../launch/fleet-calls';
import type { GroupMemory, Memory, ServiceMemory } from '../model/memory';
import type { Plan } from '../model/plan';
import type { Direction } from '../model/records';
import { isPresent } from '../util/lists';
import { intendBuyBack } from './buy-back';
import { intendLaunches } from './launches';
import { startsCooldown } from './settle';

export function intend(assessment: Assessment, plan: Plan): Memory {
  const { memory, trigger, cluster, now } = assessment;
  const { up, down } = plan.waitLoops;
  const [failedRead] = cluster.failedReads;
  const answerIn = (direction: Direction) => {
    const state = plan.waitLoops[direction].answer;
    return state ? { at: now, state } : memory.answers?.[direction];
  };
  return {
    ...memory,
    decidedAt: now,
    polledAt: trigger.poll ? now : memory.polledAt,
    stormsJudgedAt: assessment.stormsJudged ? now : memory.stormsJudgedAt,
    scaledInAt: plan.drains.some(({ cause }) => CAUSES[cause].scaleIn) ? now : memory.scaledInAt,
    pending: { up: up.pending, down: down.pending },
    answers: { up: answerIn('up'), down: answerIn('down') },
    launches: intendLaunches(assessment, plan),
    failedReads: failedRead ? { since: memory.failedReads?.since ?? now, reason: failedRead } : undefined,
    steadyDemand: assessment.steadyDemand,
    stableTasks: assessment.stableTasks,
    disconnectedSince: assessment.agents.disconnectedSince,
    impairedSince: assessment.agents.impairedSince,
    spareSince: plan.spareSince,
    platforms: assessment.platforms,
    groups: assessment.groups.map((managed) => intendForGroup(assessment, managed, plan)),
    services: intendForServices(assessment),
  };
}

function intendForGroup(assessment: Assessment, managed: ManagedGroup, plan: Plan): GroupMemory {
  const { name, group, desired } = managed;
  const memory = {
    ...managed.memory,
    interfaceLimits: assessment.interfaceLimits.get(name),
    buyBack: assessment.buyBacks.get(name),
    atMaximum: plan.atMaximum.includes(name) || undefined,
  };
  const { installation, cluster, settings, now } = assessment;
  const resize = plan.resizes.find((one) => one.group === group);
  const launch = plan.launches.find((one) => one.group === name);
  let { spot, direct } = memory;
  if (spot && launch?.spotShortage) spot = withShortage(spot, launch.spotShortage, now);
  if (spot && resize?.mix) spot = { ...spot, changedAt: now };
  // A dry run launches nothing, so there is nothing to wait for.
  if (settings.dryRun) return { ...memory, spot, replacing: undefined };

  if (launch?.requests) {
    const { at, reason, requests } = launch;
    const intent = { at, reason, startsCooldown: startsCooldown(launch) };
    const calls = fleetCallsFor({ installation, cluster, group, at }, requests).map((call) => ({ ...intent, call }));
    direct = { ...direct, calls: [...(direct?.calls ?? []), ...calls] };
  }
  const attached = new Set(plan.attachments.find((one) => one.group === name)?.instanceIds);
  direct &&= {
    ...direct,
    launched: direct.launched?.map((one) => (attached.has(one.id) ? { ...one, attachedAt: now } : one)),
  };
  const raise = resize?.launch && {
    at: resize.launch.at,
    from: Math.max(group.desired, desired),
    to: resize.desired,
    reason: resize.launch.reason,
    recorded: false,
    startsCooldown: startsCooldown(resize.launch),
  };
  return {
    ...memory,
    ...plan.replacements.get(name),
    buyBack: intendBuyBack(assessment, managed, launch),
    canary: assessment.rotations.get(name)?.canary,
    spot,
    direct,
    resize: raise ?? memory.resize,
  };
}

const intendForServices = ({ services }: Assessment): ServiceMemory[] =>
  [...services.values()]
    .map(({ notices: _, ...memory }) => memory)
    .filter(({ name: _, ...facts }) => Object.values(facts).some(isPresent));
