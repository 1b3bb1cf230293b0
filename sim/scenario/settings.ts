import { TAGS } from '../../lambdas/core/names';
import { parseSettings, type Settings } from '../../lambdas/core/settings';
import type { Scenario } from './schema';

/** What the groups' tags need, then the scenario's settings, then the overrides. The cluster is the scenario's. */
export function settingsFor(scenario: Scenario, overrides: Readonly<Record<string, unknown>> = {}): Settings {
  const hasTag = (key: string, values: string[]) =>
    scenario.groups.some(({ tags }) => values.includes(tags?.[key]?.toLowerCase() ?? ''));
  const needed = {
    spotManagement: hasTag(TAGS.spot, ['use-spot', 'no-spot']),
    directLaunch: hasTag(TAGS.launch, ['direct']),
  };
  return parseSettings(needed, scenario.settings, overrides, { clusters: [scenario.cluster] });
}
