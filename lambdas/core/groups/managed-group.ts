import type { Context } from '../context';
import { type Outside, trackDirectLaunches } from '../direct/tracking';
import { groupBy } from '../lists';
import type { GroupMemory } from '../memory';
import type { Group, Instance, Member } from '../model';
import { daemonsOf } from '../placement/layout';
import type { Workload, Workloads } from '../placement/workload';
import { presentPercent } from '../spot/mix';
import { type PurchaseGoal, purchaseGoalOf } from '../spot/policy';
import { isSpotShortage } from '../spot/shortage';
import { timeOfDay } from '../time';
import { arrivalsOf } from './arrivals';
import { type Blueprint, blueprintsOf, learn, leastOf } from './blueprint';
import { isLive, type Standing, standingOf } from './standing';
import { isPaused, noteTrouble, whyUnfilled } from './trouble';

/** A tagged group, with all that a decision needs to know of it. */
export interface ManagedGroup extends Standing {
  readonly name: string;
  readonly group: Group;
  readonly memory: GroupMemory;
  readonly live: readonly Member[];
  /** Launched directly, and not in the group yet. */
  readonly outside: readonly Outside[];
  /** Launched, and still within its time to register. */
  readonly booting: readonly { readonly zone: string; readonly type?: string }[];
  readonly broken: readonly Member[];
  /** Desired capacity that is not launched yet, and is expected to be. */
  readonly unfilled: number;
  /** Its desired capacity, once failed launches are cancelled. */
  readonly desired: number;
  /** What a launch may bring. Only a direct launch chooses, so any other group has at most one. */
  readonly blueprints: readonly Blueprint[];
  /** How many instances may be added now. */
  readonly mayAdd: number;
  /** Why no more than that. */
  readonly limitReason: string;
  readonly goal: PurchaseGoal | undefined;
}

export const onItsWay = (managed: ManagedGroup): number => managed.booting.length + managed.unfilled;

export function assessGroups(context: Context, workloads: Workloads): ManagedGroup[] {
  const { cluster, settings, plan } = context;
  if (cluster.groups.length === 0) {
    plan.warnings.add(`No Auto Scaling group has the tag ${settings.clusterTagKey}=${cluster.name}.`);
  }
  const groupOf = new Map(cluster.groups.flatMap(({ name, members }) => members.map(({ id }) => [id, name] as const)));
  for (const { id, group } of cluster.unattached) groupOf.set(id, group);
  const instances = groupBy(cluster.instances, ({ id }) => groupOf.get(id));
  const registered = new Set(cluster.instances.map(({ id }) => id));
  const daemons = daemonsOf(cluster, workloads);
  return cluster.groups.map((group) => assess(context, group, instances.get(group.name) ?? [], registered, daemons));
}

function assess(
  context: Context,
  group: Group,
  instances: readonly Instance[],
  registered: ReadonlySet<string>,
  daemons: readonly Workload[],
): ManagedGroup {
  const { cluster, now } = context;
  const memory = context.groupMemory(group.name);
  const standing = standingNow(context, group);
  learn(cluster, group, instances, memory);
  if (instances.some(({ registeredAt }) => registeredAt > (memory.trouble?.at ?? now))) memory.trouble = undefined;

  const live = group.members.filter(isLive);
  const outside = trackDirectLaunches(context, group, standing);
  const { booting, broken } = arrivalsOf(context, group, live, registered);
  const goal = standing.whyNotSized ? undefined : purchaseGoalOf(context, group, live, instances);
  const { unfilled, desired } = settleUnfilled(context, group, standing, live, goal);
  const all = blueprintsOf({ cluster, group, learned: memory.learned, daemons, now });
  if (all.length === 0) context.plan.warnings.add(`The size of group ${group.name}'s instances is not known.`);

  const arriving = [...booting, ...outside.filter(({ id }) => !registered.has(id))];
  const limit = limitOf(context, group, standing, desired + outside.length, arriving.length + unfilled);
  const blueprints = standing.direct ? all : unchosenBlueprint(group, all, goal);
  const facts = { live, outside, booting: arriving, broken, unfilled, desired, blueprints, goal };
  return { ...standing, ...limit, ...facts, name: group.name, group, memory };
}

function standingNow(context: Context, group: Group): Standing {
  const standing = standingOf(group, context.settings);
  for (const warning of standing.warnings) context.plan.warnings.add(warning);
  context.groupMemory(group.name).sized = standing.whyNotSized === undefined;
  const { paused } = context.notes.switches;
  if (!paused) return standing;
  const whyNotSized = paused === 'all' ? 'Scaling is paused' : standing.whyNotSized;
  return { ...standing, whyNotSized, whyNotShrunk: 'Scale-in is paused' };
}

/** A prioritized On-Demand group launches its first type. Any other may launch its smallest. */
function unchosenBlueprint(group: Group, all: readonly Blueprint[], goal: PurchaseGoal | undefined): Blueprint[] {
  const onDemand = goal ? goal.purchase === 'on-demand' : presentPercent(group) === 100;
  const launchesFirst = onDemand && group.mix?.prioritized && group.offers.length > 0;
  const blueprint = launchesFirst ? all[0] : leastOf(all);
  return blueprint ? [blueprint] : [];
}

function settleUnfilled(
  context: Context,
  group: Group,
  standing: Standing,
  live: readonly Member[],
  goal: PurchaseGoal | undefined,
): { unfilled: number; desired: number } {
  const { now, plan } = context;
  const memory = context.groupMemory(group.name);
  const lacking = group.countsInstances ? Math.max(0, group.desired - live.length) : 0;
  memory.unfilledSince = lacking > 0 ? (memory.unfilledSince ?? now) : undefined;
  if (lacking === 0 || group.suspendedProcesses.includes('Launch')) return { unfilled: 0, desired: group.desired };

  // Where we manage the purchase option, a lack of Spot is met by changing it.
  const failures = group.launchActivities.filter(
    (activity) => activity.failure && !(goal && isSpotShortage(activity, group, memory.spot?.changedAt)),
  );
  const failure = whyUnfilled(context, group, failures);
  const abandoned = goal?.shortageBegan && memory.replacing ? 'Spot failed again, so replacing stops' : undefined;
  const reason = failure ?? abandoned;
  if (reason === undefined) return { unfilled: lacking, desired: group.desired };

  memory.replacing = undefined;
  if (failure && !isPaused(memory, now)) noteTrouble(context, memory, { reason, count: lacking });
  const desired = standing.whyNotSized ? group.desired : Math.max(group.min, live.length);
  if (desired < group.desired) plan.cancellations.push({ group: group.name, desired, reason });
  return { unfilled: 0, desired };
}

function limitOf(context: Context, group: Group, standing: Standing, size: number, arriving: number) {
  const { trouble } = context.groupMemory(group.name);
  const toMaximum = Math.max(0, group.max - size);
  if (standing.whyNotSized) return { mayAdd: 0, limitReason: standing.whyNotSized };
  if (trouble && trouble.pausedUntil > context.now) {
    const limitReason = `Group ${group.name} is not tried until ${timeOfDay(trouble.pausedUntil)}: ${trouble.reason}`;
    context.plan.warnings.add(limitReason);
    return { mayAdd: 0, limitReason };
  }
  if (trouble?.broken && trouble.rounds > 1 && toMaximum > 0) {
    const limitReason = `Group ${group.name} gets one instance at a time until one registers`;
    return { mayAdd: arriving > 0 ? 0 : 1, limitReason };
  }
  return { mayAdd: toMaximum, limitReason: `Group ${group.name} is at its maximum of ${group.max}` };
}
