// Whether a service that is not holding its tasks is storming.
import type { Context } from '../context';
import { type ManagedGroup, onItsWay } from '../groups/managed-group';
import type { Memory, ServiceMemory } from '../memory';
import type { Cluster } from '../model';
import { fits, suits } from '../placement/host';
import type { Layout } from '../placement/layout';
import type { Failure } from '../records';
import { newestRegistration } from '../scale-out/polling';
import type { Settings } from '../settings';
import { HOUR, MINUTE, SECOND } from '../time';
import { type Health, healthOf, isExempt, isHealthy } from './health';

const JUDGE_EVERY_MS = 30 * SECOND;
const FAILURES_IN_A_ROW = 10;
/** ECS waits up to 27 minutes between attempts, so ten of them can take hours. */
const LONGEST_STREAK_MS = 6 * HOUR;
const LONGEST_ECS_BACK_OFF_MS = 30 * MINUTE;
const UNUSED_ROUNDS = 2;

export interface Storm {
  readonly count: number;
  readonly reason: string;
}

export const areStormsDue = (memory: Memory, settings: Settings, now: number): boolean =>
  settings.stormAction !== 'off' && now - (memory.stormsJudgedAt ?? 0) >= JUDGE_EVERY_MS;

/** From when failures are needed. Undefined while every service is healthy, which saves the read. */
export function failuresNeededSince(cluster: Cluster, memory: Memory, settings: Settings, now: number) {
  const remembered = new Map(memory.services?.map((service) => [service.name, service]));
  let since: number | undefined;
  for (const [service, health] of healthOf(cluster, now)) {
    if (isHealthy(health) || isExempt(service, settings)) continue;
    const { quarantine, stableAt } = remembered.get(service.name) ?? {};
    const streakFrom = quarantine ? now : Math.max(stableAt ?? firstDoubtAt(memory, now), now - LONGEST_STREAK_MS);
    since = Math.min(since ?? now, streakFrom, now - settings.stormWindowSeconds * SECOND);
  }
  return since;
}

/** A service that we do not remember was healthy when storms were last judged. */
export const firstDoubtAt = (memory: Memory, now: number): number => (memory.stormsJudgedAt ?? now) - MINUTE;

/** The services that wait for an instance that could exist, or for the one that they are pinned to. */
export function waitingThroughNoFault(layout: Layout, groups: readonly ManagedGroup[]): Set<string> {
  const samples = groups.flatMap(({ group, blueprints }) =>
    blueprints.flatMap((blueprint) => group.zones.map((zone) => blueprint.hostIn(zone))),
  );
  const unavailable = [...layout.hosts.values()].filter((host) => !layout.room.isOpen(host));
  const excused = layout.leftOver.filter(({ workload }) => {
    if (samples.length === 0 || samples.some((host) => fits(host, workload))) return true;
    const pinned = workload.queries.length > 0 && !samples.some((host) => suits(host, workload) !== false);
    return pinned || unavailable.some((host) => fits(host, workload));
  });
  return new Set(excused.map(({ workload }) => workload.name));
}

export function stormOf(
  context: Context,
  groups: readonly ManagedGroup[],
  memory: ServiceMemory,
  health: Health,
  failures: readonly Failure[],
): Storm | undefined {
  const { now, settings } = context;
  const { judgedFrom = 0, excusedAt = 0, stableAt = now, unused } = memory;
  // ECS also says that a service cannot start tasks when it merely has no room for them.
  const forWantOfRoom = ({ kind, at }: Failure) =>
    (kind === 'placement' || kind === 'startImpaired') && at <= excusedAt + MINUTE;
  const counted = failures.filter((failure) => failure.at > judgedFrom && !forWantOfRoom(failure));

  const lately = counted.filter(({ at }) => now - at <= settings.stormWindowSeconds * SECOND).length;
  if (lately >= settings.stormThreshold) {
    const holding = `${health.stable} of ${health.wanted} tasks are stable`;
    return { count: lately, reason: `${lately} failures in ${settings.stormWindowSeconds} s, and ${holding}` };
  }
  const inARow = health.stable === 0 ? counted.filter(({ at }) => at > stableAt).length : 0;
  if (inARow >= FAILURES_IN_A_ROW) {
    const seconds = Math.round((now - stableAt) / SECOND);
    return { count: inARow, reason: `${inARow} failures in a row in ${seconds} s, with no stable task` };
  }
  if (!unused || unused.rounds < UNUSED_ROUNDS || excusedAt === now || groups.some((one) => onItsWay(one) > 0)) {
    return undefined;
  }
  const idleMs = now - Math.max(unused.at + settings.launchTimeoutMinutes * MINUTE, excusedAt);
  const registered = newestRegistration(context) > unused.at || unused.onWord >= UNUSED_ROUNDS;
  if (!registered || idleMs < LONGEST_ECS_BACK_OFF_MS) return undefined;
  const minutes = Math.round((now - unused.at) / MINUTE);
  return { count: unused.rounds, reason: `${unused.rounds} rounds of instances went unused for ${minutes} minutes` };
}
