// The proof moves the tasks of one instance after another. ECS moves those of instances that drain together in any order.

import type { Assessment } from '../assess';
import type { Host } from '../placement/host';
import type { Room } from '../placement/room';
import type { Workload } from '../placement/workload';
import { gather, isPresent, sumOf } from '../util/lists';
import { type Candidate, isBusy } from './candidates';
import type { Disruption } from './method';
import { againstSecondZone, loadOf } from './worst-case';

/** The whole load is placed for each service at risk. Beyond this many tasks in all, a smaller wave is the quicker answer. */
const MOST_PLACED = 5000;

/** The first so many, since each was proved on top of those before it. One busy instance can always start. */
export function safeTogether(assessment: Assessment, proved: readonly Disruption[]): readonly Disruption[] {
  const busy = proved.filter(({ candidate }) => isBusy(candidate));
  const firstToWait = busy.length > 1 ? busy[Math.ceil(busy.length / 2)] : undefined;
  const candidates = proved.map(({ candidate }) => candidate);
  if (!firstToWait || !isRisky(assessment, candidates)) return proved;
  return safeTogether(assessment, proved.slice(0, proved.indexOf(firstToWait)));
}

function isRisky({ layout }: Assessment, candidates: readonly Candidate[]): boolean {
  const hosts = candidates.map(({ host }) => host).filter(isPresent);
  const load = gather(candidates, ({ host, tasks }) =>
    host && !layout.leaving.has(host) ? loadOf(layout, host, tasks) : [],
  );
  return mightLoseZone(layout.room, hosts, load) || mightCrowdOut(layout.room, hosts, load);
}

/** Whether tasks that could go anywhere might take the room of one that cannot, if they moved before it. */
function mightCrowdOut(room: Room, hosts: readonly Host[], load: readonly Workload[]): boolean {
  const zoneNames = room.zoneNames();
  const isConfined = ({ zones, queries }: Workload) =>
    queries.length > 0 || zoneNames.some((zone) => zones?.has(zone) === false);
  const confined = load.filter(isConfined);
  if (confined.length === 0) return false;
  const trial = () => {
    for (const host of hosts) room.close(host);
    for (const workload of load) if (!isConfined(workload)) room.place(workload);
    return !confined.every((workload) => room.place(workload));
  };
  return room.attempt(trial, () => false);
}

/** Whether a service could be left in one zone if these hosts closed at once, and its own tasks moved last. */
function mightLoseZone(room: Room, hosts: readonly Host[], load: readonly Workload[]): boolean {
  const zonesOf = ({ taskGroup }: Workload) => [...room.spreadOf(taskGroup).keys()];
  const tryOut = (trial: () => boolean) => room.attempt(trial, () => false);
  const spreadOut = [...new Set(load)].filter((kind) => zonesOf(kind).length > 1);
  return tryOut(() => {
    for (const host of hosts) room.close(host);
    const atRisk = gather(spreadOut, (kind) => {
      const left = zonesOf(kind);
      if (left.length > 1) return [];
      const staysIn = left.length > 0 ? left : room.zoneNames();
      return staysIn.filter((zone) => !hasAmpleRoomOutside(room, zone, kind, load)).map((zone) => ({ kind, zone }));
    });
    if (atRisk.length * load.length > MOST_PLACED) return true;
    return atRisk.some(({ kind, zone }) =>
      againstSecondZone(room, load, kind, zone).some(({ order, tieBreak }) =>
        tryOut(() => {
          for (const workload of order) room.place(workload, tieBreak);
          return zonesOf(kind).length < 2;
        }),
      ),
    );
  });
}

/** There are more places for the task than the whole load could take, with one lost to rounding on each host used. */
function hasAmpleRoomOutside(room: Room, zone: string, kind: Workload, load: readonly Workload[]): boolean {
  const others = room.zoneNames().filter((one) => one !== zone);
  const isCounted = kind.awsvpc || kind.gpus !== 0 || kind.ports.length > 0;
  const placesOf = ({ cpu, memoryMiB }: Workload) =>
    Math.max(kind.cpu && cpu / kind.cpu, kind.memoryMiB && memoryMiB / kind.memoryMiB, Number(isCounted));
  const hosts = sumOf(others, (one) => room.hostsIn(one));
  const taken = Math.ceil(sumOf(load, placesOf)) + Math.min(hosts, load.length);
  return sumOf(others, (one) => room.slotsIn(one, kind, taken + 1)) > taken;
}
