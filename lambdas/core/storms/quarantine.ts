// Putting services in quarantine, and letting them out.
import type { Context } from '../context';
import { placedTasksOf } from '../demand/waiting';
import type { ManagedGroup } from '../groups/managed-group';
import { groupBy } from '../lists';
import type { Quarantine, ServiceMemory } from '../memory';
import type { Service } from '../model';
import type { Layout } from '../placement/layout';
import { primaryOf } from '../placement/workload';
import type { Failure } from '../records';
import { growingPause, HOUR, MINUTE, SECOND } from '../time';
import { firstDoubtAt, type Storm, stormOf, waitingThroughNoFault } from './evidence';
import { type Health, healthOf, isExempt, isHealthy } from './health';

const FIRST_PAUSE_MS = 10 * MINUTE;
const LONGEST_PAUSE_MS = 4 * HOUR;
/** How long ECS may still show the old count after we have changed it. */
const STALE_COUNT_MS = MINUTE;

const revisionOf = (service: Service): string | undefined => primaryOf(service)?.taskDefinitionArn;

/** Releases that need no judgement of failures, and so do not wait for one. */
export function releaseOnRequest(context: Context): void {
  for (const request of context.notes.requests) {
    const memory = request.kind === 'release' ? context.services.get(request.service) : undefined;
    if (memory) release(context, memory, 'An operator released it');
  }
  if (context.settings.stormAction !== 'off') return;
  for (const memory of context.services.values()) release(context, memory, 'stormAction is off');
}

export function judgeStorms(
  context: Context,
  layout: Layout,
  groups: readonly ManagedGroup[],
  failures: readonly Failure[],
): void {
  const { cluster, now, settings } = context;
  const failuresOf = groupBy(failures, ({ service }) => service);
  const excused = waitingThroughNoFault(layout, groups);
  for (const [service, health] of healthOf(cluster, now)) {
    const known = context.services.get(service.name);
    if (known?.revision && known.revision !== revisionOf(service))
      release(context, known, 'Its task definition changed');
    if (known?.quarantine?.stop && known.quarantine.stop.phase !== 'stopping') {
      watchStopped(context, service, known, known.quarantine.stop);
    } else if (isHealthy(health) || isExempt(service, settings)) {
      if (known) acquit(context, service, known);
    } else {
      const memory = context.serviceMemory(service.name);
      memory.revision = revisionOf(service);
      memory.stableAt = health.stable > 0 ? now : (memory.stableAt ?? firstDoubtAt(context.memory, now));
      if (excused.has(service.name)) memory.excusedAt = now;
      const storm = stormOf(context, groups, memory, health, failuresOf.get(service.name) ?? []);
      sentence(context, service, memory, health, storm);
    }
  }
  if (cluster.gaps.length === 0) {
    for (const name of context.services.keys()) if (!layout.workloads.services.has(name)) context.services.delete(name);
  }
  context.memory.stormsJudgedAt = now;
}

function sentence(context: Context, service: Service, memory: ServiceMemory, health: Health, storm?: Storm): void {
  const { now, plan } = context;
  const nextRetry = () => {
    memory.strikes = (memory.strikes ?? 0) + 1;
    return now + growingPause(memory.strikes, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
  };
  if (!memory.quarantine) {
    if (!storm) return;
    memory.quarantine = { since: now, retryAt: nextRetry(), reason: storm.reason };
    memory.unused = undefined;
    plan.notices.push({ action: 'quarantine', subject: service.name, ...storm });
  } else if (memory.quarantine.retryAt <= now) {
    // ECS has gone on trying it meanwhile. While that still fails, buying for it again would prove nothing.
    if (storm) memory.quarantine.retryAt = nextRetry();
    else release(context, memory, 'Its pause is over, so it is tried again');
  }
  const { quarantine } = memory;
  if (!quarantine) return;
  if (!mayStop(context, service, health)) {
    if (quarantine.stop) release(context, memory, 'It can no longer be stopped');
  } else if (storm) quarantine.stop ??= { phase: 'stopping', at: now, count: service.desired };
}

function mayStop({ settings, cluster, notes }: Context, service: Service, health: Health): boolean {
  if (settings.stormAction !== 'stop' || settings.dryRun || notes.switches.paused === 'all') return false;
  // A stable task may be among those that were not listed.
  const seenInFull = cluster.unlistedInstances.length === 0 || placedTasksOf(service) === 0;
  return health.stableOfAnyRevision === 0 && seenInFull && cluster.gaps.length === 0;
}

function watchStopped(
  context: Context,
  service: Service,
  memory: ServiceMemory,
  stop: NonNullable<Quarantine['stop']>,
) {
  const changed = service.desired > 0 && context.now - stop.at > STALE_COUNT_MS;
  if (changed) release(context, memory, 'Its owner set a new desired count');
  else if (isExempt(service, context.settings)) release(context, memory, 'It is a core service');
}

function acquit(context: Context, service: Service, memory: ServiceMemory): void {
  const stop = memory.quarantine?.stop;
  // Our own call took effect, and its answer was lost.
  if (stop?.phase === 'stopping' && service.desired === 0) return;
  const exempt = isExempt(service, context.settings) ? 'It is a core service' : undefined;
  release(context, memory, exempt ?? (service.desired === 0 ? 'It wants no task' : 'It is healthy'));
  memory.revision = memory.stableAt = memory.excusedAt = memory.strikes = undefined;
  const forgotten = context.now - (memory.judgedFrom ?? 0) > context.settings.stormWindowSeconds * SECOND;
  if (forgotten) memory.judgedFrom = undefined;
}

/** A service that we stopped stays in quarantine until it has been restored. */
function release(context: Context, memory: ServiceMemory, reason: string): void {
  const { quarantine } = memory;
  if (quarantine?.stop?.phase === 'restoring') return;
  if (quarantine || memory.revision) memory.judgedFrom = memory.stableAt = context.now;
  memory.revision = undefined;
  if (!quarantine) return;
  const minutes = Math.round((context.now - quarantine.since) / MINUTE);
  const why = `${reason}, ${minutes} minutes after ${quarantine.reason}`;
  context.plan.notices.push({ action: 'release', subject: memory.name, reason: why });
  if (quarantine.stop) quarantine.stop.phase = 'restoring';
  else memory.quarantine = undefined;
}
