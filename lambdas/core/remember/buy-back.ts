import type { Assessment } from '../assess';
import { demandOf, exceeds } from '../assess/buy-back';
import type { ManagedGroup } from '../assess/groups';
import { isProbing } from '../assess/launches';
import { CAUSES } from '../drain/causes';
import { type BackoffPolicy, backOff, isBackingOff } from '../model/backoff';
import type { BuyBack } from '../model/memory';
import { keepsRoom, type Launch } from '../model/plan';
import { isDeploying } from '../model/services';
import { HOUR } from '../util/time';

const HOLDING: BackoffPolicy = { firstMs: HOUR, longestMs: 8 * HOUR };
/** A removal that lasted this long was worth it. */
const WORTH_IT_MS = HOUR;
const REASON = 'what scale-in removed had to be bought again';

/** The first purchase only notes the group's size. One that returns to that size after a scale-in starts a back-off. */
export function intendBuyBack(assessment: Assessment, managed: ManagedGroup, launch?: Launch): BuyBack | undefined {
  const { buyBacks, memory, now } = assessment;
  const before = buyBacks.get(managed.name);
  if (!launch?.purposes.every(keepsRoom) || isDisturbed(assessment)) return before;

  const purchase = { at: now, demand: demandOf(assessment), instances: managed.desired + launch.count };
  if (!before) return purchase;
  if (exceeds(managed, purchase.demand, before.demand)) return isBackingOff(before.backoff, now) ? before : purchase;
  const { scaledInAt = 0 } = memory;
  const isFirstSince = scaledInAt >= before.at;
  if (now - scaledInAt >= WORTH_IT_MS) return isFirstSince ? purchase : { ...before, ...purchase };
  // A group may buy back in several steps, which count once.
  if (!isFirstSince && before.backoff) return { ...before, ...purchase };
  const formerSize = isFirstSince ? before.instances : before.formerSize;
  if (!before.backoff && purchase.instances < (formerSize ?? Infinity)) return { ...purchase, formerSize };
  return { ...purchase, backoff: backOff(before.backoff, HOLDING, now, REASON) };
}

/** Something other than our scale-in may be why room runs short. */
const isDisturbed = ({ cluster, notes, launches }: Assessment): boolean =>
  cluster.services.some((service) => !service.daemon && isDeploying(service)) ||
  notes.drains.some(({ cause }) => !CAUSES[cause].scaleIn) ||
  launches.some(isProbing);
