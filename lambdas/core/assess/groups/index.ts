import { isLongHold } from '../../drain/hold';
import { isBackingOff } from '../../model/backoff';
import type { Group, Instance, Member } from '../../model/cluster';
import { asksForTakeover, hasJoined, isLive } from '../../model/groups';
import type { Inputs } from '../../model/inputs';
import { isReleased } from '../../model/inputs';
import type { GroupMemory } from '../../model/memory';
import { groupIn } from '../../model/memory';
import { onDemandIdsOf, presentPercent } from '../../model/mix';
import type { Notice } from '../../model/plan';
import type { Switches } from '../../model/records';
import type { Host } from '../../placement/host';
import type { Workload, Workloads } from '../../placement/workload';
import { gather, groupBy, isPresent } from '../../util/lists';
import { SECOND } from '../../util/time';
import { daemonsOf } from '../layout';
import type { PurchaseGoal } from '../spot/goal';
import { assessSpot } from '../spot/goal';
import { assessArrivals, NO_ARRIVALS } from './arrivals';
import type { Blueprint } from './blueprint';
import { blueprintsOf, leastOf } from './blueprint';
import { timeBoots } from './boot-time';
import type { DirectLaunches } from './direct-launches';
import { assessDirectLaunches } from './direct-launches';
import { belongingOf, foreignMode } from './foreign';
import { afterLaunchFailure, launchLimitOf, noticeOfFailure, unexpired } from './launch-backoff';
import { learn } from './learned';
import type { GroupMode } from './mode';
import { modeOf } from './mode';
import { assessTakeover } from './takeover';
import { assessUnfilled } from './unfilled';

/** A tagged group, with all that a decision needs to know of it. */
export interface ManagedGroup extends GroupMode {
  readonly name: string;
  readonly group: Group;
  /** Brought up to date with what was read. */
  readonly memory: GroupMemory;
  readonly live: readonly Member[];
  readonly directLaunches: DirectLaunches;
  /** Launched, and still within its time to register. */
  readonly booting: readonly { readonly zone: string; readonly type?: string }[];
  /** We saw them launch, and they did not register in time. */
  readonly unregistered: readonly Member[];
  /** Desired capacity that is not launched yet, and is expected to be. */
  readonly unfilled: number;
  /** Its desired capacity, once failed launches are cancelled and the instances that it cannot end are counted. */
  readonly desired: number;
  /** What a launch may bring. Only a direct launch chooses, so any other group has at most one. */
  readonly blueprints: readonly Blueprint[];
  /** For each blueprint, a new instance in each zone, to ask questions of. */
  readonly samples: ReadonlyMap<Blueprint, readonly Host[]>;
  /** How many instances may be added now, and why no more. */
  readonly mayAdd: number;
  readonly limitReason: string;
  readonly goal: PurchaseGoal | undefined;
  readonly notices: readonly Notice[];
}

export const onItsWay = (managed: ManagedGroup): number => managed.booting.length + managed.unfilled;

/** How long Auto Scaling may still answer with what a group wanted before we raised it. */
const LAG_MS = 30 * SECOND;

/** The desired capacity that we have just set, if the group does not show it yet. */
export const unseenRaiseOf = ({ group, memory: { resize } }: ManagedGroup, now: number): number | undefined =>
  resize && now - resize.at < LAG_MS && group.desired <= resize.from ? resize.to : undefined;

export const samplesIn = ({ samples }: ManagedGroup): Host[] => [...samples.values()].flat();

/** What all groups are assessed against. `joined` is by EC2 id. */
type Surroundings = Inputs & { readonly joined: ReadonlyMap<string, Instance>; readonly daemons: readonly Workload[] };

export function assessGroups(inputs: Inputs, workloads: Workloads): ManagedGroup[] {
  const { cluster } = inputs;
  const groupOf = new Map(gather(cluster.groups, ({ name, members }) => members.map(({ id }) => [id, name] as const)));
  for (const { id, group } of cluster.unattached) groupOf.set(id, group);
  const joined = new Map(cluster.instances.filter(hasJoined).map((instance) => [instance.id, instance]));
  const instances = groupBy(joined.values(), ({ id }) => groupOf.get(id));
  const surroundings = { ...inputs, joined, daemons: daemonsOf(cluster, workloads) };
  return cluster.groups.map((group) => assessGroup(surroundings, group, instances.get(group.name) ?? []));
}

function assessGroup(inputs: Surroundings, group: Group, instances: readonly Instance[]): ManagedGroup {
  const { cluster, settings, notes, joined, daemons, now } = inputs;
  const { name } = group;
  const stored = groupIn(inputs.memory, name);
  const before = isReleased(notes, name) ? { ...stored, launchBackoff: undefined, methodBackoffs: undefined } : stored;
  const found = assessArrivals(inputs, group, before, joined);
  const belongs = belongingOf(cluster, group, { ...before, ...found.memory });
  const arrivals = belongs === false ? { ...NO_ARRIVALS, memory: found.memory } : found;
  const takeover = assessTakeover(inputs, group, before.takeover);
  // An instance refresh waits for a held instance, for up to two days, and replaces nothing meanwhile.
  const isStalled = notes.drains.some((drain) => drain.group === name && isLongHold({ ...inputs, drain }));
  const configured =
    belongs === false
      ? foreignMode(group)
      : modeOf({ ...group, refreshing: group.refreshing && !isStalled }, settings, takeover);
  const mode = whilePaused(configured, notes.switches.paused);
  const sized = configured.whyNotSized === undefined;
  const live = group.members.filter(isLive);

  const directLaunches = assessDirectLaunches(inputs, group, { ...mode, sized }, before.direct);
  const seen = { ...before, ...arrivals.memory, belongs, direct: directLaunches.memory };
  const spot = mode.whyNotSized ? { memory: before.spot } : assessSpot(inputs, group, instances, seen);
  const unfilled = assessUnfilled(inputs, group, { ...seen, spot: spot.memory }, spot.goal);

  const afterArrivals = afterLaunchFailure(unexpired(before.launchBackoff, instances, now), arrivals.failure, now);
  const refusal = isBackingOff(afterArrivals, now) ? undefined : unfilled.failure;
  const memory: GroupMemory = {
    ...seen,
    sized,
    takeover,
    onDemand: onDemandIdsOf(group, live, before.onDemand),
    learned: learn(inputs, group, instances, before.learned),
    ...timeBoots(before, arrivals.memory.unregistered, joined),
    spot: spot.memory,
    unfilledSince: unfilled.since,
    launchBackoff: afterLaunchFailure(afterArrivals, refusal, now),
    replacing: unfilled.cancelled ? undefined : before.replacing,
  };

  const desired = mode.whyNotSized ? group.desired : desiredOf(group, live, unfilled.cancelled);
  const booting = [...arrivals.booting, ...directLaunches.onTheirWay.filter(({ id }) => !joined.has(id))];
  const belowMaximum = Math.max(0, group.max - desired - directLaunches.onTheirWay.length);
  const limit = mode.whyNotSized
    ? { mayAdd: 0, limitReason: mode.whyNotSized }
    : launchLimitOf(group, memory.launchBackoff, { belowMaximum, arriving: booting.length + unfilled.count, now });
  const all = blueprintsOf({
    cluster,
    group,
    learned: memory.learned,
    interfaceLimits: memory.interfaceLimits,
    daemons,
    now,
  });
  const blueprints = mode.direct ? all : blueprintOfNextLaunch(group, all, spot.goal);
  return {
    ...{ ...mode, ...limit, name, group, memory, live, directLaunches, booting, desired, blueprints },
    unregistered: arrivals.unregistered,
    unfilled: unfilled.count,
    samples: new Map(blueprints.map((blueprint) => [blueprint, group.zones.map((zone) => blueprint.hostIn(zone))])),
    goal: spot.goal,
    notices: [arrivals.failure, refusal]
      .filter(isPresent)
      .map((one) => noticeOfFailure(name, one))
      .concat(spot.notice ?? [])
      .concat(
        before.sized && mode.whyStoodDown ? { action: 'standDown', subject: name, reason: mode.whyStoodDown } : [],
      ),
    warnings: [
      ...mode.warnings,
      ...arrivals.warnings,
      spot.warning,
      all.length === 0 ? `The size of group ${name}'s instances is not known.` : undefined,
      !mode.whyNotSized && isBackingOff(memory.launchBackoff, now) ? limit.limitReason : undefined,
    ].filter(isPresent),
  };
}

function desiredOf(group: Group, live: readonly Member[], cancelled = false): number {
  if (cancelled) return Math.max(group.min, live.length);
  // Managed scaling lowers desired capacity even when it fails to lift protection. The group is then left with more
  // instances than it wants, and raising it by one would launch nothing.
  const stuck = asksForTakeover(group) ? live.filter((member) => member.protectedFromScaleIn).length : 0;
  return Math.max(group.desired, Math.min(group.max, stuck));
}

function whilePaused(mode: GroupMode, paused: Switches['paused']): GroupMode {
  if (!paused) return mode;
  const whyNotSized = paused === 'all' ? 'Scaling is paused' : mode.whyNotSized;
  return { ...mode, whyNotSized, whyNotShrunk: 'Scale-in is paused' };
}

/** A prioritized On-Demand group launches its first type. Any other may launch its smallest. */
function blueprintOfNextLaunch(group: Group, all: readonly Blueprint[], goal: PurchaseGoal | undefined): Blueprint[] {
  const onDemand = goal ? goal.purchase === 'on-demand' : presentPercent(group) === 100;
  const launchesFirst = onDemand && group.mix?.prioritized && group.offers.length > 0;
  const blueprint = launchesFirst ? all[0] : leastOf(all);
  return blueprint ? [blueprint] : [];
}
