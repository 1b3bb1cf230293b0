// The steps that every proposal goes through: the allowance, the budget and the proof.
import type { Assessment } from '../assess';
import type { ManagedGroup } from '../assess/groups';
import { CAUSES, staysInService } from '../drain/causes';
import { isBackingOff } from '../model/backoff';
import { gather, getOrAdd, groupBy, minBy } from '../util/lists';
import { whyNotAllowed } from './allowance';
import { budgetOf, mostDrainsAtOnce } from './budget';
import { isBusy } from './candidates';
import { mightLoseTask } from './irreplaceable';
import type { Disruption } from './method';
import { type Proof, withProof } from './proof';
import { safeTogether } from './together';

/** A failed proof costs as much as one that holds, and once the room is used up, thousands would fail. */
const MOST_TRIED_IN_FULL = 1000;
export const MOST_REFUSALS_IN_A_ROW = 30;
const OTHERS_FIRST = 'Others go first';

export interface SelectOptions {
  /** They are to drain now, so the budget limits them. Otherwise the question is what could go in the end. */
  readonly now?: boolean;
  readonly most?: number;
  /** See `ImmediateMethod`. */
  readonly goesFirst?: boolean;
}

export interface Selection {
  readonly chosen: readonly Disruption[];
  /** Why the others stay, by EC2 id. */
  readonly kept: ReadonlyMap<string, string>;
}

/** Takes as many of the proposals as can go together, preferring the earlier ones. It changes nothing. */
export function select(
  assessment: Assessment,
  proposals: readonly Disruption[],
  options: SelectOptions = {},
): Selection {
  if (proposals.length === 0) return { chosen: [], kept: new Map() };
  const { chosen, kept } = withProof(assessment, (proof) => {
    const selector = new Selector(assessment, proof, options);
    const allowed = proposals.filter((one) => !selector.keeps(one, whyNotAllowed(assessment, one)));
    for (const parking of allowed.filter(({ cause }) => staysInService(cause))) selector.park(parking);
    selector.remove(
      allowed.filter(({ cause, candidate }) => !staysInService(cause) && !selector.kept.has(candidate.id)),
    );
    return selector;
  });
  const first = options.now ? safeTogether(assessment, chosen) : chosen;
  for (const { candidate } of chosen.slice(first.length)) kept.set(candidate.id, OTHERS_FIRST);
  return { chosen: first, kept };
}

class Selector implements Selection {
  readonly chosen: Disruption[] = [];
  readonly kept = new Map<string, string>();
  private readonly budgets = new Map<ManagedGroup, number>();
  /** The services whose tasks the chosen drains move now, each with whether a task might be lost. */
  private readonly moved = new Map<string | undefined, boolean>();

  constructor(
    private readonly assessment: Assessment,
    private readonly proof: Proof,
    private readonly options: SelectOptions,
  ) {}

  keeps({ candidate }: Disruption, reason: string | undefined): boolean {
    if (reason) this.kept.set(candidate.id, reason);
    return reason !== undefined;
  }

  park(parking: Disruption): void {
    if (!this.proof.needsParking(parking.candidate)) return;
    if (this.take(parking, () => this.proof.park(parking))) {
      this.keeps(parking, "It is emptied during the waves, and then holds its zone's headroom");
    }
  }

  /** There is a queue for each zone of each group, since the balance of zones decides whose turn it is. */
  remove(proposals: readonly Disruption[]): void {
    const ranked = proposals.map((disruption, rank) => ({ disruption, rank })).reverse();
    const byZone = groupBy(ranked, ({ disruption: { candidate } }) => `${candidate.zone} ${candidate.group}`);
    const queues = [...byZone.values()].map((waiting) => ({ waiting, refusals: 0 }));
    for (;;) {
      const ready = queues.filter(({ waiting }) =>
        waiting.slice(-1).some((next) => !this.whyGroupNeeds(next.disruption)),
      );
      const queue = minBy(ready, ({ waiting }) => waiting.at(-1)?.rank ?? 0);
      const next = queue?.waiting.pop()?.disruption;
      if (!queue || !next) break;
      queue.refusals = this.take(next, () => this.proof.remove(next)) ? 0 : queue.refusals + 1;
      if (proposals.length <= MOST_TRIED_IN_FULL || queue.refusals < MOST_REFUSALS_IN_A_ROW) continue;
      const reason = `${queue.refusals} emptier instances of its group and zone have to stay`;
      for (const { disruption } of queue.waiting.splice(0)) this.keeps(disruption, reason);
    }
    for (const { disruption } of gather(queues, ({ waiting }) => waiting.reverse())) {
      // The group would launch another in its place, although we have backed off from launching there.
      const backsOff = isBackingOff(disruption.candidate.managed?.memory.launchBackoff, this.assessment.now);
      if (this.options.goesFirst && !backsOff) this.take(disruption, () => this.proof.empty(disruption.candidate));
      else this.keeps(disruption, this.whyGroupNeeds(disruption));
    }
  }

  private whyGroupNeeds({ candidate, cause }: Disruption): string | undefined {
    const { scaleIn } = CAUSES[cause];
    return (
      (scaleIn || this.options.goesFirst ? this.proof.whyAtMinimum(candidate) : undefined) ??
      (scaleIn ? this.proof.whyBoughtBack(candidate) : undefined) ??
      this.proof.whyUnbalanced(candidate)
    );
  }

  private take(disruption: Disruption, prove: () => string | undefined): boolean {
    const { assessment, budgets, options } = this;
    const { most = Infinity, now } = options;
    const managed = isBusy(disruption.candidate) ? disruption.candidate.managed : undefined;
    const budget = managed
      ? getOrAdd(budgets, managed, () => budgetOf(assessment, managed, disruption.repair))
      : Infinity;
    const isFull = this.chosen.length >= Math.min(most, now ? mostDrainsAtOnce(assessment) : Infinity);
    const overBudget = budget > 0 ? undefined : 'As many busy instances drain as disruptionBudgetPercent allows';
    if (this.keeps(disruption, isFull ? OTHERS_FIRST : (overBudget ?? this.whyOneFirst(disruption) ?? prove())))
      return false;
    if (managed && now) budgets.set(managed, budget - 1);
    if (now) this.noteMoved(disruption);
    this.chosen.push(disruption);
    return true;
  }

  /** Otherwise a service whose image is gone would lose its tasks on the whole wave before one failure showed. */
  private whyOneFirst({ candidate, unreachable }: Disruption): string | undefined {
    const task = unreachable ? undefined : candidate.tasks.find(({ service }) => this.moved.get(service));
    return task && `The drain of another instance has first to show that ${task.service} can start a task`;
  }

  private noteMoved({ candidate }: Disruption): void {
    for (const { service: name = '' } of candidate.tasks) {
      const service = this.assessment.layout.workloads.services.get(name);
      if (service) getOrAdd(this.moved, name, () => mightLoseTask(this.assessment, service));
    }
  }
}
