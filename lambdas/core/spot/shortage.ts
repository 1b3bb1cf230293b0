import type { Context } from '../context';
import { isAvoided } from '../direct/offerings';
import type { SpotMemory } from '../memory';
import type { Group, Instance, LaunchActivity } from '../model';
import { growingPause, HOUR, MINUTE } from '../time';
import { presentPercent } from './mix';

const RECENT_MS = 5 * MINUTE;
const FIRST_PAUSE_MS = 15 * MINUTE;
const LONGEST_PAUSE_MS = 4 * HOUR;
/** After this long without a shortage, the next one starts again with the first pause. */
const FORGIVEN_AFTER_MS = 2 * HOUR;
/** A pool that takes instances back this soon after their launch, this often, is as good as empty. */
const RECLAIMS = { youngerThanMs: 20 * MINUTE, count: 2, withinMs: 30 * MINUTE };

/** Many messages do not name the market. One counts as Spot's if the group was on Spot when it was written. */
export function isSpotShortage({ failure, at }: LaunchActivity, group: Group, changedAt = 0): boolean {
  if (failure?.fault !== 'capacity') return false;
  return failure.purchase ? failure.purchase === 'spot' : at <= changedAt || presentPercent(group) < 100;
}

/** Starts a pause when Spot is newly short, and says whether it did. */
export function watchShortage(context: Context, group: Group, instances: readonly Instance[], memory: SpotMemory) {
  const { now } = context;
  noteReclaims(context, group, instances, memory);
  if (memory.shortage && memory.shortage.until > now) return false;
  const reason = whyShort(context, group, memory);
  if (!reason) return false;

  const lately = memory.shortage && now - memory.shortage.until < FORGIVEN_AFTER_MS ? memory.shortage.count : 0;
  memory.shortage = {
    count: lately + 1,
    at: now,
    until: now + growingPause(lately + 1, FIRST_PAUSE_MS, LONGEST_PAUSE_MS),
  };
  memory.reclaimed = undefined;
  context.plan.notices.push({ action: 'purchaseOption', subject: `${group.name} (Spot shortage)`, reason });
  return true;
}

function whyShort(context: Context, group: Group, memory: SpotMemory): string | undefined {
  const { now } = context;
  const failed = group.launchActivities.find((one) => now - one.at <= RECENT_MS && isSpotShortage(one, group));
  if (failed) return failed.failure?.message;
  if (group.starvedSpotRequests > 0) return 'Spot requests are waiting for capacity';
  if ((memory.reclaimed?.length ?? 0) >= RECLAIMS.count) return 'Spot instances are reclaimed soon after they launch';
  const groupMemory = context.groupMemory(group.name);
  const soldOut = (zone: string) => group.offers.every(({ type }) => isAvoided(groupMemory, type, zone, 'spot', now));
  const zone = group.offers.length > 0 ? group.zones.find(soldOut) : undefined;
  return zone && `EC2 Fleet found no Spot capacity in ${zone}`;
}

function noteReclaims(context: Context, group: Group, instances: readonly Instance[], memory: SpotMemory): void {
  const reclaimed = (memory.reclaimed ?? []).filter(({ at }) => context.now - at < RECLAIMS.withinMs);
  for (const request of context.notes.requests) {
    if (request.kind !== 'reclaimed' || request.group !== group.name) continue;
    const { instanceId: id, at } = request;
    const registeredAt = instances.find((instance) => instance.id === id)?.registeredAt;
    const booting = context.groupMemory(group.name).unregistered?.[id] !== undefined;
    const young = registeredAt === undefined ? booting : at - registeredAt < RECLAIMS.youngerThanMs;
    if (young && !reclaimed.some((known) => known.id === id)) reclaimed.push({ id, at });
  }
  memory.reclaimed = reclaimed.length > 0 ? reclaimed.slice(-RECLAIMS.count) : undefined;
}
