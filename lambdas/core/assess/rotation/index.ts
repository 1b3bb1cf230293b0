// How far each group has got in replacing its outdated instances.
import { isBackingOff } from '../../model/backoff';
import type { Instance } from '../../model/cluster';
import type { Inputs } from '../../model/inputs';
import { isReleased, requestsOf } from '../../model/inputs';
import { hasUnresolvedImage, isOutdated, launchKeyOf } from '../../model/launch-specs';
import type { Canary } from '../../model/memory';
import type { Notice } from '../../model/plan';
import { rotates } from '../../settings';
import { gather } from '../../util/lists';
import { timeOfDay } from '../../util/time';
import type { ManagedGroup } from '../groups';
import { judgeCanary, withFailed } from './canary';
import type { JoinedMember, Outdated } from './outdated';
import { outdatedAmong } from './outdated';

export interface Rotation {
  /** By EC2 id, with those that are already draining. */
  readonly outdated: ReadonlyMap<string, Outdated>;
  readonly canary?: Canary;
  readonly whyHalted?: string;
  /** Its new instances have failed, or have yet to pass. A task's failure on one is not held against its service. */
  readonly suspects: readonly string[];
}

export function assessRotations(inputs: Inputs, groups: readonly ManagedGroup[]) {
  const { cluster, settings, notes } = inputs;
  const isAskedFor = rotates(settings) || requestsOf(notes, 'replace').length > 0;
  const watched = groups.filter(({ memory }) => isAskedFor || memory.canary);
  const instances = new Map(watched.length > 0 ? cluster.instances.map((one) => [one.id, one]) : []);
  const rotations = new Map(watched.map((managed) => [managed.name, assessRotation(inputs, managed, instances)]));

  const notices = watched.flatMap(({ name, memory }): Notice[] => {
    const halt = rotations.get(name)?.canary?.halt;
    return halt && halt !== memory.canary?.halt ? [{ action: 'haltRotation', subject: name, reason: halt.reason }] : [];
  });
  const unresolved = groups.filter(({ group }) => settings.replaceOutdated && hasUnresolvedImage(group));
  const warnings = [
    ...[...rotations.values()].flatMap(({ whyHalted }) => (whyHalted ? `${whyHalted}.` : [])),
    ...unresolved.map(
      ({ name }) => `The image parameter of group ${name} was not resolved, so no change of it is seen.`,
    ),
  ];
  const failedCanaries = new Set(gather(rotations.values(), ({ canary }) => canary?.failed ?? []));
  // Without its agent it gets no task, and reports none as stopped. It is replaced as any such instance is.
  for (const { arn, agentConnected } of instances.values()) if (!agentConnected) failedCanaries.delete(arn);
  const suspects = new Set<string | undefined>(gather(rotations.values(), (rotation) => rotation.suspects));
  return { rotations, failedCanaries, suspects, notices, warnings };
}

function assessRotation(inputs: Inputs, managed: ManagedGroup, instances: ReadonlyMap<string, Instance>): Rotation {
  const { notes, now } = inputs;
  const { name, group, live, memory } = managed;
  const members = gather(live, (member): JoinedMember[] => {
    const instance = instances.get(member.id);
    return instance ? [{ member, instance }] : [];
  });
  const outdated = outdatedAmong(inputs, group, members);
  const launchKey = launchKeyOf(group, memory.canary?.launchKey) ?? '';
  const kept = memory.canary?.launchKey === launchKey && !isReleased(notes, name) ? memory.canary : undefined;
  if (outdated.size === 0 && !isBackingOff(kept?.halt, now)) return { outdated, suspects: [] };

  const sinceFailure = members.filter(({ instance }) => instance.registeredAt > (memory.canary?.failedAt ?? Infinity));
  // Once the template is mended, these can have successors that work. Until then they would only be bought again.
  const ofBadImage = sinceFailure.filter(({ member, instance }) => isOutdated(group, member, instance));
  const before = kept ?? {
    launchKey,
    since: now,
    failed: withFailed(
      memory.canary,
      ofBadImage.map(({ instance }) => instance),
    ),
  };
  const fresh = members
    .filter(({ member, instance }) => instance.registeredAt >= before.since && !isOutdated(group, member, instance))
    .map(({ instance }) => instance);
  const { replacing } = memory;
  const boughtAt = replacing?.method === 'outdated' && replacing.since >= before.since ? replacing.since : Infinity;
  const cameOutdated = members.some(
    ({ member, instance }) => instance.registeredAt > boughtAt && outdated.get(member.id)?.kind === 'template',
  );
  const successors = { fresh, cameOutdated: cameOutdated && !group.hasWarmPool };
  const canary = isBackingOff(before.halt, now) ? before : judgeCanary(inputs, managed, before, successors);
  const { halt, failed = [], passed } = canary;
  const whyHalted =
    halt && isBackingOff(halt, now)
      ? `Group ${name} replaces nothing until ${timeOfDay(halt.until)}, or until its template changes: ${halt.reason}`
      : undefined;
  const unproven = passed ? [] : [...fresh, ...sinceFailure.map(({ instance }) => instance)];
  return { outdated, canary, whyHalted, suspects: [...failed, ...unproven.map(({ arn }) => arn)] };
}
