// The proof that an instance can go: close it, and place its tasks as ECS might in the worst case.

import type { Assessment } from '../assess';
import { describeBuyBack } from '../assess/buy-back';
import type { ManagedGroup } from '../assess/groups';
import type { KeptRoom } from '../assess/service-state';
import { CAUSES, isParked } from '../drain/causes';
import type { Service, Task } from '../model/cluster';
import { isEnteringService, rebalancesZones } from '../model/groups';
import { baseOf, onDemandAmong } from '../model/mix';
import type { Drain } from '../model/records';
import { floorOf, runningTasksOf } from '../model/services';
import { ZoneCounts } from '../model/zone-counts';
import type { Host } from '../placement/host';
import { gather, getOrAdd, isPresent, tally } from '../util/lists';
import type { Candidate } from './candidates';
import { ForecastGuard, holdsExpectedWhenEmpty } from './forecast-guard';
import { HeadroomGuard } from './headroom-guard';
import type { Disruption } from './method';
import { loadOf, moveInTheWorstCase, takeRoomOfJustPlaced } from './worst-case';

/** Runs `work` with a proof of its own, and leaves the layout's room as it found it. */
export const withProof = <T>(assessment: Assessment, work: (proof: Proof) => T): T =>
  assessment.layout.room.tryOut(() => work(new Proof(assessment)));

interface GroupState {
  readonly zones: ZoneCounts;
  /** With those that drain. */
  readonly present: ZoneCounts;
  size: number;
  onDemand: number;
}

/** Removals, each proved on top of those before it. */
export class Proof {
  private readonly groups = new Map<ManagedGroup, GroupState>();
  /** Of services that ECS lets fall to no healthy task: how many tasks are being moved. */
  private readonly moving = new Map<Service, number>();
  /** Hosts that stay, but whose agent is away. */
  private readonly disconnected: readonly Host[];
  private readonly guard: HeadroomGuard;
  private forecastGuard: ForecastGuard | undefined;
  private keptRoom: KeptRoom;

  constructor(private readonly assessment: Assessment) {
    const { hosts, room, leaving } = assessment.layout;
    takeRoomOfJustPlaced(assessment.layout);
    // A launch hook may yet end an instance that it holds.
    const entering = gather(assessment.groups, ({ live }) => live.filter(isEnteringService));
    for (const host of entering.map(({ id }) => hosts.get(id)).filter(isPresent)) room.close(host);
    this.disconnected = [...hosts.values()].filter((host) => !room.isOpen(host) && !leaving.has(host));
    this.keptRoom = assessment.quarantined;
    this.guard = new HeadroomGuard(assessment);
    for (const host of leaving) this.countMoving(host, host.tasks);
  }

  whyAtMinimum({ managed }: Candidate): string | undefined {
    if (!managed || this.stateOf(managed).size > managed.group.min) return undefined;
    return `Group ${managed.name} would be below its minimum of ${managed.group.min}`;
  }

  whyBoughtBack({ managed }: Candidate): string | undefined {
    const { buyBacks, now } = this.assessment;
    const buyBack = managed && buyBacks.get(managed.name);
    if (!buyBack || this.stateOf(managed).size > buyBack.instances) return undefined;
    return describeBuyBack(managed.name, buyBack, now);
  }

  whyUnbalanced({ managed, zone }: Candidate): string | undefined {
    if (!managed || !rebalancesZones(managed.group)) return undefined;
    // A drain that would tilt the zones is taken back in the end, so it is no excuse for another.
    const { zones, present } = this.stateOf(managed);
    return zones.wouldUnbalance(zone, present)
      ? `The zones of group ${managed.name} would be out of balance`
      : undefined;
  }

  /** Takes the instance out of the room and out of its group, or says why it has to stay. */
  remove(
    { candidate, cause, keepsBase }: Disruption,
    successors: readonly Host[] = [],
    onDemandSuccessors = 0,
  ): string | undefined {
    const { managed, member, zone } = candidate;
    const ofBase =
      (CAUSES[cause].scaleIn || keepsBase) && onDemandSuccessors === 0 ? this.whyBelowBase(candidate) : undefined;
    if (ofBase) return ofBase;
    const { room } = this.assessment.layout;
    const reason = room.attempt(
      () => {
        for (const host of successors) room.add(host);
        return this.empty(candidate, CAUSES[cause].scaleIn ? this.guard : undefined);
      },
      (objection) => objection === undefined,
    );
    if (reason || !managed) return reason;
    const state = this.stateOf(managed);
    state.zones.add(zone, -1);
    state.size--;
    state.onDemand += onDemandSuccessors - Number(member?.purchase === 'on-demand');
    return undefined;
  }

  /** Takes it out of the room, but not out of its group. Once empty, it is headroom that no moved task can land on. */
  park({ candidate }: Disruption): string | undefined {
    const reason = this.empty(candidate);
    if (!reason && candidate.host) this.guard.countParked(candidate.host);
    return reason;
  }

  needsParking({ host }: Candidate): boolean {
    if (!host) return false;
    const isFirst = this.guard.parked.size === 0;
    return this.guard.providesHeadroomWhenEmpty(host) || (isFirst && holdsExpectedWhenEmpty(this.assessment, host));
  }

  /** Takes it out of the room only. */
  empty({ host, tasks }: Candidate, guard?: HeadroomGuard): string | undefined {
    const { layout } = this.assessment;
    // The tasks of one that is already draining count as waiting, and have had their turn at the room.
    if (!host || layout.leaving.has(host)) return undefined;
    // A quarantined service needs no room for tasks beyond those that it had when it was last stable.
    const keptRoom = new Map(this.keptRoom);
    const wanted = tasks.filter(({ service }) => {
      const isExtra = (keptRoom.get(service) ?? 0) < 0;
      if (isExtra) tally(keptRoom, service, 1);
      return !isExtra;
    });
    const load = loadOf(layout, host, wanted);
    // Made at the first scale-in, and so after any parking.
    if (guard) this.forecastGuard ??= new ForecastGuard(this.assessment, guard.parked);
    const forecast = guard && this.forecastGuard;
    const placedBefore = layout.room.placedOn.length;
    const reason =
      this.whyLastTasks(host, wanted) ??
      this.whySpreadIsUnsure(host, wanted) ??
      forecast?.whyNoMargin(host, load) ??
      moveInTheWorstCase({ room: layout.room, host, load, guard, expected: forecast?.largest ?? [] }) ??
      forecast?.whyBroken(host, layout.room.placedOn.slice(placedBefore));
    if (reason) return reason;
    this.countMoving(host, wanted);
    this.keptRoom = keptRoom;
    return undefined;
  }

  private whyBelowBase({ managed, member }: Candidate): string | undefined {
    if (!managed || baseOf(managed.group) === 0 || member?.purchase === 'spot') return undefined;
    const { size, onDemand } = this.stateOf(managed);
    const base = baseOf(managed.group);
    const isNeeded = (member?.purchase ? onDemand : size) <= base;
    return isNeeded ? `Group ${managed.name} would be below its On-Demand base of ${base}` : undefined;
  }

  /** The room does not count a task whose agent is away, though it may be what gives its service a second zone. */
  private whySpreadIsUnsure(host: Host, tasks: readonly Task[]): string | undefined {
    const { room } = this.assessment.layout;
    const elsewhere = room.isOpen(host) ? this.disconnected.filter(({ zone }) => zone !== host.zone) : [];
    const task = tasks.find(
      ({ group }) => room.spreadOf(group).size < 2 && elsewhere.some((other) => other.tasksByGroup.has(group)),
    );
    return task && `${task.service} might be left in one zone`;
  }

  private whyLastTasks(host: Host, tasks: readonly Task[]): string | undefined {
    for (const [service, count] of this.withoutMinimum(host, tasks)) {
      if (runningTasksOf(service) - (this.moving.get(service) ?? 0) - count < 1) {
        return `The last task of ${service.name} would stop before its replacement runs`;
      }
    }
    return undefined;
  }

  private countMoving(host: Host, tasks: readonly Task[]): void {
    for (const [service, count] of this.withoutMinimum(host, tasks)) tally(this.moving, service, count);
  }

  /** For each service whose minimum healthy percent allows no task at all: how many of the tasks may be running. */
  private withoutMinimum({ instance }: Host, tasks: readonly Task[]): Map<Service, number> {
    const counts = new Map<Service, number>();
    for (const { service: name = '', stopping, lastStatus } of tasks) {
      const service = this.assessment.layout.workloads.services.get(name);
      if (!service || stopping || service.desired === 0 || floorOf(service) > 0) continue;
      // Only while its agent is there can a task have started since it was listed.
      const isStuck = instance?.agentConnected === false && ['PROVISIONING', 'PENDING'].includes(lastStatus);
      if (!isStuck) tally(counts, service, 1);
    }
    return counts;
  }

  /** The group as it will be once the drains under way have ended. */
  private stateOf(managed: ManagedGroup): GroupState {
    return getOrAdd(this.groups, managed, () => {
      const { group, live, desired } = managed;
      const stays = (drain?: Drain) =>
        !drain || drain.phase === 'undoing' || isParked(drain) || drain.replacesRootVolume;
      const staying = live.filter(({ id }) => stays(this.assessment.drains.get(id)));
      const size = Math.min(desired, live.length) - (live.length - staying.length);
      const [zones, present] = [new ZoneCounts(group.zones, staying), new ZoneCounts(group.zones, live)];
      return { zones, present, size, onDemand: onDemandAmong(group, staying) };
    });
  }
}
