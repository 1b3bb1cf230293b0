// Why a task that is moved might not come back, although there is room for it.
import type { Assessment } from '../assess';
import { startFailureOf } from '../assess/service-events';
import { isStable } from '../assess/storms/health';
import { isBackingOff } from '../model/backoff';
import type { Service, Task } from '../model/cluster';
import { isDeploying, runningTasksOf, stopsBeforeReplacing } from '../model/services';
import type { Host } from '../placement/host';
import { fits, isOnKnownPlatform, platformOf } from '../placement/host';
import type { Workload } from '../placement/workload';
import { getOrAdd } from '../util/lists';
import { MINUTE } from '../util/time';

/** A service that has started a task within this time can start another. */
const STARTED_LATELY_MS = 5 * MINUTE;

/** A workload belongs to one decision, which asks about it for each of its tasks. */
const doubts = new WeakMap<Workload, { readonly reason: string | undefined }>();

export function whyIrreplaceable(assessment: Assessment, host: Host, tasks: readonly Task[]): string | undefined {
  const { layout, quarantined, now } = assessment;
  // A broken instance may itself be why a task does not start, or a deployment does not end.
  const isSound = layout.room.isOpen(host);
  for (const task of tasks) {
    const workload = layout.workloads.ofTask(task);
    const service = workload?.service;
    if (!service) return `The task definition of ${task.service} could not be read`;
    if (workload.unreadable) return `A constraint of ${service.name} cannot be evaluated: ${workload.unreadable}`;
    // What a quarantined service would start in place of a stable task may well be what keeps failing.
    if (quarantined.has(service.name)) {
      if (isStable(task, now)) return `${service.name} is quarantined, and this task of it works`;
      continue;
    }
    if (isSound && isDeploying(service)) return `${service.name} is being deployed`;
    if (service.deployments.some(({ rollout }) => rollout === 'FAILED')) {
      return `The last deployment of ${service.name} failed, so its task might not be replaced`;
    }
    if (!isSound || service.desired === 0) continue;
    if (task.lastStatus !== 'RUNNING' && runningTasksOf(service) === 0) {
      return `${service.name} has no running task, and a drain would stop the one that is starting`;
    }
    const { reason } = getOrAdd(doubts, workload, () => ({
      reason: whyNotStarting(assessment, service) ?? whyTargetIsDoubtful(assessment, workload, service),
    }));
    if (reason) return reason;
  }
  return undefined;
}

function whyNotStarting(assessment: Assessment, service: Service): string | undefined {
  const { notes, launches, now } = assessment;
  const { name, desired } = service;
  const undone = notes.drainBackoffs.find((one) => one.service === name && isBackingOff(one, now));
  if (undone) return `The drain of ${undone.instanceId} was undone: ${undone.reason}`;
  const refusal = launches.find(({ waitingTasksOf, refusedIn }) => refusedIn && waitingTasksOf === name);
  if (refusal) return `ECS has left room for ${name} in group ${refusal.group} unused, so its task might find none`;
  if (runningTasksOf(service) >= desired) return undefined;
  if (startFailureOf(service)) return `${name} is failing to start tasks`;
  // ECS says so only after many failures, and each drain until then would cost such a service a working task.
  return mightLoseTask(assessment, service)
    ? `${name} is short of running tasks, and a drain would stop another`
    : undefined;
}

/** A drain would stop its task first, and nothing shows that another would start: its image may be gone. */
export function mightLoseTask({ cluster, now }: Assessment, service: Service): boolean {
  const hasJustStarted = (task: Task) =>
    task.service === service.name && isStable(task, now) && now - (task.startedAt ?? 0) < STARTED_LATELY_MS;
  return stopsBeforeReplacing(service) && !cluster.tasks.some(hasJustStarted);
}

/** ECS knows nothing of our doubts, and may choose such an instance again at every try. */
function whyTargetIsDoubtful({ layout }: Assessment, workload: Workload, service: Service): string | undefined {
  const mightMove = ({ id }: Host) => `ECS might move a task of ${service.name} to ${id}`;
  const impaired = [...layout.unreliable.keys()].find((host) => host.instance?.impaired && fits(host, workload));
  if (impaired && stopsBeforeReplacing(service)) return `${mightMove(impaired)}, which is IMPAIRED`;
  if (!workload.platforms) return undefined;
  const foreign = [...layout.hosts.values()].find(
    (host) => !isOnKnownPlatform(host.attributes, workload) && layout.room.isOpen(host) && fits(host, workload),
  );
  return foreign && `${mightMove(foreign)}, and it has never run on ${platformOf(foreign.attributes)}`;
}
