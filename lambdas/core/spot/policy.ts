// Which purchase option a group with a Spot tag should be on.
import type { Context } from '../context';
import { hasTag } from '../groups/standing';
import type { SpotMemory } from '../memory';
import type { Group, Instance, Member, Prices, Purchase } from '../model';
import { TAGS } from '../names';
import { timeOfDay } from '../time';
import { presentPercent, wrongKind } from './mix';
import { watchShortage } from './shortage';

/** A group that left Spot over its price returns at this share of the threshold. */
const RETURN_MARGIN = 0.9;

export interface PurchaseGoal {
  /** Of new instances. */
  readonly purchase: Purchase;
  readonly reason: string;
  /** Whether running instances of the other kind are replaced. Not in a shortage: Spot that runs is left alone. */
  readonly replaces: boolean;
  readonly shortageBegan?: boolean;
}

/** Undefined where the purchase option is left alone. */
export function purchaseGoalOf(
  context: Context,
  group: Group,
  live: readonly Member[],
  instances: readonly Instance[],
): PurchaseGoal | undefined {
  const useSpot = hasTag(group.tags, TAGS.spot, 'use-spot');
  const memory = context.groupMemory(group.name);
  const warn = (why: string) => context.plan.warnings.add(`Group ${group.name} has the tag ${TAGS.spot}, but ${why}.`);
  if (!useSpot && !hasTag(group.tags, TAGS.spot, 'no-spot')) {
    memory.spot = undefined;
    return undefined;
  }
  const obstacle = whyUnmanageable(context, group);
  if (obstacle) {
    warn(obstacle);
    return undefined;
  }
  memory.spot ??= {};
  const goal = useSpot
    ? spotGoal(context, group, instances, memory.spot)
    : { purchase: 'on-demand' as const, reason: 'It is tagged no-spot', replaces: true };
  if (goal && hasTag(group.tags, TAGS.notTerminate) && wrongKind(group, live, goal.purchase).length > 0) {
    warn(`it stays as it is: moving to ${goal.purchase} could replace instances, which ${TAGS.notTerminate} forbids`);
    return undefined;
  }
  return goal;
}

function whyUnmanageable({ settings }: Context, group: Group): string | undefined {
  if (!settings.spotManagement) return 'the stack does not have spotManagement on';
  if (!group.template) {
    return 'it uses a launch configuration. Copy that to a launch template in the EC2 console, and set it on the group';
  }
  if (group.templateAsksForSpot) return 'its launch template asks for Spot itself. Remove the market options from it';
  return group.hasWarmPool ? 'a group with a warm pool cannot use Spot' : undefined;
}

function spotGoal(
  context: Context,
  group: Group,
  instances: readonly Instance[],
  memory: SpotMemory,
): PurchaseGoal | undefined {
  const began = watchShortage(context, group, instances, memory);
  if (memory.shortage && memory.shortage.until > context.now) {
    const reason = `Spot is short, and is tried again at ${timeOfDay(memory.shortage.until)}`;
    return { purchase: 'on-demand', reason, replaces: false, shortageBegan: began };
  }
  const share = dearestShare(group, context.cluster.prices);
  if (share === undefined) {
    context.plan.warnings.add(`Group ${group.name} is not moved to Spot while its prices are unknown.`);
    const onSpot = presentPercent(group) === 0;
    return onSpot ? { purchase: 'spot', reason: 'It is on Spot', replaces: false } : undefined;
  }
  memory.tooDear = share > context.settings.spotPriceThreshold * (memory.tooDear ? RETURN_MARGIN : 1);
  const reason = `Spot costs ${Math.round(share * 100)}% of On-Demand in the dearest zone`;
  return { purchase: memory.tooDear ? 'on-demand' : 'spot', reason, replaces: true };
}

/** In each zone EC2 leans to the cheapest type, so that type speaks for the zone. */
function dearestShare(group: Group, prices: Prices): number | undefined {
  const types = group.offers.length > 0 ? group.offers : group.members;
  const shares = group.zones.map((zone) =>
    Math.min(
      ...types.map(({ type = '' }) => {
        const [spot, onDemand] = [prices.spot[type]?.[zone], prices.onDemand[type]];
        return spot && onDemand ? spot / onDemand : Number.POSITIVE_INFINITY;
      }),
    ),
  );
  const dearest = Math.max(...shares);
  return Number.isFinite(dearest) ? dearest : undefined;
}
