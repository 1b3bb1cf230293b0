import { expect } from 'vitest';
import { simulation, web } from '../support/simulation';

/** Its tasks never start. ECS throttles those, which keeps a simulation short; `fails: 'crash'` is not throttled. */
export const bad = (desired: number, more = {}) => ({
  ...{ name: 'bad', cpu: 512, memory: 512, fails: 'start' as const, changes: [{ atMinute: 1, desired }] },
  ...more,
});

/** Three instances that half hold `web`, with no headroom. */
export async function story({ settings = {}, ...parts } = {}, options = {}) {
  const base = { groups: [{ min: 3, desired: 3 }], services: [web(6), bad(12)] };
  const sim = await simulation({ ...base, ...parts, settings: { headroomTasks: 0, ...settings } }, options);
  const { cloud, cluster, store, platform } = sim;
  const result = async () => {
    const figures = await sim.result();
    expect(figures.faults).toEqual([]);
    expect(figures.tasksKilled).toBe(0);
    return figures;
  };
  return {
    ...sim,
    result,
    history: async (...kinds: string[]) => (await sim.result()).actions.filter(({ action }) => kinds.includes(action)),
    metric: (name: string) => platform.journal.metrics.filter((one) => one.name === name).map(({ value }) => value),
    service: (name = 'bad') => cluster.services.get(name),
    release: (service = 'bad') =>
      cloud.clock.finish(store.putRequest(cluster.name, { kind: 'release', service, at: cloud.clock.now() })),
  };
}
