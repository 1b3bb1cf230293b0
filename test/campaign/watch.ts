// What checkers see: the world's ground truth, and each call of ours just before it takes effect.
import { START_TIME } from '../../sim/cloud';
import type { Simulation } from '../../sim/simulate';
import type { GroupView, InstanceView } from '../../sim/world';
import { type Act, actsIn, type Sent } from './acts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const TICK_MS = 5 * SECOND;

/** No write can be made to depend on a read. These are how old a read may be when the write lands. */
export const READ_LASTS_MS = {
  /** Of the group that is resized. */
  group: 4 * SECOND,
  /** Of the instance that is drained or terminated, which takes several calls. */
  instance: 16 * SECOND,
  /** Of the whole cluster, on which a plan rests. */
  cluster: 100 * SECOND,
};

export type Checker = (watch: Watch) => void;

export class Watch {
  readonly violations: string[] = [];
  readonly trace: string[] = [];
  readonly onAct: ((act: Act) => void)[] = [];
  /** Calls whose reply will reach their function. */
  readonly onAnswered: ((call: Sent) => void)[] = [];
  readonly onDisturbed: (() => void)[] = [];
  readonly onTick: (() => void)[] = [];
  /** By EC2 id. */
  readonly spotNoticeAt = new Map<string, number>();
  private readonly changedAt = new Map<string, number>();

  constructor(
    readonly simulation: Pick<Simulation, 'cloud' | 'world' | 'cluster' | 'settings' | 'scenario'> &
      Partial<Simulation>,
  ) {
    const { cloud, world } = simulation;
    const tick = () => {
      for (const listener of this.onTick) listener();
      cloud.clock.after(TICK_MS, tick);
    };
    cloud.clock.after(0, tick);
    cloud.onEvent(({ 'detail-type': type, detail }) => {
      if (type === 'EC2 Spot Instance Interruption Warning')
        this.spotNoticeAt.set(`${detail['instance-id']}`, this.now);
    });
    world.onInstanceLaunched(({ id, zone, purchase }) => this.note(`${id} launches in ${zone}, ${purchase}`));
    world.onInstanceEnded(({ id, tasks }, cause) => this.note(`${id} ends (${cause}) with ${tasks.size} tasks`));
  }

  get now(): number {
    return this.simulation.cloud.clock.now();
  }

  get instances(): InstanceView[] {
    return [...this.simulation.cluster.instances.values()];
  }

  get staleReadMs(): number {
    return this.simulation.scenario.behaviours.staleReadMs ?? 0;
  }

  /** A call of ours is about to reach its service. */
  see(call: Sent): void {
    for (const act of actsIn(call, this.simulation.cluster)) {
      if (act.kind !== 'heartbeat') this.note(`${call.caller}: ${act.summary}`);
      for (const listener of this.onAct) listener(act);
    }
  }

  note(line: string): void {
    this.trace.push(`${((this.now - START_TIME) / MINUTE).toFixed(2).padStart(6)} ${line}`);
  }

  fail(rule: string, what: string): void {
    this.violations.push(`${rule}: ${what}`);
    this.note(`BROKEN ${rule}: ${what}`);
  }

  /** Someone else has changed these instances, groups or services. */
  disturb(...subjects: string[]): void {
    for (const subject of [...subjects, 'anything']) this.changedAt.set(subject, this.now);
    for (const listener of this.onDisturbed) listener();
  }

  disturbedAt(subject = 'anything'): number {
    return this.changedAt.get(subject) ?? 0;
  }

  /** Whether what happened at that time may have been missed by a read of this age, given that reads may be stale. */
  isTooRecent(at: number | undefined, readLastsMs: number): boolean {
    return at !== undefined && this.now - at <= readLastsMs + this.staleReadMs;
  }

  /** Nobody but us means to end it. */
  isChosen(instance: InstanceView): boolean {
    return !isEnding(instance) && !this.spotNoticeAt.has(instance.id);
  }

  /** Samples a condition, and tells since when it has held without a break. Undefined while it does not hold. */
  track(holds: (instance: InstanceView) => unknown): (instance: InstanceView) => number | undefined {
    const since = new WeakMap<InstanceView, number>();
    const sample = (instance: InstanceView) => {
      if (!holds(instance)) since.delete(instance);
      else if (!since.has(instance)) since.set(instance, this.now);
      return since.get(instance);
    };
    this.onTick.push(() => this.instances.forEach(sample));
    return sample;
  }
}

/** Its group is about to end whatever runs on it. */
export const isEnding = ({ lifecycleState }: InstanceView) => /^(Terminat|ReplacingRootVolume)/.test(lifecycleState);

export const workOn = ({ tasks }: InstanceView) => [...tasks].filter(({ daemon }) => !daemon);

export const liveIn = ({ members }: GroupView) =>
  [...members].filter(({ lifecycleState }) => /^(Pending|InService)$|RootVolume/.test(lifecycleState));

export const isSteered = (group: GroupView | undefined) =>
  group?.spec.provider?.managedScaling === true &&
  !(group.tags['ecs-headroom:takeover'] && group.isSuspended('AlarmNotification'));

export const ecsManagesProtection = (group: GroupView | undefined) => group?.spec.provider?.managedProtection === true;
