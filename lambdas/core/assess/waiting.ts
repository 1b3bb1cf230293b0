import { isDaemon } from '../drain/blockers';
import type { Cluster, Deployment, ProviderShare, Service, Task } from '../model/cluster';
import { activeDeploymentsOf, ceilingOf, olderDeploymentsOf, primaryOf } from '../model/services';
import type { Host } from '../placement/host';
import type { TaskCount } from '../placement/workload';
import { deploymentOf, type Workload, type Workloads } from '../placement/workload';
import { gather, groupBy, minBy, sumOf, tally } from '../util/lists';

/** The tasks that want an instance and have none, or are about to lose theirs. */
export function waitingTasksOf(cluster: Cluster, workloads: Workloads, leaving: readonly Host[]): TaskCount[] {
  const byDeployment = (tasks: readonly Task[]) => groupByDeployment(workloads, tasks);
  const unplaced = cluster.tasks.filter(isQueued);
  const provisioning = byDeployment(unplaced);
  const displaced = byDeployment(leaving.flatMap((host) => stillOn(workloads, host)));
  const starting = byDeployment(listedTasksOf(cluster, (task) => !isRunning(task)));
  let everyTask: ReturnType<typeof byDeployment> | undefined;
  let listed: ReturnType<typeof byDeployment> | undefined;
  const startedIn = (deployment: Deployment) => {
    // Whether ECS counts a task in PROVISIONING as pending is not documented.
    const counted = deployment.running + Math.max(deployment.pending, provisioning.get(deployment)?.length ?? 0);
    const withStarting = deployment.running + (starting.get(deployment)?.length ?? 0);
    if (withStarting <= counted) return counted;
    // A service's counts may lag behind its tasks. One that has just been placed would take room, and want it again.
    listed ??= byDeployment(listedTasksOf(cluster, () => true));
    return Math.max(counted, Math.min(withStarting, listed.get(deployment)?.length ?? 0));
  };

  const counts = new Map<Workload, number>();
  const add = (workload: Workload | undefined, count: number) => workload && tally(counts, workload, count);
  for (const task of unplaced) add(workloads.ofTask(task), 1);
  for (const service of cluster.services) {
    if (service.daemon) continue;
    for (const deployment of lastingDeploymentsOf(service)) {
      const replaced = Math.max(0, startedIn(deployment) - deployment.desired);
      for (const task of displaced.get(deployment)?.slice(replaced) ?? []) add(workloads.ofTask(task), 1);
    }
    for (const [deployment, short] of shortfallsOf(service, startedIn)) {
      if (short === 0) continue;
      const shares = deployment.capacityProviders;
      if (shares.length > 1) {
        everyTask ??= byDeployment(cluster.tasks);
        const split = splitOverProviders(shares, everyTask.get(deployment) ?? [], short);
        for (const [provider, count] of split) add(workloads.of(service, deployment, provider), count);
      } else add(workloads.of(service, deployment, shares[0]?.name), short);
    }
  }
  return [...counts].map(([workload, count]) => ({ workload, count }));
}

/**
 * The tasks that ECS placed after the instances were read. Their services count them, so they do not wait, yet no
 * instance shows the room that they took.
 */
export function justPlacedOf(cluster: Cluster, workloads: Workloads, hosts: Iterable<Host>): TaskCount[] {
  const starting = cluster.services.filter((one) => !one.daemon && one.deployments.some(({ pending }) => pending > 0));
  if (starting.length === 0) return [];
  const names = new Set<string | undefined>(starting.map(({ name }) => name));
  const accounted = [...cluster.tasks.filter(isQueued), ...gather(hosts, shownBy)];
  const shown = groupByDeployment(
    workloads,
    accounted.filter(({ service }) => names.has(service)),
  );
  return starting.flatMap((service) =>
    liveDeploymentsOf(service).flatMap((deployment) => {
      const tasks = shown.get(deployment) ?? [];
      // A task that its service still counts as pending may be listed as running.
      const running = Math.min(deployment.running, tasks.filter(isRunning).length);
      const count = deployment.pending - (tasks.length - running);
      const workload = count > 0 && workloads.of(service, deployment, deployment.capacityProviders[0]?.name);
      return workload ? [{ workload, count }] : [];
    }),
  );
}

/** By a listing that could not be renewed, no more than ECS counts: the daemons, which stop last, and then the largest. */
function stillOn({ services }: Workloads, { instance, tasks, unlisted }: Host): Task[] {
  const live = tasks.filter(({ stopping }) => !stopping);
  if (!instance || (!unlisted && instance.taskCount > 0)) return live;
  const daemonFirst = (task: Task) => (isDaemon(task, services) ? 0 : 1);
  return live
    .sort((a, b) => daemonFirst(a) - daemonFirst(b) || b.cpu - a.cpu || b.memoryMiB - a.memoryMiB)
    .slice(0, instance.taskCount);
}

/** Its tasks, without the starting ones that its count of tasks, and so perhaps its free room, does not show yet. */
function shownBy({ instance, tasks }: Host): Task[] {
  const live = tasks.filter(({ stopping }) => !stopping);
  if (!instance?.agentConnected || live.length <= instance.taskCount) return live;
  const running = live.filter(isRunning);
  const starting = live.filter((task) => !isRunning(task));
  return [...running, ...starting.slice(0, Math.max(0, instance.taskCount - running.length))];
}

const isRunning = ({ lastStatus }: Task): boolean => lastStatus === 'RUNNING';

export const isQueued = ({ instanceArn, stopping }: Task): boolean => !instanceArn && !stopping;

const groupByDeployment = ({ services }: Workloads, tasks: readonly Task[]) =>
  groupBy(tasks, (task) => {
    const service = services.get(task.service ?? '');
    return service && deploymentOf(service, task);
  });

/** Those that are not stopping, by a listing that is up to date. */
function listedTasksOf({ tasks, instances, unlistedInstances }: Cluster, test: (task: Task) => boolean): Task[] {
  const ids = new Set(unlistedInstances);
  const unlisted = new Set(instances.filter(({ id }) => ids.has(id)).map(({ arn }) => arn));
  return tasks.filter((task) => test(task) && !task.stopping && !unlisted.has(task.instanceArn ?? ''));
}

/** A rolling update replaces its old tasks anyway. Blue/green keeps them, and after a failure they are all there is. */
const lastingDeploymentsOf = (service: Service): Deployment[] =>
  primaryOf(service)?.rollout === 'FAILED' || service.keepsBothRevisions
    ? liveDeploymentsOf(service)
    : activeDeploymentsOf(service);

const liveDeploymentsOf = (service: Service) => [...activeDeploymentsOf(service), ...olderDeploymentsOf(service)];

/** The revisions of a rolling update share one ceiling, and the newest is served first. */
function shortfallsOf(service: Service, startedIn: (deployment: Deployment) => number): [Deployment, number][] {
  let allowed = ceilingOf(service) - sumOf(service.deployments, startedIn);
  return liveDeploymentsOf(service).map((deployment) => {
    const lacking = Math.max(0, deployment.desired - startedIn(deployment));
    if (deployment.kind === 'taskSet' || service.keepsBothRevisions) return [deployment, lacking];
    const short = Math.max(0, Math.min(lacking, allowed));
    allowed -= short;
    return [deployment, short];
  });
}

/** Each base is filled first; then each task goes to the provider that is furthest behind its weight. */
function splitOverProviders(shares: readonly ProviderShare[], tasks: readonly Task[], count: number) {
  const present = new Map<string | undefined, number>();
  for (const task of tasks) if (!task.stopping) tally(present, task.capacityProvider, 1);
  const split = new Map<string, number>();
  for (let assigned = 0; assigned < count; assigned++) {
    const next = minBy(shares, ({ name, base, weight }) => {
      const beyondBase = (present.get(name) ?? 0) + (split.get(name) ?? 0) - base;
      return beyondBase < 0 ? -1 : (beyondBase + 1) / weight;
    });
    if (next) tally(split, next.name, 1);
  }
  return split;
}
