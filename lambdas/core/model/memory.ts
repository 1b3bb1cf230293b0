// What one cluster's decisions remember. It is plain JSON, which only `remember/` makes and only the lease holder
// stores. Renaming a field, or changing its meaning, takes a migration in `aws/table/memory.ts`.

import type { FleetCall, ScalingSuspension } from '../ports/actions';
import type { Backoff } from './backoff';
import type { Attributes, Capacity, Port, Purchase, Size } from './cluster';
import type { Direction, PendingState } from './records';

export type Memory = Readonly<{
  decidedAt?: number;
  /** The next decision may not start reading before this. */
  nextDecisionAt?: number;
  /** When a decision last did the once-a-minute work. */
  polledAt?: number;
  stormsJudgedAt?: number;
  scaledOutAt?: number;
  scaledInAt?: number;
  pending?: Partial<Record<Direction, Pending>>;
  /** The last check's answer in each direction, for its execution to collect. */
  answers?: Partial<Record<Direction, { at: number; state: PendingState }>>;
  launches?: readonly LaunchRecord[];
  /** Since when every decision has had a read fail, and why the last one did. */
  failedReads?: Readonly<{ since: number; reason: string }>;
  /** By EC2 id. */
  disconnectedSince?: Readonly<Record<string, number>>;
  impairedSince?: Readonly<Record<string, number>>;
  /** Empty instances that have been spare at every poll since then, while the wait-loop stood still for a wave. */
  spareSince?: Readonly<Record<string, number>>;
  /** With `replaceWithCheaper`: what the tasks reserve in all, and since when that has hardly changed. */
  steadyDemand?: Size & { readonly since: number };
  /** In a cluster of several platforms: for each, digests of the names of the services that have run on it. */
  platforms?: Readonly<Record<string, readonly string[]>>;
  groups?: readonly GroupMemory[];
  services?: readonly ServiceMemory[];
  /** How many tasks each service had when it was last stable. By a digest of its name, since there may be 5,000. */
  stableTasks?: Readonly<Record<string, number>>;
  /** What a dry run last recorded of each subject, so that it does not record the same every minute. */
  dryRunSaid?: readonly { key: string; at: number }[];
}>;

/** A group's last launch that only restored free room, for as long as demand has not fallen since. */
export type BuyBack = Readonly<{
  at: number;
  demand: Size;
  /** What the group then came to. */
  instances: number;
  /** What it had come to before the last scale-in, while it is still smaller. */
  formerSize?: number;
  /** While it lasts, scale-in leaves the group that many instances. */
  backoff?: Backoff;
}>;

/** Our launches in one group for one need, from when one is made until one helps. */
export type LaunchRecord = Readonly<{
  group: string;
  /** The need is either a service or a group of standalone tasks, or else the headroom. */
  waitingTasksOf?: string;
  /** Where instances were wanted, and the names of the slots that they were to hold. */
  headroom?: Readonly<{ zones: readonly string[]; slots?: readonly string[] }>;
  /** When the last was made. */
  at: number;
  /** How many tasks the service had on instances then. */
  placed?: number;
  /** It has not been judged yet. */
  awaited: boolean;
  /** ECS left its instances unused: the groups in which we then saw room. This outlasts a need that another group met. */
  refusedIn?: readonly string[];
  misses?: Backoff;
}>;

/** A scaling action that must first hold through a wait-loop. */
export type Pending = Readonly<{
  execution: string;
  startedAt: number;
  checkedAt: number;
  checksPassed: number;
  /** Checks that did not count, because the cluster could not be read. */
  checksSkipped?: number;
  /** For scale-in: the instances that were spare at every check. */
  spare?: readonly string[];
  /** The instances that drain only for the length of the waves, and then hold the headroom. */
  toPark?: readonly string[];
  /** How many instances have been sent to drain. Absent until the checks have passed. */
  drained?: number;
}>;

export type GroupMemory = Readonly<{
  name: string;
  /** We set its size, so a drain may end in a termination with a decrement. */
  sized?: boolean;
  takeover?: TakeoverMemory;
  /** With an On-Demand base: the EC2 ids of members that are not known to be Spot, or enough of them. */
  onDemand?: readonly string[];
  /** True once one of its instances has been in the cluster. False while it seems to be somebody else's. */
  belongs?: boolean;
  learned?: Learned;
  /** How long its instances have lately taken from our asking to their registering. */
  bootMs?: number;
  /** The instance whose boot is being timed, and when we asked for it. */
  timedBoot?: Readonly<{ id: string; at: number }>;
  /** By instance type: the awsvpc tasks at which ECS stopped, where we had expected more. */
  interfaceLimits?: Readonly<Record<string, number>>;
  /** How long its last instances took to register, once that has been over `launchTimeoutMinutes` and is not well under. */
  slowBootMs?: number;
  /** It is at its maximum, and the history says that this has kept tasks waiting. */
  atMaximum?: boolean;
  /** The ends of its members' ids at the last decision, by which new members are recognised. */
  knownMembers?: string;
  /** Members that have not registered, by EC2 id. Only one that we saw arrive is ever replaced, unless `spared`. */
  unregistered?: Readonly<
    Record<string, { since: number; seenArriving: boolean; overdue?: boolean; spared?: boolean }>
  >;
  /** Since when it has had fewer live members than it wants. */
  unfilledSince?: number;
  launchBackoff?: LaunchBackoff;
  buyBack?: BuyBack;
  /** The last raise of desired capacity. It is written before the call, and marked once it is in the history. */
  resize?: Readonly<{
    at: number;
    from: number;
    to: number;
    reason: string;
    recorded: boolean;
    startsCooldown?: boolean;
  }>;
  replacing?: Replacing;
  canary?: Canary;
  /** By instance type: when it was last replaced as too dear. */
  givenUpAt?: Readonly<Record<string, number>>;
  /** By method: its successors were launched, and then no instance could be drained. */
  methodBackoffs?: Readonly<Record<string, Backoff | undefined>>;
  /** When rebalance recommendations began to make us launch. */
  rebalancedAt?: number;
  spot?: SpotMemory;
  direct?: DirectMemory;
}>;

/** Since when ECS's policy should have been unable to act, and when it acted all the same. */
export type TakeoverMemory = Readonly<{ since: number; sizedByEcsAt?: number }>;

/** Launches have failed since the last that worked. With `unregistered`, instances came but never joined. */
export type LaunchBackoff = Backoff & { readonly unregistered: boolean };

/** What a group's instances registered, kept for when it has none. */
export interface Learned {
  /** The launch template and version as the group named them, which may be `$Latest`. */
  template: string;
  /** The versions and images that this stood for. Absent when they could not be read. */
  launchKey?: string;
  /** No instance of those has registered yet, and all this is of instances from before the change. */
  outdated?: boolean;
  attributes: Attributes;
  /** Those that only its newest instances have, which may have been set by hand. */
  doubtfulAttributes?: Attributes;
  reservedPorts?: readonly Port[];
  agentVersion?: string;
  provider?: string;
  sizes: Record<string, Capacity>;
}

/** A method has had successors launched for `count` instances, which are drained once those have registered. */
export type Replacing = Readonly<{
  method: string;
  since: number;
  count: number;
  /** Further launches, made because the first landed in other zones. */
  retries: number;
  /** Set where a search chose the instances together, with the groups that launch their successors. */
  found?: { instanceIds: readonly string[]; groups: readonly string[]; reason: string };
  /** The group is at its maximum, so it is asked to swap: its mix is set to leave this many of the other kind. */
  byMix?: { purchase: Purchase; leaves: number };
}>;

/** Kept while a group has outdated instances: whether those that it launches now have been seen to work. */
export type Canary = Readonly<{
  /** The versions and images that this is about. */
  launchKey: string;
  /** Instances that arrive from then on are judged. */
  since: number;
  /** When one of them first had a service's task. */
  busySince?: number;
  /** Since when all of their tasks have been starting. */
  startingSince?: number;
  passed?: boolean;
  /** After one has failed, nothing is replaced for a while. */
  halt?: Backoff;
  /** The ARNs of those on which tasks failed. */
  failed?: readonly string[];
  /** When tasks first failed. The group goes on launching that image for waiting tasks and headroom. */
  failedAt?: number;
}>;

export type SpotMemory = Readonly<{
  /** It left Spot over the price, and returns only once that has fallen by the margin. */
  tooDear?: boolean;
  /** Until it ends, the group launches On-Demand. With `ofReclaims`, EC2 gave instances but took them back. */
  shortage?: Backoff & { readonly ofReclaims?: boolean };
  /** Young instances that EC2 took back lately. */
  reclaimed?: readonly { id: string; at: number }[];
  /** When we last changed the mix. */
  changedAt?: number;
}>;

export type DirectMemory = Readonly<{
  /** Written before the call. One that is still here had no reply, and is sent again with its token. */
  calls?: readonly { at: number; reason: string; call: FleetCall; startsCooldown?: boolean }[];
  /** Launched and not yet seen in the group. EC2 may not list them for a while. */
  launched?: readonly (DirectInstance & { at: number; attachedAt?: number })[];
  /** Seen in the group within the hour. One of these that turns up outside it was detached on purpose. */
  joined?: readonly { id: string; at: number; attachedAt?: number }[];
  /** Offerings that had no capacity. */
  avoided?: readonly { type: string; zone: string; purchase: Purchase; until: number }[];
}>;

export type DirectInstance = Readonly<{ id: string; zone: string; type: string; purchase: Purchase }>;

/** Kept only for a service that is short of tasks or failing. */
export type ServiceMemory = Readonly<{
  name: string;
  /** Polls in a row at which it was short of tasks. */
  shortPolls?: number;
  /** The newest of its events that a poll has judged. */
  eventSeenAt?: number;
  /** Since when it has had waiting tasks at every decision. */
  waitingSince?: number;
  /** Failures before this belong to an earlier revision, an earlier quarantine or an IMPAIRED instance. */
  judgedFrom?: number;
  revision?: string;
  /** When it was last seen with a stable task. */
  stableAt?: number;
  /** Its first and its latest failure since then. */
  failing?: { since: number; at: number };
  /** When it last waited for an instance, which is not its fault. */
  lackedRoomAt?: number;
  /** Its quarantines since it was last healthy, and when the present one is reviewed. */
  backoff?: Backoff;
  quarantine?: Quarantine;
}>;

export type Quarantine = Readonly<{
  since: number;
  reason: string;
  /** The failures or unused launches that led to it, and how many stable tasks the service had then. */
  count?: number;
  stable?: number;
  stop?: Stop;
}>;

/** Written before a service is set to no tasks, so that it can always be restored. */
export type Stop = Readonly<{
  phase: 'stopping' | 'stopped' | 'restoring';
  at: number;
  count: number;
  /** How Application Auto Scaling was set before. Null when it does not scale the service; absent until read. */
  suspension?: ScalingSuspension | null;
}>;

export const groupIn = (memory: Memory, name: string): GroupMemory =>
  memory.groups?.find((group) => group.name === name) ?? { name };
