// The world as drivers, policies and checkers see it: live objects, to read only. Times are epoch milliseconds.
import type { Behaviours } from './behaviours';
import type { MeterView } from './figures';
import type { DeploySpec, GroupSpec, ImageFault, Purchase, RunTaskSpec, ServiceSpec, Tags, TaskSpec } from './spec';

export interface Size {
  readonly cpu: number;
  readonly memory: number;
}

export interface InstanceTypeView {
  readonly name: string;
  readonly vcpus: number;
  readonly memoryMiB: number;
  readonly gpus: number;
  readonly architecture: 'x86_64' | 'arm64';
  readonly networkInterfaces: number;
  /** The awsvpc tasks that it holds with a trunk interface, if it supports one. */
  readonly trunkedTasks?: number;
  readonly usdPerHour: number;
  readonly registers: Size;
}

export interface InstanceView {
  readonly id: string;
  readonly zone: string;
  readonly type: InstanceTypeView;
  readonly purchase: Purchase;
  readonly launchedAt: number;
  readonly state: 'pending' | 'running' | 'terminated';
  /** Undefined while it is in no group. */
  readonly group: GroupView | undefined;
  /** Pending, InService, Standby, Terminating, Terminating:Wait, Terminating:Proceed or Terminating:Retained. */
  readonly lifecycleState: string;
  readonly protectedFromScaleIn: boolean;
  /** The container instance's. */
  readonly arn: string;
  /** Undefined until it registers. */
  readonly status: 'ACTIVE' | 'DRAINING' | 'INACTIVE' | undefined;
  readonly agentConnected: boolean;
  readonly impaired: boolean;
  /** Its group has marked it so. */
  readonly unhealthy: boolean;
  readonly registeredAt: number;
  /** Its group launches another image by now, or AWS will retire it. */
  readonly isOutdated: boolean;
  /** `fails` says what is wrong with its image. */
  readonly build: { readonly fails?: ImageFault };
  readonly registered: Size;
  readonly remaining: Size;
  /** Those that have not STOPPED. */
  readonly tasks: ReadonlySet<TaskView>;
}

export interface TaskView {
  readonly arn: string;
  readonly spec: TaskSpec;
  /** Undefined for a standalone task. */
  readonly service: ServiceView | undefined;
  readonly daemon: boolean;
  /** Undefined on Fargate, and while it waits in PROVISIONING. */
  readonly instance: InstanceView | undefined;
  readonly provider: string | undefined;
  readonly lastStatus: 'PROVISIONING' | 'PENDING' | 'RUNNING' | 'DEACTIVATING' | 'STOPPING' | 'STOPPED';
  readonly desiredStatus: 'RUNNING' | 'STOPPED';
  readonly protected: boolean;
}

export interface ServiceView {
  readonly name: string;
  readonly spec: ServiceSpec;
  /** The primary deployment's revision. */
  readonly taskSpec: TaskSpec;
  readonly desired: number;
  readonly running: number;
  readonly pending: number;
  /** Desired tasks that have no instance. */
  readonly waiting: number;
  readonly deploying: boolean;
  readonly scalerSuspended: boolean;
  /** How an incident makes its tasks fail, while one does. */
  readonly outage: TaskSpec['fails'];
  /** Those that have not STOPPED. */
  readonly tasks: ReadonlySet<TaskView>;
  /** Newest first. */
  readonly events: readonly { readonly at: number; readonly message: string }[];
}

export interface GroupView {
  readonly name: string;
  readonly spec: GroupSpec;
  readonly zones: readonly string[];
  readonly min: number;
  readonly max: number;
  readonly desired: number;
  readonly tags: Tags;
  /** 100 without a mixed instances policy. */
  readonly onDemandPercent: number;
  /** Terminating ones included. */
  readonly members: ReadonlySet<InstanceView>;
  readonly hooks: ReadonlyMap<string, unknown>;
  isSuspended(process: string): boolean;
}

/** `terminate-call` is TerminateInstanceInAutoScalingGroup, `ec2-call` TerminateInstances, `scale-in` a lowered size. */
export type EndCause =
  'terminate-call' | 'ec2-call' | 'scale-in' | 'rebalance' | 'mix-change' | 'refresh' | 'unhealthy' | 'spot';

/** A call that changed something, or tried to and was refused with `error`. */
export interface Write {
  readonly service: string;
  readonly action: string;
  readonly input: unknown;
  readonly error?: string;
}

export interface BucketUse {
  readonly burst: number;
  readonly refillPerSecond: number;
  /** The most calls in any 60 s. */
  readonly peakPerMinute: number;
  readonly throttled: number;
}

/** Services and groups go by name, instances by EC2 id, tasks by ARN. An unknown one throws. */
export interface ClusterHandle {
  readonly name: string;
  readonly arn: string;
  readonly meter: MeterView;
  readonly behaviours: Behaviours;
  /** Launched and not yet terminated, whether registered or not. */
  readonly instances: ReadonlyMap<string, InstanceView>;
  /** Those that have not STOPPED. */
  readonly tasks: ReadonlyMap<string, TaskView>;
  /** Those that wait in PROVISIONING for an instance. */
  readonly provisioning: ReadonlySet<TaskView>;
  readonly services: ReadonlyMap<string, ServiceView>;
  readonly groups: ReadonlyMap<string, GroupView>;

  addGroup(spec: GroupSpec): GroupView;
  addService(spec: ServiceSpec): ServiceView;
  /** Ends the set-up: the desired instances are registered and the tasks that fit are running, with no event sent. */
  settle(): void;

  setDesired(service: string, count: number): void;
  /** What the service's scaler raises its count to from now on. */
  setScalerDemand(service: string, count: number): void;
  deploy(service: string, changes?: DeploySpec): void;
  /** `failures` has a reason, such as `RESOURCE:CPU`, for each task that found no room. */
  runTask(spec: RunTaskSpec): { tasks: TaskView[]; failures: string[] };
  stopTask(task: string): void;
  /** For 120 minutes by default; 0 lifts it. */
  protectTask(task: string, minutes?: number): void;

  disconnectAgent(instance: string): void;
  reconnectAgent(instance: string): void;
  /** ECS reports its container runtime as IMPAIRED, and no new task starts on it. */
  impairInstance(instance: string, isImpaired?: boolean): void;
  drainByHand(instance: string): void;
  activateByHand(instance: string): void;
  protectInstance(instance: string, isProtected?: boolean): void;
  enterStandby(instance: string): void;
  exitStandby(instance: string): void;
  /** Its group reports it as Unhealthy, and has not begun to replace it. */
  markUnhealthy(instance: string): void;
  /** As the group does with an unhealthy instance: through its hooks, and with a replacement. */
  terminateInstance(instance: string): void;
  /** As an instance refresh may: through the termination hooks, after which it restarts and is back in service. */
  replaceRootVolume(instance: string): void;
  /** Sends the notice, and ends the instance two minutes later. */
  interruptSpot(instance: string): void;
  recommendRebalance(instance: string): void;

  /** As an operator or another scaler would. Raising `desired` counts as a launch call. */
  resizeGroup(group: string, size: { min?: number; max?: number; desired?: number }): void;
  /** As ECS's scaling policy does, which the `Cause` of the group's activities then names. */
  resizeByPolicy(group: string, desired: number): void;
  /** False resumes it. */
  suspendProcess(group: string, process: string, isSuspended?: boolean): void;
  /** Undefined removes the tag. */
  setGroupTag(group: string, key: string, value: string | undefined): void;
  /** Replaces the group's instances, one at a time. */
  startRefresh(group: string): void;
}

export interface Listeners {
  /** Its instance ended under it. Daemons are not reported. */
  taskKilled: (task: TaskView, instance: InstanceView, cause: EndCause) => void;
  /** Called while its tasks are still on it. */
  instanceEnded: (instance: InstanceView, cause: EndCause) => void;
  instanceLaunched: (instance: InstanceView) => void;
  drain: (instance: InstanceView, by: 'api' | 'hand' | 'ecs') => void;
  write: (write: Write) => void;
}
