// Questions about a group and its instances.
import { ALARM_PROCESS, TAGS } from '../names';
import type { Cluster, Group, Instance, Member } from './cluster';

export const hasTag = (tags: Group['tags'], key: string, value = 'true'): boolean =>
  tags[key]?.trim().toLowerCase() === value;

/** It counts towards desired capacity. */
export const isLive = (member: Member): boolean =>
  /^(?:Pending|InService|ReplacingRootVolume|RootVolumeReplaced)/.test(member.lifecycleState);

export const isEnteringService = (member: Member): boolean => member.lifecycleState.startsWith('Pending');

/** Its group is terminating it, sending it back to a warm pool, or about to replace its root volume. */
export const isGoing = (member: Member): boolean =>
  /^(?:Terminat|Warmed|ReplacingRootVolume)/.test(member.lifecycleState);

/** Its termination hook was abandoned, and the group keeps it until its owner ends it. */
export const isRetained = (member: Member): boolean => member.lifecycleState === 'Terminating:Retained';

/** Its group may launch another in its place only once it has ended. */
export const isEnding = (member: Member): boolean =>
  member.lifecycleState.startsWith('Terminating') && !isRetained(member);

/** A termination hook holds it, ours or another's. */
export const isHeld = ({ lifecycleState }: Member): boolean =>
  ['Terminating:Wait', 'Warmed:Pending:Wait', 'ReplacingRootVolume:Wait'].includes(lifecycleState);

export const isJustBeforeHook = ({ lifecycleState }: Member): boolean =>
  lifecycleState === 'Terminating' || lifecycleState === 'ReplacingRootVolume';

export const rebalancesZones = (group: Group): boolean => !group.suspendedProcesses.includes('AZRebalance');

export const areAlarmsSuspended = (group: Group): boolean => group.suspendedProcesses.includes(ALARM_PROCESS);

/** As far as DescribeAutoScalingGroups tells, which is what is read again just before a write. */
export const isTakenOver = (group: Group): boolean => hasTag(group.tags, TAGS.takeover) && areAlarmsSuspended(group);

export const asksForTakeover = ({ provider, tags }: Group): boolean =>
  provider?.managedScaling === true && hasTag(tags, TAGS.takeover);

/** ECS then sets and clears the one flag that an instance has, so an owner's protection cannot be told from its own. */
export const hasManagedProtection = ({ provider }: Group): boolean =>
  provider?.managedScaling === true && provider.managedProtection;

/** The protection that ECS manages only says that an instance has tasks, or had some, and is no reason to keep it. */
export const isProtected = (group: Group, member: Member): boolean =>
  member.protectedFromScaleIn && !hasManagedProtection(group);

/** With ENI trunking an instance is listed before it can take a task, and may never get that far. */
export const hasJoined = ({ status }: Instance): boolean =>
  status !== 'REGISTERING' && status !== 'REGISTRATION_FAILED';

export const newestRegistration = ({ instances }: Cluster): number =>
  instances.reduce((newest, { registeredAt }) => Math.max(newest, registeredAt), 0);
