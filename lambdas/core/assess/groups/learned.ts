// What a group's instances registered, which is the best evidence of what its next one will.
import type { Group, Instance } from '../../model/cluster';
import type { Inputs } from '../../model/inputs';
import { isOutdated, launchKeyOf } from '../../model/launch-specs';
import type { Learned } from '../../model/memory';
import { capacityOf } from '../../placement/gpus';
import { groupBy } from '../../util/lists';

const AGENT_ATTRIBUTE = /^(?:ecs|com\.amazonaws\.ecs)\./;
const AGREEING_INSTANCES = 3;

const templateOf = (group: Group): string => (group.template ? `${group.template.id}:${group.template.version}` : '');

/** The newest current instance of each type speaks for it, since images drift. */
export function learn(
  seen: Pick<Inputs, 'cluster' | 'now'>,
  group: Group,
  instances: readonly Instance[],
  before: Learned | undefined,
): Learned | undefined {
  const template = templateOf(group);
  const launchKey = launchKeyOf(group) ?? (before?.template === template ? before.launchKey : undefined);
  const members = new Map(group.members.map((member) => [member.id, member]));
  const current = instances.filter((instance) => {
    const member = members.get(instance.id);
    return !member || !isOutdated(group, member, instance);
  });
  // What has no key may have come from any of the instances, so it holds only if none of them is outdated.
  const unchanged = before?.launchKey
    ? before.launchKey === launchKey
    : before?.template === template && current.length === instances.length;
  const kept = unchanged && !before?.outdated ? before : undefined;

  const found = registeredBy(seen, current, kept) ?? kept;
  if (found) return { ...found, template, launchKey };
  const sameTemplate = before?.template.split(':')[0] === template.split(':')[0];
  const earlier = registeredBy(seen, instances) ?? (sameTemplate ? before : undefined);
  return earlier && { ...earlier, template, launchKey, outdated: true };
}

function registeredBy(
  { cluster, now }: Pick<Inputs, 'cluster' | 'now'>,
  instances: readonly Instance[],
  kept?: Learned,
) {
  const newestLast = instances.toSorted((a, b) => a.registeredAt - b.registeredAt);
  const newest = newestLast.at(-1);
  if (!newest) return undefined;
  const sizes: Learned['sizes'] = { ...kept?.sizes };
  for (const instance of newestLast) sizes[instance.type] = capacityOf(cluster, instance, now);
  const { reservedPorts, agentVersion, capacityProvider: provider } = newest;
  const attributes = attributesOf(newest, newestLast.slice(-AGREEING_INSTANCES));
  return { sizes, reservedPorts, agentVersion, provider, ...attributes };
}

/** The agent's attributes come with the image. A custom one may have been set by hand, unless the newest few agree. */
function attributesOf(newest: Instance, few: readonly Instance[]): Pick<Learned, 'attributes' | 'doubtfulAttributes'> {
  const byTrust = groupBy(
    Object.entries(newest.attributes),
    ([name, value]) => AGENT_ATTRIBUTE.test(name) || few.every(({ attributes }) => attributes[name] === value),
  );
  const [trusted = [], doubtful] = [byTrust.get(true), byTrust.get(false)];
  return { attributes: Object.fromEntries(trusted), doubtfulAttributes: doubtful && Object.fromEntries(doubtful) };
}
