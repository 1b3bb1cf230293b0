// The LargestContainerDown strategy, on its own.
import type { Assessment } from '../../../assess';
import { choicesFor } from '../../../launch/choices';
import type { Growth } from '../../../launch/growth';
import type { Size } from '../../../model/cluster';
import { uses } from '../../../model/inputs';
import { isDeploying } from '../../../model/services';
import type { Room } from '../../../placement/room';
import type { Refusal } from '../../method';
import type { Search } from './search';

/**
 * With `largest`, every zone must have free one whole instance plus one and a half such tasks. Without it, one whole
 * instance free in any zone is enough.
 */
export function meetsThreshold(room: Room, instance: Size, largest: Size | undefined): boolean {
  const hasEnough = (zone: string) =>
    (['cpu', 'memoryMiB'] as const).every((resource) => {
      const task = largest?.[resource] ?? 0;
      return room.freeIn(zone)[resource] >= instance[resource] + task + Math.ceil(task / 2);
    });
  const zones = room.zoneNames();
  return largest ? zones.length > 0 && zones.every(hasEnough) : zones.some(hasEnough);
}

export function whyNotOneNow(
  { cluster, layout, quarantined }: Assessment,
  growths: readonly Growth[],
): Refusal | undefined {
  const deploying = cluster.services.find((service) => isDeploying(service) && !quarantined.has(service.name));
  if (deploying) return { ending: 'deploying', reason: `${deploying.name} is being deployed` };
  const leftOver = new Set(layout.leftOver.map(({ workload }) => workload));
  // A group that is full of instances which a task cannot use has first to give one up.
  const mayHelp = growths.filter(({ managed, toCome }) => toCome.length > 0 || managed.desired < managed.group.max);
  const short = layout.waiting.find(
    ({ workload }) =>
      !quarantined.has(workload.service?.name) && (!leftOver.has(workload) || choicesFor(mayHelp, workload).length > 0),
  );
  return short && { ending: 'tasksShort', reason: `${short.workload.name} is short of tasks` };
}

export function oneAtATime(assessment: Assessment): Search {
  const largest = uses(assessment, 'LargestContainerUp') ? assessment.headroom.largest : undefined;
  const { room } = assessment.layout;
  return {
    most: 1,
    whyKept: ({ host }) =>
      meetsThreshold(room, host.capacity, largest) ? undefined : 'Too little of the cluster is free',
  };
}
