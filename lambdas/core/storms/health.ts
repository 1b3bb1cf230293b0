import { activeDeploymentsOf } from '../demand/waiting';
import { hasTag } from '../groups/standing';
import { groupBy, sumOf } from '../lists';
import type { Cluster, Service, Task } from '../model';
import { TAGS } from '../names';
import { deploymentOf } from '../placement/workload';
import type { Settings } from '../settings';
import { MINUTE } from '../time';

export const isStable = (task: Task, now: number): boolean =>
  task.lastStatus === 'RUNNING' && !task.stopping && now - (task.startedAt ?? now) >= MINUTE;

export interface Health {
  /** Stable tasks of the revisions that ECS is starting, and how many of those it wants. */
  readonly stable: number;
  readonly wanted: number;
  readonly stableOfAnyRevision: number;
}

export const isHealthy = ({ stable, wanted }: Health): boolean => stable >= wanted;

export function healthOf(cluster: Cluster, now: number): Map<Service, Health> {
  const stableTasks = cluster.tasks.filter((task) => isStable(task, now));
  const byService = groupBy(stableTasks, (task) => task.service);
  return new Map(
    cluster.services.map((service) => {
      const active = activeDeploymentsOf(service);
      const tasks = byService.get(service.name) ?? [];
      const stable = tasks.filter((task) => active.some((one) => one === deploymentOf(service, task))).length;
      const wanted = sumOf(active, ({ desired }) => desired);
      return [service, { stable, wanted, stableOfAnyRevision: tasks.length }];
    }),
  );
}

export const isExempt = (service: Service, settings: Settings): boolean =>
  service.daemon ||
  hasTag(service.tags, TAGS.core) ||
  settings.coreServices.some((pattern) => matches(pattern, service.name));

/** `*` stands for any run of characters. */
function matches(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let from = first.length;
  for (const part of rest) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.length - last.length >= from && name.endsWith(last);
}
