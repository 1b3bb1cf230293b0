// Advancing a replacement in one group: prove it, launch the successors, wait until they have registered, prove it
// again and drain. Or give up, and back off for that method alone.

import type { Assessment } from '../assess';
import type { ManagedGroup } from '../assess/groups';
import { samplesIn } from '../assess/groups';
import type { Growth } from '../launch/growth';
import type { Backoff, BackoffPolicy } from '../model/backoff';
import { backOff, isBackingOff } from '../model/backoff';
import type { Member } from '../model/cluster';
import { hasManagedProtection, rebalancesZones } from '../model/groups';
import type { GroupMemory, Replacing } from '../model/memory';
import { wrongKindCount } from '../model/mix';
import { ZoneCounts } from '../model/zone-counts';
import { fits } from '../placement/host';
import type { TaskCount } from '../placement/workload';
import { groupBy } from '../util/lists';
import { HOUR, MINUTE } from '../util/time';
import { isAtRest } from './at-rest';
import { budgetOf, mostDrainsAtOnce } from './budget';
import { isBusy } from './candidates';
import { whyKept } from './kept';
import type { Disruption, ReplacementMethod } from './method';
import { select } from './select';
import { needingNoSuccessor, successorNeedOf, withSuccessors } from './successors';

const GIVING_UP: BackoffPolicy = { firstMs: 30 * MINUTE, longestMs: 8 * HOUR };
/** How long a group gets to start swapping by itself, which it does launch first even at its maximum. */
const SWAP_PATIENCE_MS = 5 * MINUTE;
const OVER_BUDGET = 'other drains use up the disruption budget';

interface ReplacementProgress {
  /** Those that it has added to. */
  readonly growths?: readonly Growth[];
  readonly drains?: readonly Disruption[];
  readonly memory?: Partial<GroupMemory>;
  readonly warning?: string;
}

/** One method's instances in one group. */
interface Replacement {
  readonly assessment: Assessment;
  readonly method: ReplacementMethod;
  readonly growth: Growth;
  readonly allowed: readonly Disruption[];
  readonly limit: number;
}

/** Undefined when nothing changes. A group has one method's replacements under way at a time. */
export function advanceReplacement(
  assessment: Assessment,
  method: ReplacementMethod,
  growth: Growth,
  growths: readonly Growth[],
): ReplacementProgress | undefined {
  const { managed } = growth;
  const { replacing, methodBackoffs, launchBackoff } = managed.memory;
  if (replacing && replacing.method !== method.name) return undefined;
  const proposals =
    managed.whyNotSized || managed.whyNotShrunk ? [] : amongFound(method.propose(assessment, managed), replacing);
  const over = replacing && { memory: { replacing: undefined } };
  if (proposals.length === 0 || hasSwapped(managed)) return over;
  const involved = growths.filter((one) => one === growth || replacing?.found?.groups.includes(one.managed.name));
  if (!involved.every((one) => isAtRest(assessment, one))) return undefined;
  const allowed = proposals.filter((one) => !whyKept(assessment, method, managed, one));
  const [first] = proposals;
  if (first && allowed.length === 0) {
    if (method.search) return over;
    const why = whyKept(assessment, method, managed, first);
    return { ...over, warning: `${first.candidate.id} should be replaced, but stays. ${first.reason}. ${why}.` };
  }

  const replacement = {
    assessment,
    method,
    growth,
    allowed,
    limit: method.limit?.(managed, assessment) ?? allowed.length,
  };
  if (replacing) return finish(replacement, replacing);
  const backsOff = [methodBackoffs?.[method.name], launchBackoff].some((one) => isBackingOff(one, assessment.now));
  if (backsOff || method.mustWait?.(assessment, managed)) return undefined;
  if (method.search) return beginExchange(replacement, growths);
  const begun = begin(replacement);
  return begun.warning ? begun : { ...begun, memory: { ...begun.memory, ...method.remember?.(assessment, managed) } };
}

function amongFound(proposals: readonly Disruption[], replacing: Replacing | undefined): readonly Disruption[] {
  if (!replacing?.found) return proposals;
  const { instanceIds, reason } = replacing.found;
  const byId = new Map(proposals.map((one) => [one.candidate.id, { ...one, reason }]));
  return instanceIds.flatMap((id) => byId.get(id) ?? []);
}

function hasSwapped({ memory, goal, group, live }: ManagedGroup): boolean {
  const byMix = memory.replacing?.byMix;
  return !!byMix && (byMix.purchase !== goal?.purchase || wrongKindCount(group, live, byMix.purchase) <= byMix.leaves);
}

/** Empty instances are outside the budget, but their successors are paid for, so one at a time will do. */
const budgetFor = ({ assessment, growth, allowed }: Replacement): number =>
  budgetOf(assessment, growth.managed, allowed[0]?.repair) ||
  Number(!allowed.some(({ candidate }) => isBusy(candidate)));

function beginExchange(replacement: Replacement, all: readonly Growth[]): ReplacementProgress | undefined {
  const { assessment, method, allowed } = replacement;
  const budget = Math.min(budgetFor(replacement), mostDrainsAtOnce(assessment));
  const exchange = budget > 0 ? method.search?.(assessment, all, allowed, budget) : undefined;
  if (!exchange) return undefined;
  const { going, growths, reason, memory } = exchange;
  const instanceIds = going.map(({ candidate }) => candidate.id);
  const found = { instanceIds, groups: growths.map(({ managed }) => managed.name), reason };
  const replacing = { method: method.name, since: assessment.now, count: going.length, retries: 0, found };
  return { growths: growths.map((growth) => growth.because(reason)), memory: { ...memory, replacing } };
}

function begin(replacement: Replacement): ReplacementProgress {
  const { assessment, method, allowed, limit } = replacement;
  const { managed } = replacement.growth;
  const budget = budgetFor(replacement);
  if (budget === 0) return cannotReplace(replacement, OVER_BUDGET);
  const most = Math.min(limit, allowed.length, budget, mostDrainsAtOnce(assessment));
  const later = method.goingLater?.(assessment);
  const spare = later ? needingNoSuccessor(assessment, allowed, later, most) : [];
  if (spare.length >= most) return { drains: select(assessment, spare, { now: true }).chosen };

  const zones = method.inEveryZone ? new Set(allowed.map(({ candidate }) => candidate.zone)).size : 0;
  const wanted = Math.min(limit, Math.max(most, zones)) - spare.length;
  const others = allowed.filter((one) => !spare.includes(one));
  const { growth, count, refusal } = withSuccessors(assessment, replacement.growth, others, wanted);
  const replacing = { method: method.name, since: assessment.now, count: spare.length + count, retries: 0 };
  if (count > 0) return { growths: [growth], memory: { replacing } };

  const drains = method.withoutSuccessor === 'drain' ? select(assessment, allowed, { now: true, most }).chosen : [];
  if (drains.length > 0) return { drains };
  const { goal, group, live, desired } = managed;
  const maySwap = method.withoutSuccessor === 'swapByMix' && desired >= group.max;
  if (!maySwap || !goal) return cannotReplace(replacement, refusal);
  // The group chooses what it swaps, and would not spare an instance that has to stay, or whose agent is away.
  const mayGo = ({ id, purchase }: Member) =>
    purchase === goal.purchase || allowed.some(({ candidate }) => candidate.id === id);
  const hasPlace = ({ workload }: TaskCount) => samplesIn(managed).some((host) => fits(host, workload));
  // A group does not swap protected instances, and ECS protects every one that has a task.
  if (
    hasManagedProtection(group) ||
    !live.every(mayGo) ||
    !allowed.every((one) => successorNeedOf(assessment, one).tasks.every(hasPlace))
  ) {
    return { warning: `Group ${group.name} needs a higher maximum to change its purchase option.` };
  }
  const byMix = { purchase: goal.purchase, leaves: limit - most };
  return { memory: { replacing: { ...replacing, count: most, byMix } } };
}

function finish(replacement: Replacement, replacing: Replacing): ReplacementProgress | undefined {
  const { assessment, method, allowed, limit } = replacement;
  const { memory, group } = replacement.growth.managed;
  const { byMix, since, retries } = replacing;
  if (byMix && assessment.now - since < SWAP_PATIENCE_MS) return undefined;
  const backoffs = (backoff?: Backoff) => ({ ...memory.methodBackoffs, [method.name]: backoff });
  const most = Math.min(replacing.count, limit - (byMix?.leaves ?? 0));
  const drains = select(assessment, allowed, { now: true, most }).chosen;
  if (drains.length > 0) {
    const count = replacing.count - drains.length;
    const rest = count > 0 ? { ...replacing, count, retries: 0 } : undefined;
    const growths = method.inEveryZone ? withMissedZones(replacement, drains, most - drains.length) : [];
    return { drains, growths, memory: { replacing: rest, methodBackoffs: backoffs() } };
  }

  // Someone began a drain after the successor was launched. Another successor would not help with that.
  const isOverBudget = budgetFor(replacement) === 0;
  if (isOverBudget && assessment.now - since < assessment.settings.drainTimeoutMinutes * MINUTE) return undefined;
  // The successor may have landed in another zone, or waiting tasks may have taken it.
  const retry =
    !isOverBudget && !replacing.found && retries < group.zones.length
      ? withSuccessors(assessment, replacement.growth, allowed, 1)
      : undefined;
  if (retry?.count) return { growths: [retry.growth], memory: { replacing: { ...replacing, retries: retries + 1 } } };
  const reason = isOverBudget ? OVER_BUDGET : (retry?.refusal ?? 'its tasks or its zone need it');
  const backoff = backOff(memory.methodBackoffs?.[method.name], GIVING_UP, assessment.now, reason);
  return { ...cannotReplace(replacement, reason), memory: { replacing: undefined, methodBackoffs: backoffs(backoff) } };
}

/**
 * Successors for the zones that got none. They are launched now, while those zones are the group's emptiest: once the
 * drains have ended, zones are tied again and the group may launch into any.
 */
function withMissedZones({ assessment, growth, allowed }: Replacement, drains: readonly Disruption[], most: number) {
  const { group, live } = growth.managed;
  if (most === 0 || !rebalancesZones(group)) return [];
  const counts = new ZoneCounts(group.zones, live);
  const fullest = Math.max(...group.zones.map((zone) => counts.of(zone)));
  const going = select(assessment, allowed, { most: drains.length + most }).chosen;
  const left = allowed.filter((one) => !going.includes(one) && counts.of(one.candidate.zone) < fullest);
  const onePerZone = [...groupBy(left, ({ candidate }) => candidate.zone).values()].flatMap((all) => all.slice(0, 1));
  return [withSuccessors(assessment, growth, onePerZone, drains.length + most - going.length).growth];
}

const cannotReplace = ({ allowed: [first] }: Replacement, why: string | undefined): ReplacementProgress => ({
  warning: `${first?.candidate.id} cannot be replaced for now: ${why}.`,
});
