// Terminating an instance that has just been found drained. Each returns the drain's next step.

import type { TimedInspection } from '../../core/drain/progress';
import { isFresh, TERMINATION_SHOWS_MS, wasTerminatedWithin } from '../../core/drain/progress';
import type { Step } from '../../core/drain/step';
import { CHECK_SECONDS, wait } from '../../core/drain/step';
import { terminateLater, terminationOf } from '../../core/drain/termination';
import { isTakenOver } from '../../core/model/groups';
import { groupIn } from '../../core/model/memory';
import type { Drain } from '../../core/model/records';
import type { HeldLease } from '../lease';
import type { DecisionTools, Tools } from '../tools';
import { clusterOf } from '../tools';
import { updateDrain } from './records';

/** It changes desired capacity, and so needs the lease. */
export async function terminateMember(
  tools: Tools,
  lease: HeldLease,
  drain: Drain,
  seen: TimedInspection,
): Promise<Step> {
  const { cluster } = lease;
  const [group, { drains, switches }] = await Promise.all([
    tools.inspector.group(drain.group),
    tools.store.notes(cluster),
  ]);
  const { sized, takeover, onDemand, resize } = groupIn(lease.memory, drain.group);
  const isSized = sized && switches.paused !== 'all' && !switches.left && (!takeover || (group && isTakenOver(group)));
  const ours = isSized && clusterOf(tools, group) === cluster ? group : undefined;
  const how = terminationOf({
    drain,
    seen,
    group: ours,
    onDemand,
    raisedAt: resize?.at,
    drains,
    now: tools.clock.now(),
  });
  if ('kind' in how) return how;
  return terminateOnce(
    tools,
    lease,
    drain,
    seen,
    async () => (await tools.capacity.terminate(drain.instanceId, how)) !== 'atMinimum',
  );
}

export async function terminateStray(
  tools: DecisionTools,
  lease: HeldLease,
  drain: Drain,
  seen: TimedInspection,
): Promise<Step> {
  if (await tools.inspector.membership(drain.instanceId)) return terminateLater('It has joined a group');
  return terminateOnce(tools, lease, drain, seen, () => tools.fleet.terminate([drain.instanceId]).then(() => true));
}

/** `call` is false when the group has reached its minimum meanwhile. */
async function terminateOnce(
  tools: Tools,
  lease: HeldLease,
  drain: Drain,
  seen: TimedInspection,
  call: () => Promise<boolean>,
) {
  const now = tools.clock.now();
  // Taking back competes for this write. A second call could decrement again, so none is made until the first shows.
  const won = await updateDrain(tools, lease.cluster, drain.instanceId, (stored) => {
    const same = stored.startedAt === drain.startedAt && stored.cause === drain.cause && stored.phase !== 'undoing';
    return same && !wasTerminatedWithin(stored, TERMINATION_SHOWS_MS, now)
      ? { phase: 'terminating', terminatedAt: now }
      : undefined;
  });
  if (!won) return terminateLater('It is being terminated, or taken back');
  lease.assertHeld();
  if (!isFresh(seen, tools.clock.now())) return terminateLater('What was read of it is too old to act on');
  return (await call())
    ? wait(CHECK_SECONDS.terminating, 'It is terminating')
    : terminateLater('Its group has reached its minimum');
}
