import type { Context } from '../context';
import type { Waiting } from '../demand/waiting';
import { groupBy, sumOf } from '../lists';
import { type Host, spaceFor, suits } from '../placement/host';
import type { Workload } from '../placement/workload';
import type { Growth } from './growth';
import { offersFor } from './offers';

/** It has the space, and its constraints do not rule it out. */
export const mightFit = (host: Host, workload: Workload): boolean =>
  spaceFor(host, workload) > 0 && suits(host, workload) !== false;

export function reportUnplaceable(context: Context, growths: readonly Growth[], waiting: readonly Waiting[]): void {
  for (const [service, entries] of groupBy(waiting, ({ workload }) => workload.name)) {
    const count = sumOf(entries, (entry) => entry.count);
    const reasons = new Set(entries.map(({ workload }) => whyUnplaceable(context, growths, workload)));
    context.plan.unplaceable.push({ service, count, reason: [...reasons].join('; ') });
  }
}

function whyUnplaceable(context: Context, growths: readonly Growth[], workload: Workload): string {
  const { cluster, settings } = context;
  if (context.isHeld(workload.service?.name)) return 'It is quarantined, so nothing is launched for it';
  if (growths.length === 0) return `No group has the tag ${settings.clusterTagKey}=${cluster.name}`;
  const able = new Set(offersFor(growths, workload).map(({ growth }) => growth));
  if (able.size > 0) return [...able].map((growth) => whyNotGrown(context, growth)).join('; ');
  if (offersFor(growths, workload, mightFit).length > 0) {
    const cause = workload.unreadable ?? 'they depend on what a new instance will register';
    return `Its constraints cannot be evaluated (${cause}), so instances are launched only when ECS asks`;
  }
  const hasSpace = offersFor(growths, workload, (host) => spaceFor(host, workload) > 0).length > 0;
  return hasSpace
    ? "No group's instances meet its constraints, subnets, platform or capacity provider"
    : `No group's instances hold a task of ${needsOf(workload)} beside their daemons`;
}

function whyNotGrown(context: Context, growth: Growth): string {
  const { name, limitReason, direct } = growth.managed;
  if (growth.mayAdd <= 0) return limitReason;
  if (!context.uses('PendingTasksUp')) return 'PendingTasksUp is off, and Polling has not acted on it';
  return direct ? `EC2 has no capacity for group ${name}` : `Group ${name} cannot grow into a zone that suits it`;
}

function needsOf({ cpu, memoryMiB, gpus, ports }: Workload): string {
  const extras = [...(gpus ? [`${gpus} GPU`] : []), ...ports.map((port) => `port ${port}`)];
  return [`${cpu} CPU units`, `${memoryMiB} MiB`, ...extras].join(', ');
}
