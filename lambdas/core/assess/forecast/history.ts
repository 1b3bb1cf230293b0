import type { ServiceHistory } from '../../model/demand';
import type { Inputs } from '../../model/inputs';
import { primaryOf } from '../../model/services';
import { gather } from '../../util/lists';
import { MINUTE } from '../../util/time';

const HISTORY_MINUTES = 120;
const MOST_DEPLOYMENTS = 500;

/** Adds this minute's counts. Over a gap each count is taken to have stood still, so a gap makes one step at most. */
export function withPresentCounts({ cluster, now }: Inputs, before: ServiceHistory | undefined): ServiceHistory {
  const elapsed = before ? Math.min(HISTORY_MINUTES, Math.max(0, Math.round((now - before.at) / MINUTE))) : 1;
  const earlier = new Map(before?.counts);
  const services = cluster.services.filter(({ daemon }) => !daemon);
  const present = new Map(services.map(({ name, desired }) => [name, desired]));
  // A service that a failed read has left out keeps its past.
  const names = new Set([...present.keys(), ...(cluster.failedReads.length > 0 ? earlier.keys() : [])]);
  const deployed = gather(services, (service) => {
    const at = primaryOf(service)?.createdAt ?? 0;
    // A large cluster's listing of services may be minutes old, so the deployment may be older than the last counts.
    const isKnown = () => before?.deployments.some((one) => one.at === at && one.service === service.name);
    const isNew = before && at > now - before.minutes * MINUTE && !isKnown();
    return isNew ? [{ service: service.name, at, isFirst: !earlier.has(service.name) || undefined }] : [];
  });
  return {
    at: now,
    minutes: Math.min(HISTORY_MINUTES, (before?.minutes ?? 0) + elapsed),
    counts: [...names].map((name) => [name, extended(earlier.get(name) ?? [], elapsed, present.get(name))]),
    deployments: [...(before?.deployments ?? []), ...deployed]
      .filter(({ at }) => now - at < HISTORY_MINUTES * MINUTE)
      .sort((a, b) => a.at - b.at)
      .slice(-MOST_DEPLOYMENTS),
  };
}

function extended(counts: readonly number[], minutes: number, count = counts.at(-1) ?? 0): readonly number[] {
  const last = counts.at(-1) ?? count;
  if (counts.length <= 1 && last === count) return [count];
  const all = [...counts, ...Array<number>(minutes).fill(last)].with(-1, count).slice(-HISTORY_MINUTES);
  const firstChange = all.findIndex((one) => one !== all[0]);
  return firstChange < 0 ? [count] : all.slice(firstChange - 1);
}

/** With a value for each minute that has been seen. */
export const seriesOf = ({ minutes }: ServiceHistory, counts: readonly number[]): number[] =>
  Array<number>(Math.max(0, minutes - counts.length))
    .fill(counts[0] ?? 0)
    .concat(counts);
