import type { Assessment } from '../../../assess';
import type { Size } from '../../../model/cluster';
import { gather, sumOf } from '../../../util/lists';
import { candidatesIn } from '../../candidates';

/**
 * No more instances than this can be emptied, even if tasks could be cut to fit: each takes its own free room away, and
 * its tasks take more. It costs far less than a proof, and on a full cluster it shows that none is worth trying.
 */
export function mostThatCouldBeEmptied(assessment: Assessment): number {
  const { groups, quarantined, layout } = assessment;
  const { room, workloads } = layout;
  const candidates = gather(groups, (managed) => candidatesIn(assessment, managed, (_, host) => room.isOpen(host)));
  const mostBy = (resource: keyof Size) => {
    const costs = candidates.map(
      ({ host, tasks }) =>
        host[resource] +
        sumOf(tasks, (task) => (quarantined.has(task.service) ? 0 : (workloads.ofTask(task)?.[resource] ?? 0))),
    );
    let free = room.freeOf(resource);
    let count = 0;
    for (const cost of costs.sort((a, b) => a - b)) {
      free -= cost;
      if (free >= 0) count++;
    }
    return count;
  };
  return Math.min(mostBy('cpu'), mostBy('memoryMiB'));
}
