// What we know of one cluster at one moment. Times are epoch milliseconds. Everything here is plain JSON.

export interface Size {
  /** 1,024 to a vCPU. */
  readonly cpu: number;
  readonly memoryMiB: number;
}

/** All that an instance has for tasks. */
export interface Capacity extends Size {
  readonly gpus: number;
  /** Set where its GPU is a part of a physical one, as on a G6f. */
  readonly gpuFraction?: number;
  /** Of each GPU, for tasks that share one. Zero where ECS cannot share them, and absent if unknown. */
  readonly gpuMemoryMiB?: number;
}

export interface GpuNeed {
  /** A fraction or a share of a GPU counts as one here. */
  readonly gpus: number | 'all';
  /** It asks for a fractional GPU of at least this size. */
  readonly gpuFraction?: number;
  /** It shares a GPU through NVIDIA MPS, and takes this much of its memory. */
  readonly gpuMemoryMiB?: number;
}

export type Port = `${'tcp' | 'udp'}/${number}`;
export type Purchase = 'spot' | 'on-demand';
export type Attributes = Readonly<Record<string, string>>;
export type Tags = Readonly<Record<string, string>>;

export interface Constraints {
  readonly distinctInstance: boolean;
  /** Expressions in the cluster query language. */
  readonly memberOf: readonly string[];
}

/** What one task reserves on an instance, and demands of it. */
export interface TaskDefinition extends Size, GpuNeed, Constraints {
  readonly arn: string;
  /** Set where it has several containers, since a task's override replaces the GPUs of only one. */
  readonly gpusByContainer?: Readonly<Record<string, GpuNeed>>;
  /** Fixed host ports. Dynamic ones and those of awsvpc tasks reserve nothing. */
  readonly ports: readonly Port[];
  readonly awsvpc: boolean;
  readonly os?: 'linux' | 'windows';
  /** As the `ecs.cpu-architecture` attribute spells it. */
  readonly architecture?: string;
  readonly requiredAttributes: readonly string[];
  /** Names a volume that it writes to, and whose data would end with its instance. */
  readonly localData?: string;
}

/** A container instance. */
export interface Instance {
  /** The EC2 id. */
  readonly id: string;
  readonly arn: string;
  readonly zone: string;
  readonly type: string;
  /** ACTIVE, DRAINING, or a transient state such as REGISTERING. */
  readonly status: string;
  readonly agentConnected: boolean;
  /** ECS's health check finds its container runtime, or an accelerator, IMPAIRED. */
  readonly impaired?: boolean;
  readonly agentVersion?: string;
  readonly registeredAt: number;
  readonly capacityProvider?: string;
  /** An attribute without a value holds the empty string. */
  readonly attributes: Attributes;
  readonly registered: Size;
  readonly remaining: Size;
  /** Absent when ECS reports no GPU resource. */
  readonly gpus?: {
    readonly registered: number;
    /** Those that no task uses. */
    readonly remaining?: number;
    /** Of each GPU. This and the next are absent where ECS cannot share them. */
    readonly memoryMiB?: number;
    /** What is left on each GPU that tasks share. */
    readonly sharedFreeMiB?: readonly number[];
  };
  /** Held by the agent and the OS from the start. */
  readonly reservedPorts: readonly Port[];
  /** The reserved ports and those of tasks. */
  readonly takenPorts: readonly Port[];
  /** Running and pending tasks, by ECS's count. */
  readonly taskCount: number;
  readonly version: number;
}

/** A rolling deployment or a task set: some number of tasks of one revision. */
export interface Deployment {
  readonly id: string;
  readonly kind: 'rolling' | 'taskSet';
  /** PRIMARY, ACTIVE, DRAINING or INACTIVE. */
  readonly status: string;
  readonly rollout?: 'IN_PROGRESS' | 'COMPLETED' | 'FAILED';
  readonly createdAt?: number;
  readonly taskDefinitionArn: string;
  readonly desired: number;
  readonly running: number;
  readonly pending: number;
  /** False for Fargate, external and Managed Instances work. */
  readonly onEc2: boolean;
  /** Empty under a launch type. */
  readonly capacityProviders: readonly ProviderShare[];
  readonly subnets: readonly string[];
  /** The fixed ports of its Service Connect proxy. */
  readonly proxyPorts?: readonly Port[];
}

export interface ProviderShare {
  readonly name: string;
  readonly weight: number;
  readonly base: number;
}

export interface PlacementStrategy {
  readonly type: 'spread' | 'binpack' | 'random';
  readonly field?: string;
}

export interface ServiceEvent {
  readonly at: number;
  readonly message: string;
}

export interface Service extends Constraints {
  readonly name: string;
  readonly arn: string;
  readonly daemon: boolean;
  readonly desired: number;
  readonly minimumHealthyPercent: number;
  readonly maximumPercent: number;
  /** True for blue/green, linear and canary strategies, which keep both revisions up in full. */
  readonly keepsBothRevisions: boolean;
  readonly circuitBreaker?: boolean;
  /** Its task sets if it has any, else its deployments. */
  readonly deployments: readonly Deployment[];
  readonly placementStrategy: readonly PlacementStrategy[];
  /** The newest few, newest first. */
  readonly events: readonly ServiceEvent[];
  readonly tags: Tags;
}

/** A task on EC2 whose `lastStatus` is not STOPPED. Its size includes overrides. */
export interface Task extends Size {
  readonly arn: string;
  /** Absent while it waits in PROVISIONING. */
  readonly instanceArn?: string;
  /** Absent for a standalone task. */
  readonly service?: string;
  /** `service:NAME`, `family:NAME`, or what the RunTask caller chose. */
  readonly group: string;
  readonly deploymentId?: string;
  readonly taskDefinitionArn: string;
  readonly capacityProvider?: string;
  readonly lastStatus: string;
  /** Its desired status is STOPPED, but it still holds its resources. */
  readonly stopping: boolean;
  /** Only until it has started. */
  readonly createdAt?: number;
  readonly startedAt?: number;
  readonly protected: boolean;
  /** By container. */
  readonly gpuOverrides?: Readonly<Record<string, GpuNeed>>;
}

export interface InstanceType {
  readonly name: string;
  readonly vcpus: number;
  readonly threadsPerCore?: number;
  readonly memoryMiB: number;
  readonly gpus: number;
  readonly gpuFraction?: number;
  readonly gpuMemoryMiB?: number;
  readonly networkInterfaces: number;
  /** As the `ecs.cpu-architecture` attribute spells it. */
  readonly architecture: string;
}

/** The least that a type has, when a group selects it by attributes. */
export interface TypeRequirements {
  readonly vcpus: number;
  readonly memoryMiB: number;
  readonly gpus: number;
  /** Set where it asks for accelerators that may be GPUs, or may be of another kind. */
  readonly gpusAtBest?: number;
  readonly networkInterfaces?: number;
  readonly architecture?: string;
  /** Set where the minimums say little: one is zero, or a list of allowed types decides. */
  readonly upTo?: { readonly vcpus?: number; readonly memoryMiB?: number };
}

/** An instance as its Auto Scaling group sees it. */
export interface Member {
  readonly id: string;
  readonly zone: string;
  readonly type?: string;
  /** Pending, InService, Standby, Terminating:Wait and so on. */
  readonly lifecycleState: string;
  readonly protectedFromScaleIn: boolean;
  /** Its group has marked it so, and is about to replace it. */
  readonly unhealthy?: boolean;
  /** Read only where we choose the purchase option, or the group has an On-Demand base. */
  readonly purchase?: Purchase;
  /** What it was launched from. An attached instance has none. */
  readonly source?: LaunchSource;
  /** When AWS will retire or stop it. Read only with `replaceOutdated`. */
  readonly retiresAt?: number;
  /** Given only after an override of the image, or a root volume replacement. */
  readonly image?: string;
}

export interface LaunchTemplate {
  readonly id: string;
  /** A number, `$Latest` or `$Default`. */
  readonly version: string;
}

/** A launch template, or the name of a launch configuration. */
export type LaunchSource = LaunchTemplate | string;

/** What a launch source asks for. */
export interface LaunchSpec {
  /** A template is given by its id and the number of its version. */
  readonly source: LaunchSource;
  readonly type?: string;
  /** An AMI id, or `resolve:ssm:` and a parameter. With `replaceOutdated`, a parameter is resolved. */
  readonly image?: string;
  readonly cpuOptions?: { readonly cores?: number; readonly threadsPerCore?: number };
  readonly requirements?: TypeRequirements;
  readonly asksForSpot: boolean;
}

/** An instance type that a group may launch. */
export interface OfferedType {
  readonly type: string;
  /** Set where this type has a template of its own. */
  readonly template?: LaunchTemplate;
  /** What that template asks for, if it could be read. */
  readonly spec?: LaunchSpec;
  /** Set where this type has an image of its own. */
  readonly image?: string;
}

/** Why EC2 gave no instance. */
export type LaunchFault = 'capacity' | 'quota' | 'configuration' | 'other';

/** A scaling activity that launched an instance, or tried to. */
export interface LaunchActivity {
  readonly id: string;
  readonly at: number;
  /** Set when it failed, or is still running with a message that says why it cannot finish. */
  readonly failure?: {
    readonly fault: LaunchFault;
    /** Set when the message tells. */
    readonly purchase?: Purchase;
    readonly message: string;
  };
}

export interface Group {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  readonly desired: number;
  /** False with weights, or with capacity in vCPUs or memory. */
  readonly countsInstances: boolean;
  readonly zones: readonly string[];
  readonly subnets: readonly string[];
  readonly members: readonly Member[];
  readonly tags: Tags;
  readonly propagatedTags: Tags;
  readonly suspendedProcesses: readonly string[];
  /** When its `AlarmNotification` process was suspended, if AWS tells. */
  readonly alarmsSuspendedAt?: number;
  /** When ECS's policy last sized it, within the last half hour. Read along with `launchActivities`. */
  readonly sizedByEcsAt?: number;
  /** Absent with a launch configuration. */
  readonly template?: LaunchTemplate;
  /** What its launch template or configuration asks for, if that could be read. */
  readonly spec?: LaunchSpec;
  /** The launch template or configuration itself asks for Spot. */
  readonly templateAsksForSpot: boolean;
  /** In the group's order of priority. Empty when it selects types by attributes, or they are unknown. */
  readonly offers: readonly OfferedType[];
  /** Set when it selects types by attributes. A type has to meet any one of them. */
  readonly requirements?: readonly TypeRequirements[];
  /** From the mixed instances policy, with AWS's defaults filled in. */
  readonly mix?: { readonly onDemandBase: number; readonly onDemandPercent: number; readonly prioritized: boolean };
  /** Its mix orders capacity reservations and On-Demand. Setting an On-Demand share would erase that. */
  readonly hasDistributionSegments?: boolean;
  /** These two are set on the group, and so are missing from a launch that uses only its template. */
  readonly placementGroup?: string;
  readonly hasReservationPreference?: boolean;
  readonly hasWarmPool: boolean;
  /** Its lifecycle policy keeps an instance whose termination hook is abandoned. */
  readonly retainsAbandoned?: boolean;
  readonly refreshing: boolean;
  readonly provider?: {
    readonly name: string;
    readonly managedScaling: boolean;
    readonly managedProtection: boolean;
    /** The percentage of its instances that managed scaling wants busy. Absent at 100. */
    readonly targetCapacity?: number;
  };
  /** The last half hour's, newest first. Read while it has fewer live members than it wants, or is taken over. */
  readonly launchActivities: readonly LaunchActivity[];
  /** Its open Spot requests that wait for capacity. Read only for a group with a Spot tag that lacks members. */
  readonly starvedSpotRequests: number;
}

/** A live instance that this stack launched through EC2 Fleet, and that is in no group yet. */
export interface Unattached {
  readonly id: string;
  /** The group that it was launched for. */
  readonly group: string;
  readonly zone: string;
  readonly type: string;
  readonly purchase: Purchase;
  /** EC2's state: pending, running, stopping or stopped. */
  readonly state: string;
  readonly launchedAt: number;
}

/** US dollars an hour, by instance type. A price that could not be read is missing. */
export interface Prices {
  readonly onDemand: Readonly<Record<string, number>>;
  /** By type, then zone. */
  readonly spot: Readonly<Record<string, Readonly<Record<string, number>>>>;
}

export interface Cluster {
  readonly name: string;
  /** Without external and Managed Instances. */
  readonly instances: readonly Instance[];
  /** The ACTIVE services that have a deployment on EC2. */
  readonly services: readonly Service[];
  readonly tasks: readonly Task[];
  /** By ARN. */
  readonly taskDefinitions: Readonly<Record<string, TaskDefinition>>;
  /** The groups that carry this cluster's tag. */
  readonly groups: readonly Group[];
  /** By name: the types of the instances, the members and the offers. */
  readonly instanceTypes: Readonly<Record<string, InstanceType>>;
  /** Zone by subnet id, as far as known. */
  readonly subnetZones: Readonly<Record<string, string>>;
  readonly unattached: readonly Unattached[];
  readonly prices: Prices;
  /** EC2 ids of instances whose tasks may have changed since they were listed. They are not removed. */
  readonly unlistedInstances: readonly string[];
  /** EC2 ids of container instances whose EC2 instance is known to have ended. */
  readonly goneInstances: readonly string[];
  /** What could not be read, a sentence each. While there is any, nothing is removed. */
  readonly failedReads: readonly string[];
}
