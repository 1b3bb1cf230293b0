// Why services have fewer running tasks than they want, for `status`, `explain` and `doctor` alike.
import { placementFailureOf } from '../lambdas/core/assess/service-events';
import type { Service } from '../lambdas/core/model/cluster';
import { activeDeploymentsOf } from '../lambdas/core/model/services';
import type { TaskCount } from '../lambdas/core/placement/workload';
import { minBy, sumOf } from '../lambdas/core/util/lists';
import { plural } from '../lambdas/core/util/words';
import type { LiveAssessment } from './assessment';

const TROUBLE = /\b(?:unable to|failed|could not|throttled)\b/i;
/** ECS also says this of a service that only lacks room. */
const VAGUE = /unable to consistently start tasks/i;
const ALL_CLEAR = /has reached a steady state|has started \d+ task/i;

/** What ECS has said against the service since it last started a task, if another instance would not mend that. */
function otherTroubleOf(service: Service): string | undefined {
  const newest = service.events.find(
    ({ message }) => ALL_CLEAR.test(message) || (TROUBLE.test(message) && !VAGUE.test(message)),
  );
  return newest && !ALL_CLEAR.test(newest.message) && newest !== placementFailureOf(service)
    ? newest.message
    : undefined;
}

export function countsOf(service: Service) {
  const active = activeDeploymentsOf(service);
  // After a failed rollout no deployment is active.
  const counted = active.length > 0 ? active : service.deployments;
  return {
    desired: active.length > 0 ? sumOf(active, ({ desired }) => desired) : service.desired,
    running: sumOf(counted, ({ running }) => running),
    pending: sumOf(counted, ({ pending }) => pending),
  };
}

/** When ECS created the oldest of its tasks that are on an instance and have not started. */
export function pendingSinceOf({ cluster }: LiveAssessment, { name }: Service): number | undefined {
  const starting = cluster.tasks.filter((task) => task.service === name && task.instanceArn && !task.stopping);
  return minBy(starting, ({ createdAt = Infinity }) => createdAt)?.createdAt;
}

/** The waiting tasks of a service, or of a group of standalone tasks, by what each is waiting for. */
export function waitsOf({ layout, plan, settings, services }: LiveAssessment, name: string) {
  const countIn = (tasks: readonly TaskCount[]) =>
    sumOf(tasks, ({ workload, count }) => (workload.name === name ? count : 0));
  const [waiting, withoutRoom] = [countIn(layout.waiting), countIn(layout.leftOver)];
  const stuck = plan.unplaceable.find(({ service }) => service === name);
  const service = layout.workloads.services.get(name);
  const said = service && (otherTroubleOf(service) ?? placementFailureOf(service)?.message);

  const launch = settings.dryRun
    ? 'Instances would be launched, but this is a dry run'
    : 'Instances are to be launched';
  const coming = launchesFor(plan, name).length > 0 ? launch : 'Instances are on their way';
  const roomy = said ? `We see room, but ECS says: ${said}` : 'There is room, and ECS has yet to place them';
  return [
    { count: stuck?.count ?? 0, reason: stuck?.reason ?? '' },
    { count: withoutRoom - (stuck?.count ?? 0), reason: coming },
    { count: waiting - withoutRoom, reason: services.get(name)?.quarantine ? 'It is quarantined' : roomy },
  ].filter(({ count }) => count > 0);
}

export const launchesFor = ({ launches }: LiveAssessment['plan'], name: string) =>
  launches.filter(({ purposes }) =>
    purposes.some(({ purpose, tasks }) => purpose !== 'headroom' && tasks.some((task) => task.name === name)),
  );

/** Undefined when it runs all its tasks, and none waits to be moved. */
export function causeOf(assessment: LiveAssessment, service: Service) {
  const { layout, services } = assessment;
  const { desired, running, pending } = countsOf(service);
  const isIn = (tasks: readonly TaskCount[]) => tasks.some(({ workload }) => workload.service === service);
  const waits = isIn(layout.waiting);
  if (running >= desired && !waits) return undefined;

  const other = (reason: string) => ({ capacity: false, reason });
  const [trouble, refusal] = [otherTroubleOf(service), placementFailureOf(service)];
  const quarantine = services.get(service.name)?.quarantine;
  if (trouble) return other(`ECS says: ${trouble}`);
  if (quarantine) return other(`Its tasks keep failing, so it is quarantined: ${quarantine.reason}`);
  if (isIn(layout.leftOver)) return { capacity: true, reason: 'No instance has room for its tasks' };
  if (waits && refusal) return { capacity: true, reason: `We see room, but ECS says: ${refusal.message}` };
  if (waits) return other('There is room, and ECS has yet to place its tasks');
  if (pending > 0)
    return other(`It has ${plural(pending, 'task')} on instances and still PENDING, as during an image pull`);
  if (activeDeploymentsOf(service).length === 0) return other('Its deployment has failed, so ECS starts no task');
  return other(
    service.daemon ? 'ECS has yet to start it on every instance' : 'Its maximumPercent allows no more tasks',
  );
}
