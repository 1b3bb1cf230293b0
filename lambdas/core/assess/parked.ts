// ECS spreads moved tasks onto the emptiest instances, which are the ones that hold the headroom. Parking drains one
// such instance in each zone for the length of the waves. It is taken back afterwards, or as soon as a task waits.

import { isDaemon } from '../drain/blockers';
import { isParked } from '../drain/causes';
import type { Task } from '../model/cluster';
import { isGoing } from '../model/groups';
import type { Inputs } from '../model/inputs';
import type { Drain } from '../model/records';
import type { Host } from '../placement/host';
import { copyOf, reserve } from '../placement/host';
import { gather } from '../util/lists';
import type { Agents } from './agents';
import type { Layout } from './layout';

interface Parking extends Inputs {
  readonly agents: Agents;
  readonly drains: ReadonlyMap<string, Drain>;
  readonly layout: Layout;
}

/** It is parked, or will be in a later wave. Either way it counts as its zone's headroom. */
export function holdsHeadroom({ agents, memory, drains, layout }: Parking, host: Host): boolean {
  if (agents.lost.has(host.id) || host.instance?.impaired) return false;
  const { drained, toPark = [] } = memory.pending?.down ?? {};
  return (
    isParked(drains.get(host.id)) || (drained !== undefined && toPark.includes(host.id) && !layout.leaving.has(host))
  );
}

/** The host as it will be once it is parked: with nothing but its daemons. */
export const emptied = (layout: Layout, host: Host): Host =>
  without(layout, host, (task) => !isDaemon(task, layout.workloads.services));

/** It has nothing but its daemons, and the model has given it no task. */
export const isIdle = ({ workloads }: Layout, { assigned, tasks }: Host): boolean =>
  assigned.length === 0 && tasks.every((task) => isDaemon(task, workloads.services));

export function without(layout: Layout, host: Host, leaves: (task: Task) => boolean): Host {
  const copy = copyOf(host);
  for (const task of host.tasks.filter(leaves)) {
    const workload = layout.workloads.ofTask(task);
    if (workload) reserve(copy, workload, -1);
  }
  return copy;
}

/** Where a group has an instance that takes no task, and that neither we nor the group are removing. */
export function zonesOfClosedHosts({ cluster, drains, layout: { hosts, room } }: Parking): Set<string> {
  const going = new Set(gather(cluster.groups, ({ members }) => members.filter(isGoing)).map(({ id }) => id));
  const closed = [...hosts.values()].filter((host) => host.group && !room.isOpen(host));
  return new Set(closed.filter(({ id }) => !drains.has(id) && !going.has(id)).map(({ zone }) => zone));
}
