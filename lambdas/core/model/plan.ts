// A decision, as a value that something else carries out. Every action and every refusal has its reason.

import type { Workload } from '../placement/workload';
import type { Notes } from '../ports/store';
import type { Group, Purchase } from './cluster';
import type { GroupMemory, Memory, Pending } from './memory';
import type { Direction, Drain, HistoryEntry, PendingState } from './records';

/** What an instance is launched for. */
export type Purpose = 'waitingTasks' | 'placementFailure' | 'headroom' | 'expectedTasks' | 'successor';

/** The launch is for room that no task waits for yet. */
export const keepsRoom = ({ purpose }: { readonly purpose: Purpose }): boolean =>
  purpose === 'headroom' || purpose === 'expectedTasks';

/** One instance to get from EC2 Fleet. */
export interface InstanceRequest {
  readonly zone: string;
  /** Any of these will do. */
  readonly types: readonly string[];
  readonly purchase: Purchase;
}

export interface Launch {
  readonly group: string;
  readonly count: number;
  readonly reason: string;
  /** The decision's time, plus a millisecond for each group, since it names the launch's execution. */
  readonly at: number;
  /** For each instance: why it is launched, the tasks that it is meant to hold, and where it is wanted. */
  readonly purposes: readonly {
    readonly purpose: Purpose;
    readonly tasks: readonly Workload[];
    readonly zones?: ReadonlySet<string>;
  }[];
  /** Present for a direct launch. Any other is a `Resize`. */
  readonly requests?: readonly InstanceRequest[];
  /** Why some of a direct launch is On-Demand, although its group should be on Spot. */
  readonly spotShortage?: string;
}

/** One write to a group: its desired capacity, its mix, or both. Capacity falls only to cancel failed launches. */
export interface Resize {
  /** As the decision saw it. */
  readonly group: Group;
  readonly desired: number;
  readonly mix?: { readonly onDemandPercent: number; readonly reason: string };
  /** Set when it adds instances that no earlier decision asked for. */
  readonly launch?: Launch;
}

export interface InstanceReason {
  readonly instanceId: string;
  readonly reason: string;
}

export type Removal = Pick<
  Drain,
  'instanceId' | 'reason' | 'group' | 'cause' | 'busy' | 'unreachable' | 'managedProtection' | 'standsByMs'
>;

export type Detachment = InstanceReason & { readonly group: string };

export interface Unplaceable {
  readonly service: string;
  readonly count: number;
  readonly reason: string;
}

/** What belongs in the history although it changes nothing in AWS. */
export type Notice = Omit<HistoryEntry, 'at'>;

/** What becomes of the wait-loop of one direction. */
export interface LoopStep {
  readonly pending: Pending | undefined;
  /** The input of an execution to start. */
  readonly start?: PendingState;
  /** For the execution that asked for a check. */
  readonly answer?: PendingState;
}

export interface Plan {
  readonly launches: readonly Launch[];
  readonly resizes: readonly Resize[];
  readonly attachments: readonly { readonly group: string; readonly instanceIds: readonly string[] }[];
  /** Spot instances under notice that give up their place in a full group, which then replaces them. */
  readonly detachments: readonly Detachment[];
  readonly takeBacks: readonly InstanceReason[];
  /** Drains to start, and drains whose instance is empty and can be terminated. */
  readonly drains: readonly Removal[];
  readonly terminations: readonly Drain[];
  readonly deregistrations: readonly InstanceReason[];
  readonly waitLoops: Readonly<Record<Direction, LoopStep>>;
  readonly spareSince: Memory['spareSince'];
  /** By group: how its replacements have advanced. */
  readonly replacements: ReadonlyMap<string, Partial<GroupMemory>>;
  /** Requests that need no further decision. */
  readonly served: readonly Notes['requests'][number][];
  readonly notices: readonly Notice[];

  /** In a preview, and at a dry run's last check: all that is spare. In a preview, also why the others stay, by EC2 id. */
  readonly surplus: readonly Removal[];
  readonly kept: ReadonlyMap<string, string>;
  readonly unplaceable: readonly Unplaceable[];
  readonly warnings: readonly string[];
  /** The groups whose maximum keeps tasks waiting. */
  readonly atMaximum: readonly string[];
  /** Those that have no room, and those that ECS has long left unplaced. */
  readonly waitingTasks: number;
  /** What room is kept for. `service` may also be a group of standalone tasks. */
  readonly expected: readonly { readonly service: string; readonly count: number; readonly reason: string }[];
  /** How many groups are tagged for takeover, and left to ECS. */
  readonly groupsStoodDown: number;
  readonly outdatedInstances: number;
  readonly rotationsHalted: number;
  /** Set while so many agents are disconnected that nothing is removed. */
  readonly massDisconnection: number | undefined;
}
