// Which instances are spare: as many as can be proved so, the best saving first.
import type { Assessment } from '../../../assess';
import type { ManagedGroup } from '../../../assess/groups';
import { onItsWay } from '../../../assess/groups';
import { LONGEST_ECS_BACKOFF_MS } from '../../../assess/storms/evidence';
import { gather } from '../../../util/lists';
import { plural } from '../../../util/words';
import type { Candidate } from '../../candidates';
import { candidatesIn, isBusy } from '../../candidates';
import type { Disruption, Held, Proposal } from '../../method';
import { select } from '../../select';
import { bestSavingFirst, emptiestFirst } from './ranking';

export interface Search {
  /** Consider only these. */
  readonly among?: ReadonlySet<string>;
  /** Those that may be parked first, as far as their zones need it. */
  readonly mayPark?: (candidate: Required<Candidate>) => boolean;
  /** A further reason to keep an instance. */
  readonly whyKept?: (candidate: Required<Candidate>) => string | undefined;
  readonly most?: number;
}

export const searchAmong = ({ spare = [], toPark = [] }: Held): Search => ({
  among: new Set([...spare, ...toPark]),
  mayPark: ({ id }) => toPark.includes(id),
});

export function findSpare(assessment: Assessment, search: Search): Proposal {
  const proposed = proposalsOf(assessment, search);
  const { chosen, kept } = select(assessment, proposed.disruptions, { most: search.most });
  const keptByEcs = search.among
    ? undefined
    : assessment.groups.find((one) => ecsWouldKeepAll(assessment, one, chosen));
  if (!keptByEcs) return { disruptions: chosen, kept: new Map([...(proposed.kept ?? []), ...kept]) };
  const whyNotShrunk = `ECS keeps spare instances in group ${keptByEcs.name} for its target capacity`;
  const groups = assessment.groups.map((managed) => (managed === keptByEcs ? { ...managed, whyNotShrunk } : managed));
  return findSpare({ ...assessment, groups }, search);
}

/** Not proved yet. */
export function proposalsOf(assessment: Assessment, { among, mayPark, whyKept }: Search): Proposal {
  const kept = new Map<string, string>();
  const whyNoMoves = whyRoomIsPromised(assessment);
  const candidates = gather(assessment.groups, (managed) =>
    candidatesIn(assessment, managed, ({ id }) => among?.has(id) ?? true),
  ).filter((candidate) => {
    const reason =
      whyNotSpare(assessment, candidate) ?? (isBusy(candidate) ? whyNoMoves : undefined) ?? whyKept?.(candidate);
    if (reason) kept.set(candidate.id, reason);
    return !reason;
  });
  const byLoad = emptiestFirst(candidates);
  const parkings = mayPark ? byLoad.filter(mayPark).map(parkingOf) : [];
  return { disruptions: [...parkings, ...bestSavingFirst(assessment, byLoad).map(scaleInOf)], kept };
}

function whyNotSpare(
  { layout, groups, launches }: Assessment,
  { managed, host }: Required<Candidate>,
): string | undefined {
  const { name, whyNotShrunk, directLaunches, memory } = managed;
  if (whyNotShrunk) return whyNotShrunk;
  if (onItsWay(managed) + directLaunches.onTheirWay.length > 0) return `Group ${name} has instances on their way`;
  // Without it the launch could not be judged, and would be made again.
  const trial = launches.find(
    (one) => one.group === name && one.awaited && one.waitingTasksOf && one.at < host.registeredAt,
  );
  if (trial) return `It was launched for ${trial.waitingTasksOf}, whose tasks still wait`;
  if (memory.replacing) return `Group ${name} is having instances replaced`;
  if (groups.some((other) => other.memory.replacing?.found?.groups.includes(name))) {
    return `Group ${name} has successors for another group's instances`;
  }
  return layout.room.isOpen(host)
    ? undefined
    : (layout.unreliable.get(host) ?? 'Its agent is disconnected, or it is not ACTIVE');
}

/** The proof places waiting tasks first. But while ECS backs off from them, moved tasks get to a new instance sooner. */
function whyRoomIsPromised({ layout, overdue, now }: Assessment): string | undefined {
  const young = [...layout.hosts.values()].filter(({ registeredAt }) => now - registeredAt < LONGEST_ECS_BACKOFF_MS);
  const waiting = gather(young, ({ assigned }) => assigned).find(({ name }) => overdue.has(name));
  return waiting && `Tasks of ${waiting.name} wait for ECS to try again, and moved tasks could take their room`;
}

/** Below a target capacity of 100, managed scaling wants empty instances, and draining those only moves tasks about. */
function ecsWouldKeepAll(assessment: Assessment, managed: ManagedGroup, chosen: readonly Disruption[]): boolean {
  const going = managed.assisted ? chosen.filter(({ candidate }) => candidate.managed === managed).length : 0;
  if (going === 0) return false;
  const size = candidatesIn(assessment, managed).length;
  return Math.ceil(((size - going) * 100) / (managed.group.provider?.targetCapacity ?? 100)) >= size;
}

function scaleInOf(candidate: Required<Candidate>): Disruption {
  const { managed, tasks } = candidate;
  const reason = tasks.length > 0 ? `There is room elsewhere for its ${plural(tasks.length, 'task')}` : 'It is empty';
  return { candidate, cause: managed.assisted ? 'assist' : 'scaleIn', reason };
}

const parkingOf = (candidate: Candidate): Disruption => ({
  candidate,
  cause: 'park',
  reason: 'It is parked, so that moved tasks leave it free as headroom',
});
