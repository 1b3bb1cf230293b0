// What `explain --json` prints. Its field names are permanent.
import { DescribeTasksCommand, ListTasksCommand } from '@aws-sdk/client-ecs';
import { ecsClient } from '../lambdas/aws/clients';
import type { HistoryEntry } from '../lambdas/core/model/records';
import { InputError } from '../lambdas/core/util/errors';
import { minBy } from '../lambdas/core/util/lists';
import { DAY } from '../lambdas/core/util/time';
import { nameSome } from '../lambdas/core/util/words';
import { assessLive, type LiveAssessment, NOTHING_STORED, readLive, readStored } from './assessment';
import { iso } from './output/time';
import { causeOf, countsOf, launchesFor, pendingSinceOf, waitsOf } from './shortfall';
import { deployedOf, type Target } from './target';

const HISTORY_READ = 1000;
const MOST_ACTIONS = 8;

/** What a snapshot does not hold. */
interface Past {
  /** Newest first. */
  readonly history?: readonly HistoryEntry[];
  readonly lastStop?: { readonly at: string; readonly reason: string };
}

export type Explanation = ReturnType<typeof explanationOf>;

export function explanationOf(assessment: LiveAssessment, name: string, { history = [], lastStop }: Past = {}) {
  const { cluster, layout, memory, plan } = assessment;
  const service = layout.workloads.services.get(name);
  if (!service) {
    const [failedRead] = cluster.failedReads;
    if (failedRead)
      throw new Error(`${name} was not found, but ${cluster.name} could not be read in full: ${failedRead}`);
    const names = cluster.services.map((each) => each.name).sort();
    throw new InputError(`${cluster.name} has no service ${name} on EC2. It has: ${nameSome(names) || 'none'}`);
  }
  const cause = causeOf(assessment, service);
  const since = memory.services?.find((each) => each.name === name)?.waitingSince;
  const waiting = waitsOf(assessment, name);
  const pendingSince = pendingSinceOf(assessment, service);
  const [event] = service.events;
  const namesIt = ({ subject, reason }: HistoryEntry) => subject === name || reason.split(/[^\w-]+/).includes(name);
  // A failed launch names its group alone.
  const heldItUp = ({ action, at }: HistoryEntry) =>
    action === 'launchFailed' && cause?.capacity && since !== undefined && at >= since;
  return {
    cluster: cluster.name,
    service: name,
    capacityIsCause: cause?.capacity ?? false,
    cause: cause?.reason ?? null,
    ...countsOf(service),
    pendingSince: pendingSince === undefined ? null : iso(pendingSince),
    waitingSince: since === undefined || waiting.length === 0 ? null : iso(since),
    waiting,
    lastEvent: event ? { at: iso(event.at), message: event.message } : null,
    lastStop: lastStop ?? null,
    done: history
      .filter((entry) => namesIt(entry) || heldItUp(entry))
      .slice(0, MOST_ACTIONS)
      .reverse()
      .map(({ at, action, subject, count, reason, dryRun }) => ({
        at: iso(at),
        action,
        subject,
        count,
        reason,
        dryRun,
      })),
    toLaunch: launchesFor(plan, name).map(({ group, count, reason }) => ({ group, count, reason })),
  };
}

export async function explainLive(target: Target, name: string): Promise<Explanation> {
  const deployed = deployedOf(target);
  const cluster = await readLive(target);
  const [stored, history, lastStop] = await Promise.all([
    deployed ? readStored(deployed) : NOTHING_STORED,
    deployed?.store.history(target.name, target.runtime.clock.now() - DAY, HISTORY_READ),
    cluster.services.some((each) => each.name === name) ? lastStopOf(target, name) : undefined,
  ]);
  return explanationOf(assessLive(target, cluster, stored), name, { history, lastStop });
}

/** ECS keeps stopped tasks for about an hour, and lists them in no order. This is the newest of the first hundred. */
async function lastStopOf({ runtime, name: cluster }: Target, serviceName: string): Promise<Past['lastStop']> {
  const ecs = ecsClient(runtime);
  const { taskArns } = await ecs.send(new ListTasksCommand({ cluster, serviceName, desiredStatus: 'STOPPED' }));
  if (!taskArns?.length) return undefined;
  const { tasks = [] } = await ecs.send(new DescribeTasksCommand({ cluster, tasks: taskArns }));
  const stops = tasks.flatMap(({ stoppedAt, stoppingAt = stoppedAt, stoppedReason, containers = [] }) => {
    const details = containers.flatMap(({ name, reason, exitCode }) =>
      reason || exitCode ? `${name}: ${reason ?? `exit code ${exitCode}`}` : [],
    );
    return stoppingAt && stoppedReason
      ? { at: stoppingAt.getTime(), reason: [stoppedReason, ...details].join('; ') }
      : [];
  });
  const newest = minBy(stops, ({ at }) => -at);
  return newest && { ...newest, at: iso(newest.at) };
}
