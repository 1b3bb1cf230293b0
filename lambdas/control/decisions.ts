// One decider for each cluster: whoever has the lease decides again until nothing more has asked for it.
import { SECOND } from '../core/time';
import { type Ask, decideOnce } from './decide-once';
import { Holding, LEASE_MS, LeaseLost } from './lease';
import type { DecisionTools } from './tools';

const RETRY_MS = 300;
const LEAST_REST_MS = 1.5 * SECOND;
/** Rounds that a decision asks for itself, such as for the shortfall of a launch. */
const MOST_REPEATS = 6;

/**
 * Returns the holding when this call decided, and undefined when it left a wake-up for the decider at work.
 * No round starts after `stopAt`; what asks for one then is served by the next event or poll.
 */
export async function requestDecision(
  tools: DecisionTools,
  cluster: string,
  ask: Ask,
  stopAt: number,
): Promise<Holding | undefined> {
  const { clock, store } = tools;
  const giveUpAt = clock.now() + 2 * LEASE_MS;
  while (clock.now() < giveUpAt) {
    const holding = await Holding.take(tools, cluster, false);
    if (holding) return (await decideWhileHolding(tools, holding, ask, stopAt)) ? holding : undefined;
    if (await store.leases.wake(cluster, clock.now(), ask.services ?? [])) return undefined;
    await clock.sleep(RETRY_MS);
  }
  throw new Error(`The lease on ${cluster} did not come free`);
}

async function decideWhileHolding(tools: DecisionTools, holding: Holding, ask: Ask, stopAt: number): Promise<boolean> {
  try {
    await decideUntilQuiet(tools, holding, ask, stopAt);
    return true;
  } catch (error) {
    await holding.release({ save: true }).catch(() => undefined);
    if (!(error instanceof LeaseLost)) throw error;
    tools.telemetry.log('warn', error.message, { cluster: holding.cluster });
    return false;
  }
}

async function decideUntilQuiet(tools: DecisionTools, holding: Holding, first: Ask, stopAt: number): Promise<void> {
  const { clock } = tools;
  let ask = first;
  let repeats = 0;
  for (let round = 0; ; round++) {
    const named = round === 0 ? holding.wakeUps.services : [];
    const rest = (holding.memory.restUntil ?? 0) - clock.now();
    if (rest > 0) await holding.renewingDuring(clock.sleep(rest));
    if (rest > 0 || round > 0) await holding.takeWakeUps();

    holding.memory.restUntil = clock.now() + LEAST_REST_MS;
    const services = [...new Set([...(ask.services ?? []), ...named, ...holding.wakeUps.services])];
    const outcome = await holding.renewingDuring(decideOnce(tools, holding, { ...ask, services }));
    ask = outcome === 'discarded' ? ask : {};

    const repeat = outcome !== 'done' && repeats++ < MOST_REPEATS;
    if (!repeat && (await holding.releaseUnlessWoken())) return;
    if (clock.now() >= stopAt) return holding.release({ save: true });
  }
}
