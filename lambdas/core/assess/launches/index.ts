// What earlier launches achieved. One that did not help is a miss, and that need is then backed off in that group.
import type { BackoffPolicy } from '../../model/backoff';
import { backOff, isBackingOff } from '../../model/backoff';
import { isReleased } from '../../model/inputs';
import type { LaunchRecord } from '../../model/memory';
import type { Notice } from '../../model/plan';
import { primaryOf } from '../../model/services';
import { groupBy } from '../../util/lists';
import { HOUR, MINUTE, timeOfDay } from '../../util/time';
import { nameSome } from '../../util/words';
import type { LaunchFacts, Verdict } from './verdicts';
import { isStillRefused, judgeForHeadroom, judgeForTasks } from './verdicts';

const FOR_TASKS: BackoffPolicy = { firstMs: 10 * MINUTE, longestMs: 30 * MINUTE };
const FOR_HEADROOM: BackoffPolicy = { firstMs: 10 * MINUTE, longestMs: HOUR };

/** The records that still matter, brought up to date. */
export function assessLaunches(facts: LaunchFacts) {
  const { memory, layout, groups, services, notes, now } = facts;
  const waiting = groupBy(layout.waiting, ({ workload }) => workload.name);
  const hostsOf = groupBy(memory.launches ? layout.hosts.values() : [], ({ group }) => group);
  const launches: LaunchRecord[] = [];
  const missed: LaunchRecord[] = [];
  for (const record of memory.launches ?? []) {
    const { waitingTasksOf: name, at } = record;
    const managed = groups.find((one) => one.name === record.group);
    if (!managed || isReleased(notes, record.group)) continue;
    // A new deployment may ask for something else, and a quarantine judges its service afresh.
    const service = layout.workloads.services.get(name ?? '');
    const deployedAt = service && primaryOf(service)?.createdAt;
    if (Math.max(deployedAt ?? 0, services.get(name ?? '')?.quarantine?.since ?? 0) > at) continue;

    const arrived = (hostsOf.get(record.group) ?? []).filter(({ registeredAt }) => registeredAt > at);
    const workloads = (waiting.get(name ?? '') ?? []).map(({ workload }) => workload);
    const launch = { record, managed, arrived };
    const verdict = name ? judgeForTasks(facts, launch, name, workloads) : judgeForHeadroom(facts, launch);
    const next = after(facts, record, verdict);
    if (next) launches.push(next);
    if (next?.misses && next.misses !== record.misses && (name || isBackingOff(next.misses, now))) missed.push(next);
  }
  const warnings = launches.filter(isProbing).map((record) => `${describeMisses(record, now)}.`);
  return { launches, notices: noticesOf(missed), warnings };
}

function after(facts: LaunchFacts, record: LaunchRecord, verdict: Verdict): LaunchRecord | undefined {
  const { now } = facts;
  if (verdict === 'hit') return undefined;
  const settled = { ...record, awaited: false };
  // Demand that comes and goes must not start the purchases over each time.
  if (verdict === 'needPassed' && isBackingOff(record.misses, now)) return settled;
  if (verdict === 'needPassed') return isStillRefused(facts, record) ? { ...settled, misses: undefined } : undefined;
  if (verdict === 'tooEarly' || !record.awaited) return record;
  if (verdict === 'inconclusive') return settled;
  const policy = record.waitingTasksOf ? FOR_TASKS : FOR_HEADROOM;
  const misses = backOff(record.misses, { ...policy, ...verdict }, now, verdict.reason);
  return { ...settled, misses, refusedIn: verdict.refusedIn };
}

/** Its misses have earned a wait. Until a launch helps, each further one is as small as can be. */
export const isProbing = ({ misses }: LaunchRecord): boolean => misses !== undefined && misses.until > misses.since;

export const mayProbe = ({ awaited, misses }: LaunchRecord, now: number): boolean =>
  !awaited && !isBackingOff(misses, now);

const needOf = ({ waitingTasksOf }: LaunchRecord): string => waitingTasksOf ?? 'headroom';

export function describeMisses(record: LaunchRecord, now: number): string {
  const { group, misses } = record;
  const next =
    misses && isBackingOff(misses, now) ? `One is tried at ${timeOfDay(misses.until)}` : 'One is being tried';
  return `Instances of group ${group} did not help ${needOf(record)}: ${misses?.reason}. ${next}`;
}

const noticesOf = (missed: readonly LaunchRecord[]): Notice[] =>
  [...groupBy(missed, ({ group }) => group)].map(([subject, records]) => ({
    action: 'launchMissed',
    subject,
    reason: nameSome(
      records.map((record) => `It did not help ${needOf(record)}: ${record.misses?.reason}`),
      3,
      '; ',
    ),
  }));
