import type { Task as TaskReply, TaskStopCode } from '@aws-sdk/client-ecs';
import type { Cluster } from '../cluster';
import type { Instance } from '../ec2/instance';
import { type Load, NO_LOAD } from '../meter';
import { arnOf, HOUR, SECOND } from '../names';
import type { PlacementSpec, TaskSpec } from '../spec';
import type { TaskView } from '../views';
import { describeTask } from './describe-task';
import { parseQuery, type Query } from './query';
import type { Deployment, Service } from './service';

export const DRAINING_REASON = 'container instance is in DRAINING state';
const HEALTHY_AFTER_MS = 40 * SECOND;
const CRASH_AFTER_MS = 10 * SECOND;
const BAD_IMAGE_CRASH_MS = 120 * SECOND;

export interface Revision {
  readonly arn: string;
  readonly family: string;
  readonly number: number;
  readonly spec: TaskSpec;
}

/** All that placement needs to know of a task. Like tasks share one. */
export interface Demand {
  readonly cluster: Cluster;
  readonly revision: Revision;
  readonly placement: PlacementSpec;
  readonly group: string;
  readonly queries: readonly Query[];
  readonly runSeconds?: number;
}

/** Only an awsvpc task has subnets to keep it in its zones. Any other needs a constraint. */
export function constraintsOf({ memberOf = [], zones }: PlacementSpec, { awsvpc }: TaskSpec): readonly string[] {
  return zones && !awsvpc ? [...memberOf, `attribute:ecs.availability-zone in [${zones.join(', ')}]`] : memberOf;
}

export function demandOf(cluster: Cluster, revision: Revision, placement: PlacementSpec, group: string): Demand {
  return { cluster, revision, placement, group, queries: constraintsOf(placement, revision.spec).map(parseQuery) };
}

export class Task implements TaskView {
  readonly arn: string;
  readonly spec: TaskSpec;
  readonly service: Service | undefined;
  readonly createdAt: number;
  instance: Instance | undefined;
  lastStatus: TaskView['lastStatus'] = 'PROVISIONING';
  desiredStatus: TaskView['desiredStatus'] = 'RUNNING';
  startedAt: number | undefined;
  stoppedAt: number | undefined;
  ending: { readonly at: number; readonly code: TaskStopCode; readonly reason: string } | undefined;
  exitCode = 0;
  protectedUntil = 0;
  version = 0;
  private reply: TaskReply | undefined;
  private load: Load = NO_LOAD;
  private cancelNextStep: (() => void) | undefined;

  constructor(
    readonly demand: Demand,
    readonly deployment?: Deployment,
    readonly provider: string | undefined = undefined,
  ) {
    const { cluster } = demand;
    this.arn = arnOf('ecs', `task/${cluster.name}/${cluster.region.hexId(32)}`);
    const { spec } = demand.revision;
    // An awsvpc task listens on its own interface, and takes no port of its host.
    this.spec = spec.awsvpc && spec.ports ? { ...spec, ports: [] } : spec;
    this.service = deployment?.service;
    this.createdAt = cluster.settled ? this.now : this.now - HOUR;
    cluster.tasks.set(this.arn, this);
    this.service?.count(this, 1);
  }

  get daemon(): boolean {
    return this.service?.spec.daemon === true;
  }

  get protected(): boolean {
    return this.now < this.protectedUntil;
  }

  get draining(): boolean {
    return this.instance?.status === 'DRAINING';
  }

  get healthy(): boolean {
    return this.lastStatus === 'RUNNING' && this.now >= (this.startedAt ?? this.now) + HEALTHY_AFTER_MS;
  }

  describe(): TaskReply {
    this.reply ??= describeTask(this);
    return this.reply;
  }

  /** Gives up in PROVISIONING after this long. */
  wait(milliseconds: number, reason: () => string): void {
    this.become('PROVISIONING');
    this.next(milliseconds, () => {
      // A service asks again, whereas a standalone task is lost.
      if (!this.service) this.demand.cluster.meter.counts.tasksRefused++;
      this.finish('TaskFailedToStart', `TaskFailedToStart: ${reason()}`);
    });
  }

  /** Without an instance, on Fargate. */
  start(instance: Instance | undefined): void {
    this.instance = instance;
    this.become('PENDING');
    instance?.hold(this);
    const startMs = (this.spec.startSeconds ?? 10) * SECOND;
    const failure = this.startFailure;
    if (failure) this.next(Math.max(SECOND, startMs), () => this.finish('TaskFailedToStart', failure));
    else if (this.demand.cluster.settled) this.next(startMs, () => this.run(this.now));
    else this.run(this.spec.fails ? this.now : this.createdAt);
  }

  crash(): void {
    if (this.lastStatus === 'RUNNING') this.next(0, () => this.exit(1));
  }

  exitAfter(milliseconds: number): void {
    this.next(milliseconds, () => this.exit(0));
  }

  stop(reason: string, code: TaskStopCode = 'ServiceSchedulerInitiated'): void {
    if (this.ending) return;
    this.ending = { at: this.now, code, reason };
    if (reason === DRAINING_REASON && this.service && !this.daemon) this.demand.cluster.meter.noteMove(this.service);
    const { deregistrationSeconds = 0, stopSeconds = 30 } = this.spec;
    const finish = () => this.finish(code, reason);
    const stopContainers = () => {
      this.become('STOPPING');
      this.next(stopSeconds * SECOND, finish);
    };
    if (this.lastStatus !== 'RUNNING') {
      this.become(this.lastStatus);
      this.next(0, finish);
    } else if (deregistrationSeconds > 0) {
      this.become('DEACTIVATING');
      this.next(deregistrationSeconds * SECOND, stopContainers);
    } else stopContainers();
  }

  finish(code: TaskStopCode, reason: string): void {
    if (this.lastStatus === 'STOPPED') return;
    const exitedBadly = code === 'EssentialContainerExited' && (this.exitCode !== 0 || !this.healthy);
    const failed = !this.ending && (code === 'TaskFailedToStart' || exitedBadly);
    this.cancelNextStep?.();
    this.ending ??= { at: this.now, code, reason };
    this.stoppedAt = this.now;
    this.become('STOPPED');
    this.demand.cluster.retire(this);
    if (failed) this.service?.noteFailure(this);
    // A job that would fail anywhere says nothing of the policy, and one that the queue gave up on counts as refused.
    if (!this.service && this.instance && !this.spec.fails && (code === 'TaskFailedToStart' || this.exitCode !== 0))
      this.demand.cluster.meter.counts.jobsFailed++;
    this.instance?.release(this);
    if (this.instance) this.demand.cluster.scheduler.reconsider(this.instance);
  }

  private get now(): number {
    return this.demand.cluster.region.now;
  }

  private get fails(): TaskSpec['fails'] {
    return this.spec.fails ?? this.service?.outage;
  }

  private get startFailure(): string | undefined {
    if (this.fails === 'start') return 'CannotPullContainerError: image not found';
    if (this.instance?.build.fails === 'tasks') return 'CannotStartContainerError: the runtime is misconfigured';
    const isImpaired = this.instance?.impaired && this.demand.cluster.settled;
    return isImpaired ? 'CannotCreateContainerError: the container runtime did not respond' : undefined;
  }

  private run(since: number): void {
    this.startedAt = since;
    this.become('RUNNING');
    const { service } = this;
    const lifeMs = (this.demand.runSeconds ?? this.spec.exitsAfterSeconds ?? Infinity) * SECOND;
    if (this.fails === 'crash') this.next(CRASH_AFTER_MS, () => this.exit(1));
    else if (service && !this.healthy && lifeMs > HEALTHY_AFTER_MS) {
      this.next(HEALTHY_AFTER_MS, () => {
        service.noteHealthy(this);
        if (lifeMs < Infinity) this.exitAfter(lifeMs - HEALTHY_AFTER_MS);
      });
    } else if (lifeMs < Infinity) this.exitAfter(lifeMs);
    if (this.instance?.build.fails === 'crash')
      this.demand.cluster.region.after(BAD_IMAGE_CRASH_MS, () => this.crash());
    service?.noteStart();
  }

  private exit(code: number): void {
    this.exitCode = code;
    this.finish('EssentialContainerExited', 'Essential container in task exited');
  }

  /** ECS learns of a task's progress from the agent, and so not while that is disconnected. */
  private next(milliseconds: number, step: () => void): void {
    this.cancelNextStep?.();
    const { version } = this;
    const report = () => {
      if (this.version === version) step();
    };
    this.cancelNextStep = this.demand.cluster.region.after(milliseconds, () => {
      if (this.instance?.agentConnected === false) this.instance.unreported.push(report);
      else report();
    });
  }

  private become(status: TaskView['lastStatus']): void {
    const { cluster } = this.demand;
    this.service?.count(this, -1);
    this.lastStatus = status;
    this.desiredStatus = this.ending ? 'STOPPED' : 'RUNNING';
    this.service?.count(this, 1);
    if (status === 'PROVISIONING' && !this.ending) cluster.provisioning.add(this);
    else cluster.provisioning.delete(this);
    this.version++;
    this.reply = undefined;
    this.instance?.description.outdate();
    if (this.service) this.service.changed();
    else this.reportLoad();
    const isSilent = status === 'PROVISIONING' && !this.ending && !cluster.region.behaviours.queuedTasksSendEvents;
    if (cluster.settled && !isSilent) cluster.announce('ECS Task State Change', this.arn, this.describe());
  }

  private reportLoad(): void {
    const { cpu, memory } = this.spec;
    const load =
      this.ending || this.demand.placement.fargate ? NO_LOAD : { cpu, memory, waiting: this.instance ? 0 : 1 };
    const { meter } = this.demand.cluster;
    meter.changeLoad(this.load, load);
    if (load.waiting !== this.load.waiting) meter.noteQueued(this.demand, load.waiting - this.load.waiting);
    this.load = load;
  }
}
