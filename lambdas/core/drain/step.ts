// What a check of a drain reads, and what it may come to.

import type { Group, Member } from '../model/cluster';
import type { Drain, DrainState, Failure, HistoryAction, HookResult, Switches } from '../model/records';
import type { Settings } from '../settings';
import { MINUTE } from '../util/time';
import type { Undo } from './causes';
import type { TimedInspection } from './progress';
import { BUSY_DRAIN_SECONDS, FIRST_WAIT_SECONDS } from './progress';

/** Each check is paid for. The longest stays within the time after which the poll takes an execution for dead. */
export const CHECK_SECONDS = {
  replacing: BUSY_DRAIN_SECONDS - FIRST_WAIT_SECONDS.busy,
  draining: 30,
  drained: 15,
  terminating: 20,
  hook: 20,
  idle: 120,
  protection: 10,
};

/** What one check has read. */
export interface DrainFacts {
  readonly drain: Drain;
  readonly seen: TimedInspection;
  /** Undefined when it is not in the drain's group. */
  readonly member: Member | undefined;
  /** Since the drain began. Read only while a task that it moves has no replacement. */
  readonly failures: readonly Failure[];
  readonly switches: Switches;
  /** This check's heartbeat found our hook holding it. */
  readonly isHooked: boolean;
  /** Read only once the instance is leaving it. Without the cluster's tag, we have no rights to its hook. */
  readonly group?: Pick<Group, 'retainsAbandoned'> & { readonly isTagged: boolean };
  /** The stack is letting the cluster go, and can wait no longer. */
  readonly isLastChance?: boolean;
  readonly settings: Settings;
  readonly now: number;
}

export type Step = (
  | { readonly kind: 'wait'; readonly reason: string; readonly seconds: number; readonly emptySince?: number }
  | { readonly kind: 'terminate'; readonly emptySince: number }
  /** Stored first, since once the instance has gone nothing shows what ran on it. */
  | { readonly kind: 'earlyRelease'; readonly earlyRelease: NonNullable<Drain['earlyRelease']> }
  /** Its reason has passed before the hook was completed, as when the agent comes back. */
  | { readonly kind: 'cancelRelease' }
  | { readonly kind: 'undo'; readonly undo: Undo }
  /** What the hook's event would have done, had it come. */
  | { readonly kind: 'becomeHook'; readonly reason: string; readonly toWarmPool: boolean }
  | { readonly kind: 'end'; readonly reason: string; readonly verdict: DrainEnding; readonly record?: HistoryAction }
) & {
  /** To be done first. */
  readonly setStatus?: 'ACTIVE' | 'DRAINING';
  readonly completeHook?: HookResult;
};

type DrainEnding = Exclude<DrainState['verdict'], 'wait'>;

export const wait = (seconds: number, reason: string, emptySince?: number): Step => ({
  kind: 'wait',
  seconds,
  reason,
  emptySince,
});
export const end = (verdict: DrainEnding, reason: string, record?: HistoryAction): Step => ({
  kind: 'end',
  verdict,
  reason,
  record,
});

export const isOverdue = ({ drain, settings, now }: Pick<DrainFacts, 'drain' | 'settings' | 'now'>): boolean =>
  now - drain.startedAt >= settings.drainTimeoutMinutes * MINUTE;

/** An execution fails at 25,000 history events. At nine to a check, quick checks would get there in hours. */
export const QUICK_CHECKS_MS = 20 * MINUTE;
