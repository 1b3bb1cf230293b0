import { simulation, web } from '../../support/simulation';

export const QUICK = {
  headroomTasks: 0,
  downCooldownMinutes: 0,
  downPeriods: 1,
  downIntervalSeconds: 30,
};

export const instancesIn = (zones: string) =>
  [...zones].map((zone, index) => ({ id: `i-${index}`, zone: `us-east-1${zone}` }));

/** Two instances in one zone. `i-0` runs two tasks and `i-1` one, so `i-1` is drained within two minutes. */
export async function staged(parts = {}) {
  const groups = [{ zones: 1, instances: instancesIn('aa') }];
  const services = [web(3, { tasksOn: ['i-0', 'i-0', 'i-1'] })];
  const stage = await simulation({ groups, services, settings: QUICK, ...parts });
  const { platform, cloud, run } = stage;
  return {
    ...stage,
    /** Runs until the condition holds. */
    async until(condition) {
      for (let seconds = 0; !condition(); seconds++) {
        if (seconds > 1800) throw new Error(`It never came to ${condition}`);
        await run(1 / 60);
      }
    },
    /** The first call that matches gets the fault that `strike` returns. Tells whether one has. */
    once(matches, strike) {
      let struck = false;
      platform.faults.call = (call) => {
        if (struck || !matches(call)) return undefined;
        struck = true;
        return strike();
      };
      return () => struck;
    },
    later: (seconds, action) => cloud.clock.after(seconds * 1000, action),
    killed: () => stage.cluster.meter.figures().tasksKilled,
    statusOf: (id) => stage.cluster.instances.get(id)?.status ?? 'ended',
    endings: () => platform.journal.executions.filter(({ name }) => name.includes('-drain-')).map(({ state }) => state),
  };
}
