import type { Attributes, InstanceType } from '../model';

export const TRUNK_ATTRIBUTE = 'ecs.awsvpc-trunk-id';

/** No API gives the trunked limits. These are the lowest that AWS documents for each number of vCPUs. */
const TRUNKED_TASKS = [
  { vcpus: 16, tasks: 60 },
  { vcpus: 8, tasks: 40 },
  { vcpus: 4, tasks: 20 },
  { vcpus: 2, tasks: 10 },
  { vcpus: 1, tasks: 4 },
];
/** The small GPU types trunk far fewer than their size suggests. */
const TRUNKED_TASKS_WITH_GPU = 6;
const TASKS_ON_UNKNOWN_TYPE = 2;

/** How many awsvpc tasks an instance holds. ECS does not report this. */
export function interfacesOf(type: InstanceType | undefined, attributes: Attributes): number {
  const plain = type ? type.networkInterfaces - 1 : TASKS_ON_UNKNOWN_TYPE;
  if (attributes[TRUNK_ATTRIBUTE] === undefined) return plain;
  const vcpus = type?.vcpus ?? 2;
  const bySize = TRUNKED_TASKS.find((row) => vcpus >= row.vcpus)?.tasks ?? 0;
  return Math.max(plain, type?.gpus && vcpus < 16 ? TRUNKED_TASKS_WITH_GPU : bySize);
}
