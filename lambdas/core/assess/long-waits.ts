// No task waits in silence, even where we see room for it.
import type { Deployment, Service, Task } from '../model/cluster';
import type { Inputs } from '../model/inputs';
import type { Notice } from '../model/plan';
import { groupBy, sumOf } from '../util/lists';
import { MINUTE } from '../util/time';
import { nameSome } from '../util/words';
import type { Layout } from './layout';
import type { ServiceStates } from './service-state';

const LONG_MINUTES = 5;

/** `overdue` names the services, and the groups of standalone tasks, that have had waiting tasks for that long. */
export function assessLongWaits({ cluster, memory, settings, now }: Inputs, before: ServiceStates, layout: Layout) {
  const listed = new Set(layout.waiting.map(({ workload }) => workload.name));
  const overdueAt = (time: number) => (name: string) =>
    time - (before.get(name)?.waitingSince ?? now) >= LONG_MINUTES * MINUTE;
  const wasOverdue = overdueAt(memory.decidedAt ?? now);
  // A task that has just been placed may be unlisted too. So an unlisted task keeps an alarm going, and raises none.
  const seemsServed = ({ name }: Service) => !listed.has(name) && wasOverdue(name);
  const unlisted = unlistedTasksOf(cluster.services.filter(seemsServed), cluster.tasks);
  const waiting = new Set([...listed, ...unlisted.keys()]);
  const services = new Map(before);
  for (const [name, state] of cluster.failedReads.length === 0 ? before : []) {
    if (!waiting.has(name)) services.set(name, { ...state, waitingSince: undefined });
  }
  for (const name of waiting) {
    services.set(name, { ...before.get(name), name, waitingSince: before.get(name)?.waitingSince ?? now });
  }

  const overdue = [...waiting].filter(overdueAt(now)).sort();
  // A quarantine has its own entry in the history, and so has the launch that a dry run did not make.
  const newly = overdue.filter((name) => !wasOverdue(name) && !services.get(name)?.quarantine);
  const say = (names: string[]) => `Tasks of ${nameSome(names)} have waited for ${LONG_MINUTES} minutes or more`;
  const notices: Notice[] =
    newly.length > 0 && !settings.dryRun ? [{ action: 'tasksWait', subject: cluster.name, reason: say(newly) }] : [];
  const warnings = overdue.length > 0 ? [`${say(overdue)}. The command explain says why.`] : [];
  const unlistedOverdue = sumOf(overdue, (name) => unlisted.get(name) ?? 0);
  return { services, overdue: new Set(overdue), unlistedOverdue, notices, warnings };
}

/**
 * By service: how many pending tasks ECS counts that the listing lacks. ECS replaces a task that has been queued for
 * too long, and the listing may then show neither. That must not end the wait, or its alarm.
 */
function unlistedTasksOf(services: readonly Service[], tasks: readonly Task[]): Map<string, number> {
  const queueing = services.filter(({ deployments }) => deployments.some(mayHaveQueued));
  if (queueing.length === 0) return new Map();
  const tasksOf = groupBy(tasks, (task) => (task.stopping ? undefined : task.service));
  const counts = queueing.map(({ name, deployments }): [string, number] => {
    const counted = sumOf(deployments, ({ onEc2, running, pending }) => (onEc2 ? running + pending : 0));
    return [name, counted - (tasksOf.get(name)?.length ?? 0)];
  });
  return new Map(counts.filter(([, count]) => count > 0));
}

const mayHaveQueued = ({ onEc2, pending, capacityProviders }: Deployment): boolean =>
  onEc2 && pending > 0 && capacityProviders.length > 0;
