// Whether what a group launches now works, judged by the instances that it has launched since a rotation began.
import type { BackoffPolicy } from '../../model/backoff';
import { backOff } from '../../model/backoff';
import type { Instance } from '../../model/cluster';
import type { Inputs } from '../../model/inputs';
import { nameOfLaunch } from '../../model/launch-specs';
import type { Canary } from '../../model/memory';
import { isDeploying } from '../../model/services';
import { hearsOfFailures } from '../../settings';
import { groupBy } from '../../util/lists';
import { HOUR, MINUTE } from '../../util/time';
import type { ManagedGroup } from '../groups';
import { isStable } from '../storms/health';

/** How long a task has to stay up on a canary. */
export const CANARY_MS = 5 * MINUTE;
const HALTED: BackoffPolicy = { firstMs: HOUR, longestMs: 12 * HOUR };
/** One exit may be any task's bad luck. */
const EXITS_THAT_COUNT = 2;
const MOST_REMEMBERED = 50;

export const withFailed = (canary: Canary | undefined, instances: readonly Instance[]): string[] =>
  [...new Set([...(canary?.failed ?? []), ...instances.map(({ arn }) => arn)])].slice(-MOST_REMEMBERED);

interface Successors {
  /** The group's current instances that have registered since the canary's time began. */
  readonly fresh: readonly Instance[];
  /** One is not what the group is said to launch. It would be replaced in turn, for ever. */
  readonly cameOutdated: boolean;
}

export function judgeCanary(inputs: Inputs, managed: ManagedGroup, before: Canary, successors: Successors): Canary {
  const { fresh, cameOutdated } = successors;
  const { cluster, settings, memory, now } = inputs;
  const halted = (what: string, failed: readonly Instance[] = []): Canary => {
    const type = failed[0]?.type ?? managed.unregistered[0]?.type;
    const halt = backOff(before.halt, HALTED, now, `An instance of ${nameOfLaunch(managed.group, type)} ${what}`);
    const failedAt = before.failedAt ?? (failed.length > 0 ? now : undefined);
    return { launchKey: before.launchKey, since: halt.until, halt, failed: withFailed(before, failed), failedAt };
  };
  // With the one that is kept a while to see if it is only slow, which `managed.unregistered` leaves out.
  const arrivals = Object.values(managed.memory.unregistered ?? {});
  if (arrivals.some(({ overdue, since }) => overdue && since >= before.since)) return halted('did not register');
  if (cameOutdated) return halted('was asked for, and one of another version or image came');
  if (before.passed) return before;
  const untried = { ...before, busySince: undefined, startingSince: undefined };
  if (fresh.length === 0) return untried;

  const arns = new Set<string | undefined>(fresh.map(({ arn }) => arn));
  // ECS retries a service that was broken before on the emptiest instance, which is the canary.
  const broken = new Set(memory.services?.filter(({ quarantine }) => quarantine).map(({ name }) => name));
  const failures = inputs.failures?.filter(({ service, at }) => at >= before.since && !broken.has(service));
  const failing = failingOnlyOn({ ...inputs, failures }, arns);
  const blamed = fresh.filter(({ arn }) => failing?.arns.has(arn));
  if (failing) return halted(`does not run the tasks of ${failing.service}`, blamed);

  const daemons = new Set(cluster.services.filter(({ daemon }) => daemon).map(({ name }) => name));
  const tasks = cluster.tasks.filter(
    ({ instanceArn, service = '' }) => arns.has(instanceArn) && !daemons.has(service) && !broken.has(service),
  );
  const busySince = before.busySince ?? (tasks.some(({ service }) => service) ? now : undefined);
  if (!failures || cluster.failedReads.length > 0) return { ...before, busySince };
  // Tasks may hang while they start, which is no failure to ECS. Others exit by design, and so are never old.
  const isLong = (since = now) => now - since >= Math.max(2 * CANARY_MS, settings.drainTimeoutMinutes * MINUTE);
  const isOverdue = isLong(busySince);
  if (tasks.some((task) => isStable(task, now) && (isOverdue || now - (task.startedAt ?? now) >= CANARY_MS))) {
    return { launchKey: before.launchKey, since: before.since, passed: true, failed: before.failed };
  }
  // Its tasks have gone without failing, as when their service scales in. It has yet to be tried.
  const noneFailed = hearsOfFailures(settings) && !failures.some(({ instanceArn }) => arns.has(instanceArn));
  if (isOverdue && tasks.length === 0 && noneFailed) return untried;
  const noneRuns = !tasks.some(({ lastStatus }) => lastStatus === 'RUNNING');
  // A slow task that came after others had left gets its own time.
  const startingSince = noneRuns && tasks.some(({ stopping }) => !stopping) ? (before.startingSince ?? now) : undefined;
  const hangs = isOverdue && noneRuns && (!noneFailed || isLong(startingSince));
  return hangs ? halted('has started no task', fresh) : { ...before, busySince, startingSince };
}

/** A service that fails on other instances too, or has a new revision, says nothing against these. */
function failingOnlyOn({ cluster, failures = [] }: Inputs, arns: ReadonlySet<string | undefined>) {
  const ofTasks = failures.filter(({ instanceArn }) => instanceArn);
  for (const [name, own] of groupBy(ofTasks, ({ service }) => service)) {
    const service = cluster.services.find((one) => one.name === name);
    if (!service || isDeploying(service) || !own.every(({ instanceArn }) => arns.has(instanceArn))) continue;
    if (own.length < EXITS_THAT_COUNT && own.every(({ kind }) => kind === 'exited')) continue;
    return { service: name, arns: new Set(own.map(({ instanceArn }) => instanceArn)) };
  }
  return undefined;
}
