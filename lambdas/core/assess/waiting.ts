import type { Cluster, Deployment, ProviderShare, Service, Task } from '../model/cluster';
import { activeDeploymentsOf, ceilingOf, olderDeploymentsOf, primaryOf } from '../model/services';
import type { Host } from '../placement/host';
import type { TaskCount } from '../placement/workload';
import { deploymentOf, type Workload, type Workloads } from '../placement/workload';
import { groupBy, minBy, sumOf, tally } from '../util/lists';

/** The tasks that want an instance and have none, or are about to lose theirs. */
export function waitingTasksOf(cluster: Cluster, workloads: Workloads, leaving: readonly Host[]): TaskCount[] {
  const byDeployment = (tasks: readonly Task[]) =>
    groupBy(tasks, (task) => {
      const service = workloads.services.get(task.service ?? '');
      return service && deploymentOf(service, task);
    });
  const unplaced = cluster.tasks.filter((task) => !task.instanceArn && !task.stopping);
  const provisioning = byDeployment(unplaced);
  const displaced = byDeployment(leaving.flatMap((host) => host.tasks).filter((task) => !task.stopping));
  const starting = byDeployment(listedTasksOf(cluster, (task) => task.lastStatus !== 'RUNNING'));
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
