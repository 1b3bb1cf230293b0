// A task that restarts may land in the room that is kept free. An instance is then bought, another looks spare, and so
// on without end. No proof can foresee that, so scale-in backs off once it has happened.
import { CAUSES } from '../drain/causes';
import type { Inputs } from '../model/inputs';
import type { BuyBack, LaunchRecord } from '../model/memory';
import { isDeploying } from '../model/services';
import { sumOf } from '../util/lists';
import { isProbing } from './launches';

type Facts = Inputs & { readonly launches: readonly LaunchRecord[] };

/** The tasks that are asked for. Undefined while something other than our scale-in may be why room runs short. */
export function steadyTaskCountOf({ cluster, notes, launches }: Facts): number | undefined {
  const replicas = cluster.services.filter(({ daemon }) => !daemon);
  const isDisturbed =
    replicas.some(isDeploying) || notes.drains.some(({ cause }) => !CAUSES[cause].scaleIn) || launches.some(isProbing);
  if (isDisturbed) return undefined;
  return sumOf(replicas, ({ desired }) => desired) + sumOf(cluster.tasks, ({ service }) => Number(!service));
}

/** It is forgotten as soon as demand changes. */
export function assessBuyBack(facts: Facts): BuyBack | undefined {
  const { buyBack } = facts.memory;
  return buyBack && (facts.cluster.failedReads.length > 0 || steadyTaskCountOf(facts) === buyBack.tasks)
    ? buyBack
    : undefined;
}
