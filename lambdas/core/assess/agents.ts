// Which of the cluster's ECS agents are disconnected, or report their instance as IMPAIRED.

import { AGENT_LOST_MS } from '../drain/progress';
import type { Instance } from '../model/cluster';
import type { Inputs } from '../model/inputs';
import type { Memory } from '../model/memory';
import type { Drain } from '../model/records';
import { gather } from '../util/lists';
import { MINUTE } from '../util/time';

const BROKEN_AFTER_IMPAIRED_MS = 10 * MINUTE;
const LONGEST_GAP_MS = 5 * MINUTE;
/** When more agents than both of these are away, the fault is more likely the network's than theirs. */
const MASS_SHARE = 1 / 5;
const MASS_COUNT = 3;

export interface Agents {
  readonly disconnectedSince: Memory['disconnectedSince'];
  /** EC2 ids. */
  readonly lost: ReadonlySet<string>;
  readonly impairedSince: Memory['impairedSince'];
  readonly lastinglyImpaired: ReadonlySet<string>;
  /** How many are disconnected, if that is too many. */
  readonly massDisconnection?: number;
  readonly warnings: readonly string[];
}

export function assessAgents({ cluster, memory, now }: Inputs, drains: ReadonlyMap<string, Drain>): Agents {
  const gone = new Set(cluster.goneInstances);
  const members = new Set(gather(cluster.groups, (group) => group.members.map(({ id }) => id)));
  // Stopped instances, such as a warm pool's, stay registered and disconnected without being a fault.
  const present = cluster.instances.filter(({ id, agentConnected }) => agentConnected || members.has(id));
  const disconnected = present.filter(({ id, agentConnected }) => !agentConnected && !gone.has(id));
  // They may have been back while no decision could be made.
  const watched = now - (memory.decidedAt ?? now) < LONGEST_GAP_MS ? memory : {};
  const away = timed(disconnected, watched.disconnectedSince, now, AGENT_LOST_MS);
  const unwell = present.filter(({ impaired, agentConnected }) => impaired && agentConnected);
  const impaired = timed(unwell, watched.impairedSince, now, BROKEN_AFTER_IMPAIRED_MS);
  // Those that we terminate disconnect on their way out.
  const count = disconnected.filter(({ id }) => drains.get(id)?.emptySince === undefined).length;
  const tooMany = count > MASS_COUNT && count > present.length * MASS_SHARE;
  return {
    disconnectedSince: away.since,
    lost: away.lasting,
    impairedSince: impaired.since,
    lastinglyImpaired: impaired.lasting,
    massDisconnection: tooMany ? count : undefined,
    warnings: tooMany ? [`${count} of ${present.length} agents are disconnected, so nothing is removed.`] : [],
  };
}

/** Since when each has been in its state, and those that have been for so long. */
function timed(instances: readonly Instance[], before: Memory['impairedSince'], now: number, longMs: number) {
  const since = instances.map(({ id }) => [id, before?.[id] ?? now] as const);
  return {
    since: since.length > 0 ? Object.fromEntries(since) : undefined,
    lasting: new Set(since.filter(([, at]) => now - at >= longMs).map(([id]) => id)),
  };
}
