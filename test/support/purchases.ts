// What the stories of Spot and of direct launch share: a staged cluster that notes what is bought and what ends.
import { expect } from 'vitest';
import type { ScenarioInput } from '../../sim/scenario/schema';
import type { EndCause, InstanceView } from '../../sim/world';
import { simulation, web } from './simulation';

export const USE_SPOT = { 'ecs-headroom:spot': 'use-spot' };
export const NO_SPOT = { 'ecs-headroom:spot': 'no-spot' };
export const DIRECT = { 'ecs-headroom:launch': 'direct' };

/** AWS does not say whether a group swaps instances after a change of mix, nor when it launches a replacement. */
export const EITHER_KIND_OF_GROUP = [true, false].map((eager) => ({
  kind: eager ? 'a group that swaps by itself' : 'a group that does not swap',
  behaviours: { mixChangeSwapsInstances: eager, replacesDuringTerminatingWait: eager },
}));

type GroupInput = ScenarioInput['groups'][number];

/** Three full m5.xlarge, one a zone, that boot in 45 seconds and keep no headroom. */
export async function staged(group: GroupInput, parts: Partial<ScenarioInput> = {}, overrides = {}) {
  const settings = { headroomTasks: 0, ...parts.settings };
  const groups = [{ desired: 3, bootSeconds: 45, ...group }];
  const story = await simulation({ services: [web(12)], ...parts, groups, settings }, { settings: overrides });
  const { cluster, world, cloud, platform } = story;
  const start = cloud.clock.now();
  const minute = () => (cloud.clock.now() - start) / 60_000;
  const instances = () => [...cluster.instances.values()];

  const launched: InstanceView[] = [];
  const ended: EndCause[] = [];
  const writes: { minute: number; action: string; input: unknown }[] = [];
  const seen = { mostDraining: 0 };
  world.onInstanceLaunched((instance) => launched.push(instance));
  world.onInstanceEnded((_, cause) => ended.push(cause));
  world.onWrite(({ action, input }) => writes.push({ minute: minute(), action, input }));
  world.onDrain((instance) => {
    const others = instances().filter((other) => other !== instance && other.status === 'DRAINING');
    seen.mostDraining = Math.max(seen.mostDraining, others.length + 1);
  });

  return {
    ...{ ...story, minute, instances, launched, ended, seen },
    main: () => cluster.groups.get('main'),
    bought: () => countsOf(instances().map(({ purchase }) => purchase)),
    sent: <Input>(name: string) => writes.flatMap(({ action, input }) => (action === name ? (input as Input) : [])),
    minutesOf: (name: string) => writes.flatMap((write) => (write.action === name ? write.minute : [])),
    warnings: () => [...new Set(platform.journal.logs.flatMap(({ fields }) => fields?.warnings ?? []))].join('\n'),
    /** No function failed, every task has its place, and none was killed. */
    async unharmed() {
      const figures = await story.result();
      expect(figures).toMatchObject({ faults: [], tasksKilled: 0, finalWaitingTasks: 0 });
      return figures;
    },
  };
}

export function countsOf(names: readonly string[]) {
  const counts: Record<string, number> = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** `web` at one size, and at another from minute 1. */
export const burst = (from: number, to: number, more = {}) => [
  web(from, { changes: [{ atMinute: 1, desired: to }], ...more }),
];
