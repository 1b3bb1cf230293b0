import { digest } from '../../core/executions';
import type { HistoryEntry } from '../../core/records';
import { MINUTE } from '../../core/time';
import { forEach } from '../attempts';
import { launchTime, type Round, record, recordLaunch } from './round';

/** Nothing changes in a dry run, so every decision comes to the same. */
const SAY_AGAIN_AFTER_MS = 30 * MINUTE;
const MOST_REMEMBERED = 200;

export async function recordOnly(round: Round): Promise<void> {
  const { plan, holding, now } = round;
  const entries: Omit<HistoryEntry, 'at'>[] = [
    ...plan.launches.map(({ group, count, reason }) => ({ action: 'launch' as const, subject: group, count, reason })),
    ...plan.mixChanges.map(({ group, onDemandPercent, reason }) => ({
      action: 'purchaseOption' as const,
      subject: group,
      reason: `${onDemandPercent}% On-Demand above the base. ${reason}`,
    })),
    ...plan.drains.map(({ instanceId, reason }) => ({ action: 'drain' as const, subject: instanceId, reason })),
    ...plan.deregistrations.map(({ instanceId, reason }) => ({
      action: 'deregister' as const,
      subject: instanceId,
      reason,
    })),
  ];
  const said = (holding.memory.dryRunSaid ?? []).filter(({ at }) => now - at < SAY_AGAIN_AFTER_MS);
  const keyOf = ({ action, subject, count }: (typeof entries)[number]) => digest(`${action} ${subject} ${count}`);
  const news = entries.filter((entry) => !said.some(({ key }) => key === keyOf(entry)));
  holding.memory.dryRunSaid = [...said, ...news.map((entry) => ({ key: keyOf(entry), at: now }))].slice(
    -MOST_REMEMBERED,
  );
  await forEach(news, (entry) => {
    const { action, subject: group, count = 0, reason } = entry;
    if (action !== 'launch') return record(round, entry);
    return recordLaunch(round, { at: launchTime(round, group), group, count, reason });
  });
}
