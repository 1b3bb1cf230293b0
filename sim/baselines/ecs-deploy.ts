// The autoscaler of in4it/ecs-deploy, with LargestContainerUp, LargestContainerDown and Polling on.
// In its favour, it always sees the cluster as it is, and the events of one second wake it once.
import { parseSettings, type Settings } from '../../lambdas/core/settings';
import type { GroupView, InstanceView, ServiceView, Size } from '../world';
import { MINUTE } from '../world/names';
import { canRun, everyMinute, groupsFor, liveMembers, resize, type Stage } from './baseline';
import { drainOnTermination } from './ecs-deploy-drain';

type Direction = 'up' | 'down';
type Timers = Pick<Settings, 'upStrategy' | `${Direction}${'CooldownMinutes' | 'Periods' | 'IntervalSeconds'}`>;

const EVENT_DELAY_MS = 1000;
const POLLS_BEFORE_RETRY = 5;
const NO_ROOM = /unable to place a task because no container instance met all of its requirements.*has insufficient/s;

export function startEcsDeploy(stage: Stage, settings: Settings): void {
  const { cloud, cluster } = stage;
  // It gets the timers that were given, but its own defaults, which are ours without `optimizeFor`.
  const timers = parseSettings({ ...settings, optimizeFor: undefined }, { headroomTasks: 1 });
  const scalers = [...cluster.groups.values()].map((group) => new GroupScaler(stage, group, timers));
  const specs = scalers.map(({ group }) => group.spec);
  const scalerOf = ({ spec, taskSpec }: ServiceView) => {
    const [first] = groupsFor(specs, { ...spec, ...taskSpec });
    return scalers.find(({ group }) => group.spec === first);
  };
  drainOnTermination(stage);

  let isAwake = false;
  cloud.onEvent((event) => {
    if (isAwake || event['detail-type'] !== 'ECS Container Instance State Change') return;
    isAwake = true;
    cloud.clock.after(EVENT_DELAY_MS, () => {
      isAwake = false;
      for (const scaler of scalers) scaler.decide();
    });
  });

  const shortPolls = new Map<string, number>();
  let polledAt = -Infinity;
  everyMinute(cloud, 'ecs-deploy', () => {
    for (const service of cluster.services.values()) {
      const polls =
        service.running < service.desired || service.waiting > 0 ? (shortPolls.get(service.name) ?? 0) + 1 : 0;
      const events =
        polls === 0
          ? []
          : service.events.filter(({ at }, age) => at > polledAt || (age === 0 && polls === POLLS_BEFORE_RETRY));
      const complaints = events.filter(({ message }) => NO_ROOM.test(message));
      for (const _ of complaints) scalerOf(service)?.step('up', `ECS found no room for a task of ${service.name}`);
      shortPolls.set(service.name, complaints.length > 0 ? 0 : polls);
    }
    polledAt = cloud.clock.now();
    // Real agents reconnect now and then, which wakes it on a quiet cluster too. Simulated ones do not.
    for (const scaler of scalers) if (scaler.isAtRest()) scaler.decide();
  });
}

class GroupScaler {
  private actedAt = -Infinity;
  private pending: { readonly direction: Direction } | undefined;

  constructor(
    private readonly stage: Stage,
    readonly group: GroupView,
    private readonly timers: Timers,
  ) {}

  isAtRest(): boolean {
    return liveMembers(this.group).filter(({ status }) => status === 'ACTIVE').length === this.group.desired;
  }

  decide(): void {
    const { group } = this;
    const zone = group.desired < group.max ? this.zoneWithoutRoom() : undefined;
    if (zone && this.hasCooled('up')) {
      const reason = `no instance in ${zone} has room for the largest task`;
      // An immediate scale-up is not stored, so it starts no cooldown.
      if (this.timers.upStrategy === 'immediately') resize(this.stage, group, group.desired + 1, reason);
      else this.confirm('up', reason, () => this.zoneWithoutRoom() !== undefined);
    }
    const isSpare = () => this.hasSpareInstance() && !this.services().some(({ deploying }) => deploying);
    const allRun = () => this.services().every(({ running, desired, pending }) => running === desired && pending === 0);
    if (!zone && group.desired > group.min && this.hasCooled('down') && isSpare()) {
      this.confirm('down', 'every zone has a whole instance to spare', () => isSpare() && allRun());
    }
  }

  step(direction: Direction, reason: string): void {
    resize(this.stage, this.group, this.group.desired + (direction === 'up' ? 1 : -1), reason);
    this.actedAt = this.stage.cloud.clock.now();
    this.pending = undefined;
  }

  private confirm(direction: Direction, reason: string, holds: () => boolean): void {
    if (this.pending?.direction === direction) return;
    const pending = { direction };
    this.pending = pending;
    const check = (checksLeft: number) =>
      this.stage.cloud.clock.after(this.timers[`${direction}IntervalSeconds`] * 1000, () => {
        if (this.pending !== pending) return;
        if (!holds()) this.pending = undefined;
        else if (checksLeft > 1) check(checksLeft - 1);
        else this.step(direction, reason);
      });
    check(this.timers[`${direction}Periods`]);
  }

  private hasCooled(direction: Direction): boolean {
    return this.stage.cloud.clock.now() - this.actedAt >= this.timers[`${direction}CooldownMinutes`] * MINUTE;
  }

  private services(): ServiceView[] {
    return [...this.stage.cluster.services.values()].filter(({ spec }) => !spec.daemon && !spec.fargate);
  }

  /** The most CPU and the most memory, though they may be of different services. */
  private largest(resource: keyof Size): number {
    const able = this.services().filter(({ taskSpec }) => canRun(this.group.spec, taskSpec));
    return able.reduce((most, { taskSpec }) => Math.max(most, taskSpec[resource]), 0);
  }

  private activeByZone(): Map<string, InstanceView[]> {
    const zones = new Map<string, InstanceView[]>();
    for (const member of this.group.members) {
      if (member.status === 'ACTIVE') zones.set(member.zone, [...(zones.get(member.zone) ?? []), member]);
    }
    return zones;
  }

  private zoneWithoutRoom(): string | undefined {
    const [cpu, memory] = [this.largest('cpu'), this.largest('memory')];
    const hasRoom = ({ remaining }: InstanceView) => remaining.cpu > cpu && remaining.memory > memory;
    return [...this.activeByZone()].find(([, instances]) => !instances.some(hasRoom))?.[0];
  }

  private hasSpareInstance(): boolean {
    const zones = [...this.activeByZone().values()];
    const isSpare = (resource: keyof Size) => {
      const margin = Math.ceil(this.largest(resource) * 1.5);
      return zones.every((instances) => {
        const free = instances.reduce((sum, { remaining }) => sum + remaining[resource], 0);
        return free >= (instances[0]?.registered[resource] ?? 0) + margin;
      });
    };
    return zones.length > 0 && isSpare('cpu') && isSpare('memory');
  }
}
