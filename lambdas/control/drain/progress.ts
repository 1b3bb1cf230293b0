import { groupBy } from '../../core/lists';
import type { Inspection } from '../../core/observer';
import type { Drain } from '../../core/records';
import { byName, isDaemon } from '../../core/scale-in/blockers';
import { SECOND } from '../../core/time';

/** A task that ECS placed just before DRAINING may take this long to show. */
const SETTLE_MS = 8 * SECOND;

/** Tasks other than daemons whose `lastStatus` is not STOPPED, and any that ECS counts but did not list. */
export function tasksLeftOn({ instance, tasks, services }: Inspection): number {
  const known = byName(services);
  const unlisted = Math.max(0, (instance?.taskCount ?? 0) - tasks.length);
  return tasks.filter((task) => !isDaemon(task, known)).length + unlisted;
}

/** We chose it because it never joined the cluster, so that it is not there is no surprise. */
export const mayBeUnregistered = ({ cause, busy }: Drain): boolean =>
  cause !== 'scaleIn' && cause !== 'assist' && !busy;

export function isDrained(drain: Drain, inspection: Inspection, now: number): boolean {
  const { instance } = inspection;
  if (now - drain.startedAt < SETTLE_MS) return false;
  if (!instance) return mayBeUnregistered(drain);
  if (instance.status !== 'DRAINING') return false;
  return (
    tasksLeftOn(inspection) === 0 || (drain.unreachable === true && !instance.agentConnected && areReplaced(inspection))
  );
}

/** Without its agent an instance cannot report STOPPED, so it is enough that the services are whole without it. */
function areReplaced({ tasks, services }: Inspection): boolean {
  const known = byName(services);
  return [...groupBy(tasks, ({ service }) => service)].every(([name, own]) => {
    const service = name === undefined ? undefined : known.get(name);
    if (!service) return false;
    const running = service.deployments.reduce((sum, deployment) => sum + deployment.running, 0);
    const starting = service.deployments.some(({ pending }) => pending > 0);
    const here = own.filter(({ stopping, lastStatus }) => !stopping && lastStatus === 'RUNNING').length;
    return service.daemon || (running - here >= service.desired && !starting);
  });
}
