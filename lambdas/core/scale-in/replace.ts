// Replacing instances that are still needed: launch first, then drain under the same proof as any removal.
import type { Context } from '../context';
import { isLost, whyNothingGoes } from '../groups/health';
import { type ManagedGroup, onItsWay } from '../groups/managed-group';
import { hasTag } from '../groups/standing';
import { isPaused } from '../groups/trouble';
import type { Replacing } from '../memory';
import { TAGS } from '../names';
import type { Layout } from '../placement/layout';
import { isChosen } from '../records';
import type { Growth } from '../scale-out/growth';
import { wrongKind, wrongKindCount } from '../spot/mix';
import { HOUR, MINUTE } from '../time';
import { type Candidate, candidatesOf, Proof } from './proof';
import { budgetOf } from './surplus';

const PAUSE_AFTER_GIVING_UP_MS = 30 * MINUTE;
/** A replacement from the same pool is likely to get the same recommendation. Acting on it too would never end. */
const REBALANCE_QUIET_MS = 2 * HOUR;

interface Unwanted extends Candidate {
  readonly why: 'lost' | 'rebalance' | 'wrongKind';
  readonly reason: string;
}

export function planReplacements(context: Context, layout: Layout, growth: Growth): void {
  const { managed } = growth;
  const { memory, group } = managed;
  const allowed = !managed.whyNotSized && !managed.whyNotShrunk;
  const unwanted = allowed ? unwantedIn(context, layout, managed) : [];
  if (unwanted.length === 0) {
    memory.replacing = undefined;
    return;
  }
  const draining = context.notes.drains.some(({ group: name, cause }) => name === group.name && isChosen(cause));
  const settling = onItsWay(managed) + managed.outside.length + growth.planned.length > 0;
  // A group that has more members than it wants is swapping or rebalancing by itself.
  const busy =
    managed.live.length > managed.desired || group.members.some((m) => m.lifecycleState === 'Terminating:Wait');
  if (draining || settling || busy || whyNothingGoes(context) || context.plan.drains.length > 0) return;

  const proof = new Proof(context, layout);
  const movable = unwanted.filter((candidate) => !proof.whyPinned(candidate));
  const [first] = movable;
  if (!first) {
    memory.replacing = undefined;
    return;
  }
  if (!memory.replacing) {
    if (!mayBegin(context, managed, first)) return;
    const wave = movable.slice(0, waveSize(context, managed, movable));
    const launched = wave.filter((candidate) => launchInPlaceOf(layout, growth, candidate, movable)).length;
    memory.replacing = { since: context.now, count: launched || wave.length, retries: 0 };
    if (launched > 0) return;
  }
  if (!drainReplaced(context, proof, movable, memory.replacing)) retry(context, layout, growth, first, movable);
}

function unwantedIn(context: Context, layout: Layout, managed: ManagedGroup): Unwanted[] {
  const { group, goal, live, memory } = managed;
  const recommended = new Set(
    context.notes.requests.flatMap((one) => (one.kind === 'rebalance' ? one.instanceId : [])),
  );
  const wrong = new Set(goal?.replaces ? wrongKind(group, live, goal.purchase) : []);
  if (recommended.size + wrong.size === 0 && !context.memory.disconnectedSince) return [];
  const { rebalancedAt = 0 } = memory;
  const heeds = goal !== undefined && !hasTag(group.tags, TAGS.notTerminate);
  const unwanted = candidatesOf(layout, managed).flatMap((candidate): Unwanted[] => {
    const { host, member } = candidate;
    const isReplacement = host.registeredAt > rebalancedAt && context.now - rebalancedAt < REBALANCE_QUIET_MS;
    if (isLost(context, host.id)) return [{ ...candidate, why: 'lost', reason: 'Its agent stays disconnected' }];
    if (!layout.room.isOpen(host)) return [];
    if (heeds && recommended.has(host.id) && !isReplacement) {
      return [{ ...candidate, why: 'rebalance', reason: 'EC2 expects to reclaim it' }];
    }
    const reason = `It is ${member.purchase}, and the group is moving to ${goal?.purchase}`;
    return wrong.has(member) ? [{ ...candidate, why: 'wrongKind', reason }] : [];
  });
  const urgency = ({ why }: Unwanted) => ['lost', 'rebalance', 'wrongKind'].indexOf(why);
  return unwanted.sort((a, b) => urgency(a) - urgency(b) || a.tasks.length - b.tasks.length);
}

/** A change of purchase option is in no hurry, and lets scale-in go first: what is spare needs no replacement. */
function mayBegin(context: Context, { memory }: ManagedGroup, { why }: Unwanted): boolean {
  if ((memory.replacingPausedUntil ?? 0) > context.now || isPaused(memory, context.now)) return false;
  return why !== 'wrongKind' || (context.occasion.poll === true && !context.memory.pending?.down);
}

function waveSize(context: Context, { group, goal, live }: ManagedGroup, movable: readonly Unwanted[]): number {
  const urgent = movable.filter(({ why }) => why !== 'wrongKind').length;
  const wrong = goal ? wrongKindCount(group, wrongKind(group, live, goal.purchase), goal.purchase) : 0;
  return Math.min(budgetOf(context, live.length), urgent || wrong);
}

function launchInPlaceOf(layout: Layout, growth: Growth, unwanted: Unwanted, all: readonly Unwanted[]): boolean {
  const { host, tasks, managed, why } = unwanted;
  const needs = tasks.flatMap((task) => layout.workloads.ofTask(task) ?? []);
  const blueprint = growth.typesThatHold(needs, host.zone)[0] ?? managed.blueprints[0];
  const zones = new Set(all.filter((other) => other.why === why).map((other) => other.host.zone));
  const reason = `to replace an instance: ${unwanted.reason}`;
  return blueprint !== undefined && growth.add({ blueprint, needs, zones, reason }) !== undefined;
}

function drainReplaced(context: Context, proof: Proof, movable: readonly Unwanted[], replacing: Replacing): boolean {
  const before = replacing.count;
  const left = new Set(movable);
  while (replacing.count > 0) {
    const next = [...left].find((candidate) => !proof.wouldTilt(candidate));
    if (!next) break;
    left.delete(next);
    if (proof.remove(next)) continue;
    const { host, managed, tasks, reason, why } = next;
    const drain = { instanceId: host.id, group: managed.name, cause: 'replace', busy: tasks.length > 0 } as const;
    context.plan.drains.push({ ...drain, reason, unreachable: why === 'lost' });
    if (why === 'rebalance') managed.memory.rebalancedAt = replacing.since;
    if (--replacing.count === 0) managed.memory.replacing = undefined;
  }
  return replacing.count < before;
}

/** The new instance may have landed in another zone, or waiting tasks may have taken it. */
function retry(context: Context, layout: Layout, growth: Growth, first: Unwanted, movable: readonly Unwanted[]): void {
  const { memory, group } = growth.managed;
  const mayRetry = memory.replacing && memory.replacing.retries++ < group.zones.length;
  if (mayRetry && launchInPlaceOf(layout, growth, first, movable)) return;
  memory.replacing = undefined;
  memory.replacingPausedUntil = context.now + PAUSE_AFTER_GIVING_UP_MS;
  context.plan.warnings.add(`${first.host.id} cannot be replaced for now: its tasks or its zone need it.`);
}
