import type { Assessment } from '../assess';
import { steadyTaskCountOf } from '../assess/buy-back';
import { type BackoffPolicy, backOff } from '../model/backoff';
import type { BuyBack } from '../model/memory';
import { keepsRoom, type Plan } from '../model/plan';
import { sumOf } from '../util/lists';
import { HOUR } from '../util/time';

const HOLDING: BackoffPolicy = { firstMs: HOUR, longestMs: 8 * HOUR };
/** A removal that lasted this long was worth it. */
const WORTH_IT_MS = HOUR;
const REASON = 'Demand is steady, and what scale-in removed had to be bought again';

/** The first purchase only notes the cluster's size. One that returns to that size after a scale-in starts a back-off. */
export function intendBuyBack(assessment: Assessment, { launches }: Plan): BuyBack | undefined {
  const { buyBack: before, groups, memory, settings, now } = assessment;
  if (launches.length === 0 || settings.dryRun) return before;
  const tasks = steadyTaskCountOf(assessment);
  if (tasks === undefined || !launches.every(({ purposes }) => purposes.every(keepsRoom))) return undefined;

  const instances = sumOf(groups, ({ desired }) => desired) + sumOf(launches, ({ count }) => count);
  const purchase = { tasks, instances, at: now };
  const { scaledInAt = 0 } = memory;
  if (!before || scaledInAt < before.at) return { ...before, ...purchase };
  const isStillShrinking = !before.backoff && instances < before.instances;
  if (isStillShrinking || now - scaledInAt >= WORTH_IT_MS) return purchase;
  return { ...purchase, backoff: backOff(before.backoff, HOLDING, now, REASON) };
}
