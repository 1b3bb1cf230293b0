// The proof moves the tasks of one instance after another. ECS moves those of instances that drain together in any order.

import type { Assessment } from '../assess';
import type { Room } from '../placement/room';
import type { Workload } from '../placement/workload';
import { gather, sumOf } from '../util/lists';
import { type Candidate, isBusy } from './candidates';
import type { Disruption } from './method';
import { loadOf, takeRoomOfJustPlaced, withKindLast } from './worst-case';

/** The whole load is placed for each service at risk. Beyond this many tasks in all, a smaller wave is the quicker answer. */
const MOST_PLACED = 5000;

/** A kind of task that might find no room; with `staysIn`, none outside that zone. */
interface Risk {
  readonly kind: Workload;
  readonly staysIn?: string;
}

/** The first so many, since each was proved on top of those before it. One busy instance can always start. */
export function safeTogether(assessment: Assessment, proved: readonly Disruption[]): readonly Disruption[] {
  const busy = proved.filter(({ candidate }) => isBusy(candidate));
  const firstToWait = busy.length > 1 ? busy[Math.ceil(busy.length / 2)] : undefined;
  const candidates = proved.map(({ candidate }) => candidate);
  if (!firstToWait || !isRisky(assessment, candidates)) return proved;
  return safeTogether(assessment, proved.slice(0, proved.indexOf(firstToWait)));
}

/** Whether, if these closed at once and one kind of task moved last, it might find no room, or none in a second zone. */
function isRisky({ layout }: Assessment, candidates: readonly Candidate[]): boolean {
  const { room } = layout;
  const load = gather(candidates, ({ host, tasks }) =>
    host && !layout.leaving.has(host) ? loadOf(layout, host, tasks) : [],
  );
  const kinds = [...new Set(load)];
  const spreadOut = kinds.filter((kind) => zonesOf(room, kind).length > 1);
  const comesTrue = ({ kind, staysIn }: Risk) =>
    withKindLast(room, load, kind, staysIn).some(({ order, tieBreak }) =>
      room.tryOut(() => {
        const allFit = order.every((workload) => room.place(workload, tieBreak));
        return !allFit || (staysIn !== undefined && zonesOf(room, kind).length < 2);
      }),
    );
  return room.tryOut(() => {
    takeRoomOfJustPlaced(layout);
    for (const { host } of candidates) if (host) room.close(host);
    const ofNoRoom = kinds.length > 1 ? kinds.map((kind) => ({ kind })) : [];
    const ofOneZone = gather(spreadOut, (kind) => risksOfOneZone(room, kind));
    const risks = [...ofNoRoom, ...ofOneZone].filter((risk) => !hasAmpleRoom(room, risk, load));
    return risks.length * load.length > MOST_PLACED || risks.some(comesTrue);
  });
}

const zonesOf = (room: Room, { taskGroup }: Workload): string[] => [...room.spreadOf(taskGroup).keys()];

function risksOfOneZone(room: Room, kind: Workload): Risk[] {
  const left = zonesOf(room, kind);
  if (left.length > 1) return [];
  return (left.length > 0 ? left : room.zoneNames()).map((staysIn) => ({ kind, staysIn }));
}

/** There are more places for the task than the whole load could take, with one lost to rounding on each host used. */
function hasAmpleRoom(room: Room, { kind, staysIn }: Risk, load: readonly Workload[]): boolean {
  const others = room.zoneNames().filter((one) => one !== staysIn);
  const isCounted = kind.awsvpc || kind.gpus !== 0 || kind.ports.length > 0;
  const placesOf = ({ cpu, memoryMiB }: Workload) =>
    Math.max(kind.cpu && cpu / kind.cpu, kind.memoryMiB && memoryMiB / kind.memoryMiB, Number(isCounted));
  const hosts = sumOf(others, (one) => room.hostsIn(one));
  const taken = Math.ceil(sumOf(load, placesOf)) + Math.min(hosts, load.length);
  return sumOf(others, (one) => room.slotsIn(one, kind, taken + 1)) > taken;
}
