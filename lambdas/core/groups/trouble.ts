// A group whose launches fail is paused, for longer each time, so that another group is tried.
import type { Context } from '../context';
import type { GroupMemory } from '../memory';
import type { Group, LaunchActivity } from '../model';
import { growingPause, MINUTE, SECOND } from '../time';

const LONGEST_PAUSE_MS = 30 * MINUTE;
/** A group that is refused in one zone tries the others, so its first failure is not the last word. */
const PATIENCE_MS = { capacity: MINUTE, other: 20 * SECOND };
const LONGEST_REASON = 400;

interface Trouble {
  readonly reason: string;
  readonly count: number;
  /** Instances were launched, and paid for, but never registered. */
  readonly broken?: boolean;
  readonly launchedAt?: number;
}

export function noteTrouble(context: Pick<Context, 'now' | 'plan'>, memory: GroupMemory, trouble: Trouble): void {
  const { now } = context;
  const { count, broken = false, launchedAt = now } = trouble;
  const reason = trouble.reason.slice(0, LONGEST_REASON);
  context.plan.notices.push({ action: 'launchFailed', subject: memory.name, count, reason });
  if (memory.trouble && launchedAt < memory.trouble.at) return;
  const rounds = (memory.trouble?.rounds ?? 0) + 1;
  // One broken instance is bad luck, and is replaced at once.
  const brokenPause = rounds === 1 ? 0 : growingPause(rounds - 1, 5 * MINUTE, LONGEST_PAUSE_MS);
  const pause = broken ? brokenPause : growingPause(rounds, 2 * MINUTE, LONGEST_PAUSE_MS / 2);
  memory.trouble = { rounds, at: now, pausedUntil: now + pause, reason, broken };
}

export const isPaused = (memory: GroupMemory, now: number): boolean => (memory.trouble?.pausedUntil ?? 0) > now;

/** Why the instances that the group lacks will not come, or undefined while they still may. */
export function whyUnfilled(context: Context, group: Group, failures: readonly LaunchActivity[]): string | undefined {
  const { now, settings } = context;
  const memory = context.groupMemory(group.name);
  const since = memory.unfilledSince ?? now;
  const progressAt = group.launchActivities.find((activity) => !activity.failure)?.at ?? 0;
  // A failure may precede the decision that first sees the gap, but not the raise that opened it.
  const from = Math.max(since - MINUTE, Math.min(since, memory.resize?.at ?? 0));
  const recent = failures.filter((activity) => activity.at >= from);
  const [newest, oldest] = [recent[0]?.failure, recent.at(-1)];
  if (newest && oldest) {
    const patience = PATIENCE_MS[newest.fault === 'capacity' ? 'capacity' : 'other'];
    if (context.occasion.preview || now - Math.max(oldest.at, progressAt) >= patience) return newest.message;
  }
  const stalled = now - Math.max(since, progressAt, memory.resize?.at ?? 0) >= settings.launchTimeoutMinutes * MINUTE;
  return stalled ? `the group launched nothing in ${settings.launchTimeoutMinutes} minutes` : undefined;
}
