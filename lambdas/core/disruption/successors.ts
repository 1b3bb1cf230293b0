// Launching successors, and only where the proof holds with them as room: nothing is bought that would not help.
import type { Assessment } from '../assess';
import type { Growth } from '../launch/growth';
import type { Need } from '../launch/need';
import { packTasks } from '../launch/pack-tasks';
import type { Member } from '../model/cluster';
import type { Host } from '../placement/host';
import type { TaskCount } from '../placement/workload';
import { gather, groupBy, isPresent, minBy } from '../util/lists';
import type { Disruption } from './method';
import { type Proof, withProof } from './proof';
import { MOST_REFUSALS_IN_A_ROW, select } from './select';

/** Returns the growth with successors for at most so many of the instances, and for how many. */
export function withSuccessors(
  assessment: Assessment,
  before: Growth,
  disruptions: readonly Disruption[],
  most: number,
) {
  return withProof(assessment, (proof) => {
    let [growth, count] = [before, 0];
    const refusals: string[] = [];
    for (const disruption of disruptions) {
      if (count >= most || refusals.length >= MOST_REFUSALS_IN_A_ROW) break;
      const grown = growth.copy();
      const refusal = addProved(proof, grown, disruption, successorNeedOf(assessment, disruption));
      if (refusal) refusals.push(refusal);
      else [growth, count] = [grown, count + 1];
    }
    return { growth, count, refusal: refusals[0] };
  });
}

/** At most so many of the instances that could go as spare ones do, without the room on those that go later. */
export function needingNoSuccessor(
  assessment: Assessment,
  disruptions: readonly Disruption[],
  goingLater: readonly string[],
  most: number,
): Disruption[] {
  const { hosts, room } = assessment.layout;
  const asSpare = disruptions.map((one): Disruption => ({ ...one, cause: 'scaleIn' }));
  const onTheRest = room.tryOut(() => {
    for (const host of goingLater.map((id) => hosts.get(id)).filter(isPresent)) room.close(host);
    return select(assessment, asSpare, { most }).chosen;
  });
  // ECS knows nothing of what goes later, so the removal has to hold in the real room too.
  const spare = new Set(select(assessment, onTheRest).chosen.map(({ candidate }) => candidate));
  return disruptions.filter(({ candidate }) => spare.has(candidate));
}

/** Those of the instances that could go if all that these growths plan had registered. */
export function goingOnceRegistered(
  assessment: Assessment,
  growths: readonly Growth[],
  disruptions: readonly Disruption[],
): Disruption[] {
  const { layout } = assessment;
  const successors: Host[] = [];
  const groups = assessment.groups.map((managed) => {
    const planned = growths.find((growth) => growth.managed === managed)?.planned ?? [];
    const members = planned.map(({ blueprint, host: { zone }, purchase }): Member => {
      const id = `successor ${successors.length}`;
      successors.push({ ...blueprint.hostIn(zone), id });
      return { id, zone, purchase, lifecycleState: 'InService', protectedFromScaleIn: false };
    });
    return { ...managed, live: [...managed.live, ...members], desired: managed.desired + members.length };
  });
  const hosts = new Map([...layout.hosts, ...successors.map((host) => [host.id, host] as const)]);
  const inGrownGroups = disruptions.map((one) => {
    const managed = groups.find(({ name }) => name === one.candidate.group);
    return { ...one, candidate: { ...one.candidate, managed } };
  });
  const { kept } = layout.room.tryOut(() => {
    for (const host of successors) layout.room.add(host);
    return select({ ...assessment, groups, layout: { ...layout, hosts } }, inGrownGroups);
  });
  return disruptions.filter(({ candidate }) => !kept.has(candidate.id));
}

export function tasksOn({ layout }: Assessment, disruptions: readonly Disruption[]): TaskCount[] {
  const tasks = gather(disruptions, ({ candidate }) => candidate.tasks);
  const workloads = groupBy(tasks, (task) => layout.workloads.ofTask(task));
  return [...workloads].flatMap(([workload, same]) => (workload ? { workload, count: same.length } : []));
}

export function successorNeedOf(assessment: Assessment, disruption: Disruption): Need {
  const { candidate, reason, noFallback } = disruption;
  const [tasks, zones] = [tasksOn(assessment, [disruption]), new Set([candidate.zone])];
  return { purpose: 'successor', tasks, zones, noFallback, reason: `to replace an instance: ${reason}` };
}

/** As many instances as its tasks need, at least one, and more if that is what it takes to reach its zone. */
function addProved(proof: Proof, growth: Growth, disruption: Disruption, need: Need): string | undefined {
  const { blueprints, group, limitReason } = growth.managed;
  const before = growth.planned.length;
  const cheapest = minBy(blueprints, (blueprint) => growth.costOf(blueprint));
  const addOne = () => cheapest && growth.add(need, cheapest, []);
  packTasks([growth], need);
  if (growth.planned.length === before && !addOne()) {
    return growth.mayAdd > 0 ? 'no instance can be launched in its place' : limitReason;
  }
  for (;;) {
    const successors = growth.planned.slice(before).map(({ blueprint, host }) => blueprint.hostIn(host.zone));
    const onDemand = growth.planned.slice(before).filter(({ purchase }) => purchase === 'on-demand').length;
    const refusal = proof.remove(disruption, successors, onDemand);
    const isInItsZone = successors.some(({ zone }) => zone === disruption.candidate.zone);
    if (!refusal || isInItsZone || successors.length >= group.zones.length || !addOne()) return refusal;
  }
}
