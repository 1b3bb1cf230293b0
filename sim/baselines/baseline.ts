// What the baselines have in common. They use nothing of the product's decisions, so no mistake can favour both.
import type { HistoryEntry } from '../../lambdas/core/model/records';
import type { Cloud } from '../cloud';
import {
  type ClusterHandle,
  type GroupSpec,
  type GroupView,
  type InstanceView,
  type PlacementSpec,
  type TaskSpec,
  typesOf,
} from '../world';
import { builtInAttributes } from '../world/ec2/attributes';
import { parseQuery } from '../world/ecs/query';
import { zonesOf } from '../world/groups/group';
import { MINUTE } from '../world/names';

export interface Stage {
  readonly cloud: Cloud;
  readonly cluster: ClusterHandle;
  record(action: Omit<HistoryEntry, 'at'>): void;
}

export function everyMinute(cloud: Cloud, label: string, action: () => void): void {
  const tick = () => {
    cloud.clock.after(MINUTE, tick);
    action();
  };
  cloud.clock.after(cloud.random(label)() * MINUTE, tick);
}

export const liveMembers = (group: GroupView): InstanceView[] =>
  [...group.members].filter(({ lifecycleState }) => lifecycleState === 'Pending' || lifecycleState === 'InService');

/** Whether every type of the group is big enough for the task, and of its kind. */
export const canRun = (group: GroupSpec, task: TaskSpec): boolean =>
  (task.os ?? 'linux') === (group.os ?? 'linux') &&
  typesOf(group).every(
    (type) =>
      task.cpu <= (group.registers?.cpu ?? type.registers.cpu) &&
      task.memory <= (group.registers?.memory ?? type.registers.memory) &&
      (task.gpus ?? 0) <= type.gpus &&
      (task.architecture ?? type.architecture) === type.architecture,
  );

/** Whether some new instance of the group would be in the work's zones, and meet its constraints. */
function meetsConstraints(group: GroupSpec, work: TaskSpec & PlacementSpec): boolean {
  const { zones, memberOf = [], requiredAttributes = [] } = work;
  const queries = memberOf.map(parseQuery);
  const meets = (attributes: ReadonlyMap<string, string>) => {
    const instance = {
      id: '',
      attributes,
      tasks: new Set<never>(),
      agentConnected: true,
      registeredAt: 0,
      countTasks: () => 0,
    };
    return requiredAttributes.every((name) => attributes.has(name)) && queries.every((query) => query(instance));
  };
  return zonesOf(group)
    .filter((zone) => zones?.includes(zone) ?? true)
    .flatMap((zone) => typesOf(group).map((type) => builtInAttributes(group, type, zone)))
    .some((attributes) => meets(new Map(Object.entries({ ...attributes, ...group.registers?.attributes }))));
}

/** Where an operator would send the work. A constraint that no new instance meets, as on other tasks, rules none out. */
export function groupsFor<Group extends GroupSpec>(groups: readonly Group[], work: TaskSpec & PlacementSpec): Group[] {
  const able = groups.filter((group) => canRun(group, work));
  const allowed = able.filter((group) => meetsConstraints(group, work));
  return allowed.length > 0 ? allowed : able;
}

/** Sets the desired capacity, within the group's limits: by a call, or as the group's scaling policy. */
export function resize(
  { cluster, record }: Stage,
  group: GroupView,
  wanted: number,
  reason: string,
  by: 'call' | 'policy' = 'call',
): void {
  const desired = Math.min(group.max, Math.max(group.min, wanted));
  const change = desired - group.desired;
  if (change === 0) return;
  if (by === 'policy') cluster.resizeByPolicy(group.name, desired);
  else cluster.resizeGroup(group.name, { desired });
  record({ action: change > 0 ? 'launch' : 'terminate', subject: group.name, count: Math.abs(change), reason });
}
