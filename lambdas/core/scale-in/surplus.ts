// Which instances are spare: as many as can be proved so, emptiest first.
import type { Context } from '../context';
import { type ManagedGroup, onItsWay } from '../groups/managed-group';
import type { Headroom } from '../headroom';
import { groupBy, minBy, plural } from '../lists';
import type { Layout } from '../placement/layout';
import type { Removal } from '../plan';
import { type Candidate, candidatesOf, Proof } from './proof';

export interface Scene {
  readonly context: Context;
  readonly layout: Layout;
  readonly groups: readonly ManagedGroup[];
  readonly headroom: Headroom;
}

export interface Search {
  /** Consider only these. */
  readonly among?: ReadonlySet<string>;
  readonly withoutHeadroom?: boolean;
  /** A further reason to keep an instance, given what is already to go. */
  readonly veto?: (candidate: Candidate, removed: readonly Candidate[]) => string | undefined;
  readonly afterEach?: (proof: Proof) => void;
}

export interface Surplus {
  readonly removed: readonly Candidate[];
  /** Reasons, by EC2 id. */
  readonly kept: ReadonlyMap<string, string>;
  readonly withoutHeadroom?: boolean;
}

/** Leaves the room as it found it. */
export function findSurplus(scene: Scene, search: Search = {}): Surplus {
  return scene.layout.room.attempt(
    () => removeEmptiestFirst(scene, search),
    () => false,
  );
}

function removeEmptiestFirst({ context, layout, groups, headroom }: Scene, search: Search): Surplus {
  const proof = new Proof(context, layout, search.withoutHeadroom ? undefined : headroom);
  const kept = new Map<string, string>();
  const removed: Candidate[] = [];
  const movable = groups
    .flatMap((managed) => candidatesOf(layout, managed))
    .filter((candidate) => {
      const { host, managed } = candidate;
      if (search.among && !search.among.has(host.id)) return false;
      const closed = layout.room.isOpen(host) ? undefined : 'Its agent is disconnected, or it is not ACTIVE';
      const reason = whyGroupStays(managed) ?? closed ?? proof.whyPinned(candidate);
      if (reason) kept.set(host.id, reason);
      return !reason;
    });

  // A queue for each zone of each group, since the balance of zones decides whose turn it is.
  const loads = new Map(movable.map((candidate) => [candidate, loadOf(candidate)]));
  const lightness = (candidate?: Candidate) => (candidate && loads.get(candidate)) ?? 0;
  const fullestFirst = movable.toSorted((a, b) => lightness(b) - lightness(a));
  const queues = [...groupBy(fullestFirst, ({ managed, host }) => `${host.zone} ${managed.name}`).values()];
  const whyNotItsTurn = (candidate: Candidate) => {
    const { name, group } = candidate.managed;
    if (proof.isAtMinimum(candidate.managed)) return `Group ${name} would be below its minimum of ${group.min}`;
    return proof.wouldTilt(candidate) ? `The zones of group ${name} would be out of balance` : undefined;
  };
  for (;;) {
    const ready = queues.filter((queue) => queue.slice(-1).some((next) => !whyNotItsTurn(next)));
    const candidate = minBy(ready, (queue) => lightness(queue.at(-1)))?.pop();
    if (!candidate) break;
    const reason = search.veto?.(candidate, removed) ?? proof.remove(candidate);
    if (reason) kept.set(candidate.host.id, reason);
    else {
      removed.push(candidate);
      search.afterEach?.(proof);
    }
  }
  for (const candidate of queues.flat()) kept.set(candidate.host.id, whyNotItsTurn(candidate) ?? '');
  return { removed, kept, withoutHeadroom: search.withoutHeadroom };
}

function whyGroupStays(managed: ManagedGroup): string | undefined {
  if (managed.whyNotShrunk) return managed.whyNotShrunk;
  if (onItsWay(managed) + managed.outside.length > 0) return `Group ${managed.name} has instances on their way`;
  return managed.memory.replacing ? `Group ${managed.name} is having instances replaced` : undefined;
}

/** The share of it that tasks use. Of two that are as full, the one with fewer tasks to move comes first. */
function loadOf({ host, tasks }: Candidate): number {
  const used = (resource: 'cpu' | 'memoryMiB') =>
    tasks.reduce((sum, task) => sum + task[resource], 0) / host.capacity[resource];
  return Math.max(used('cpu'), used('memoryMiB')) + (tasks.length + host.guests.length) / 1000;
}

export function removalOf({ host, managed, tasks }: Candidate): Removal {
  const reason = tasks.length > 0 ? `There is room elsewhere for its ${plural(tasks.length, 'task')}` : 'It is empty';
  const cause = managed.assisted ? 'assist' : 'scaleIn';
  return { instanceId: host.id, group: managed.name, cause, busy: tasks.length > 0, reason };
}

/** How many busy instances of a group may drain at once. */
export const budgetOf = ({ settings }: Context, size: number): number =>
  Math.max(1, Math.ceil((size * settings.disruptionBudgetPercent) / 100));
