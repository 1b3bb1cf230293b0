// The proof moves the tasks of one instance after another. ECS moves those of instances that drain together in any order.

import type { Assessment } from '../assess';
import { gather, isPresent } from '../util/lists';
import { type Candidate, isBusy } from './candidates';
import type { Disruption } from './method';
import { mightLoseZone } from './worst-case';

/** The first so many, since each was proved on top of those before it. One busy instance can always start. */
export function safeTogether(assessment: Assessment, proved: readonly Disruption[]): readonly Disruption[] {
  const busy = proved.filter(({ candidate }) => isBusy(candidate));
  const firstToWait = busy.length > 1 ? busy[Math.ceil(busy.length / 2)] : undefined;
  const candidates = proved.map(({ candidate }) => candidate);
  if (!firstToWait || !risksZone(assessment, candidates)) return proved;
  return safeTogether(assessment, proved.slice(0, proved.indexOf(firstToWait)));
}

function risksZone({ layout }: Assessment, candidates: readonly Candidate[]): boolean {
  const hosts = candidates.map(({ host }) => host).filter(isPresent);
  const load = gather(candidates, ({ host, tasks }) =>
    host && !layout.leaving.has(host) ? [...tasks.map((task) => layout.workloads.ofTask(task)), ...host.assigned] : [],
  );
  return mightLoseZone(layout.room, hosts, load.filter(isPresent));
}
