import type { Assessment } from '../assess';
import type { LaunchRecord } from '../model/memory';
import { keepsRoom, type Plan } from '../model/plan';
import { placedTasksOf } from '../model/services';

/** Keeps the memory small when thousands of services wait at once. Those that have missed are kept first. */
const MOST_RECORDS = 300;

/** Notes what each of the plan's launches is for. Expected tasks are judged as headroom is: by its room, used or not. */
export function intendLaunches(
  { launches, groups, layout, settings, now }: Assessment,
  plan: Plan,
): LaunchRecord[] | undefined {
  if (settings.dryRun) return undefined;
  const keyOf = ({ group, waitingTasksOf }: Partial<LaunchRecord>) => `${waitingTasksOf ?? ''} ${group}`;
  const records = new Map(launches.map((record) => [keyOf(record), record]));
  const note = (need: Pick<LaunchRecord, 'group' | 'waitingTasksOf' | 'placed' | 'headroom'>) => {
    const earlier = records.get(keyOf(need));
    // Launches that follow one another before any is judged count as one.
    records.set(keyOf(need), { ...earlier, ...need, at: earlier?.awaited ? earlier.at : now, awaited: true });
  };
  for (const { group, purposes } of plan.launches) {
    const namesIn = (some: typeof purposes) => [...new Set(some.flatMap(({ tasks }) => tasks.map(({ name }) => name)))];
    const forTasks = purposes.filter(({ purpose }) => purpose === 'waitingTasks' || purpose === 'placementFailure');
    for (const name of namesIn(forTasks)) {
      const service = layout.workloads.services.get(name);
      note({ group, waitingTasksOf: name, placed: service && placedTasksOf(service) });
    }
    const forHeadroom = purposes.filter(keepsRoom);
    const anywhere = groups.find(({ name }) => name === group)?.group.zones ?? [];
    const zones = [...new Set(forHeadroom.flatMap((one) => [...(one.zones ?? anywhere)]))].sort();
    if (forHeadroom.length > 0) note({ group, headroom: { zones, slots: namesIn(forHeadroom) } });
  }
  const missedFirst = [...records.values()].sort((a, b) => Number(!a.misses) - Number(!b.misses));
  return records.size > 0 ? missedFirst.slice(0, MOST_RECORDS) : undefined;
}
