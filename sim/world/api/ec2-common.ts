import type { Filter } from '@aws-sdk/client-ec2';
import type { Group } from '../groups/group';
import type { Region } from '../region';
import { refuse } from './operation';
import type { Limit } from './traffic';

export const INVALID_VALUE = 'InvalidParameterValue';

/** Each EC2 action has a bucket of its own. */
export const describeLimit = (action: string): Limit => [action, 100, 20];

type Fields<Item> = Readonly<Record<string, (item: Item) => string | readonly string[] | undefined>>;

function matcher(value: string): (text: string) => boolean {
  if (!value.includes('*')) return (text) => text === value;
  const pattern = new RegExp(`^${value.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);
  return (text) => pattern.test(text);
}

/** All filters must hold, each by any of its values. With `tagsOf`, `tag:KEY` and `tag-key` work too. */
export function filtering<Item>(
  filters: readonly Filter[] = [],
  fields: Fields<Item>,
  tagsOf?: (item: Item) => Readonly<Record<string, string>>,
): (item: Item) => boolean {
  const tests = filters.map(({ Name = '', Values = [] }) => {
    if (Values.length > 200)
      refuse('FilterLimitExceeded', 'The maximum number of filter values specified on a single call is 200');
    let field = fields[Name];
    if (tagsOf && Name === 'tag-key') field = (item) => Object.keys(tagsOf(item));
    if (tagsOf && Name.startsWith('tag:')) field = (item) => tagsOf(item)[Name.slice('tag:'.length)];
    const read = field ?? refuse(INVALID_VALUE, `The filter '${Name}' is invalid`);
    const matchers = Values.map(matcher);
    return (item: Item) => [read(item) ?? []].flat().some((text) => matchers.some((matches) => matches(text)));
  });
  return (item) => tests.every((test) => test(item));
}

interface TemplateName {
  readonly LaunchTemplateId?: string;
  readonly LaunchTemplateName?: string;
}

export const findTemplateOwner = (
  region: Region,
  { LaunchTemplateId: id, LaunchTemplateName: name }: TemplateName = {},
) =>
  [...region.groups.values()].find(
    (group) => !group.spec.launchConfiguration && (group.templateId === id || group.name === name),
  );

export function templateOwner(region: Region, template: TemplateName = {}): Group {
  const { LaunchTemplateId: id, LaunchTemplateName: name } = template;
  if (id && name) refuse('InvalidParameterCombination', 'Give either a launch template id or a name, not both.');
  const error = id ? 'InvalidLaunchTemplateId.NotFound' : 'InvalidLaunchTemplateName.NotFoundException';
  return (
    findTemplateOwner(region, template) ??
    refuse(error, `The specified launch template, ${id ?? name}, does not exist.`)
  );
}
