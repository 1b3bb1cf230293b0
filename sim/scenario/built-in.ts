import { parseScenario } from './parse';
import type { Scenario } from './schema';
import type { TracePoint } from './trace';

const bell = (hour: number, centre: number, width: number) => Math.exp(-(((hour - centre) / width) ** 2));

/** A quiet night, a busy midday and a busier evening, every half hour. */
const DAILY_CYCLE = Array.from({ length: 49 }, (_, step): TracePoint => {
  const hour = step / 2;
  return [hour * 60, 0.2 + 0.6 * bell(hour, 11.5, 3) + 0.8 * bell(hour, 18.5, 2.4)];
});

export const BUILT_IN_DAY_SUMMARY =
  'This is the built-in day: a daily cycle, a burst of batch work at 03:00 and a deployment at 10:00.';

export const builtInDay = (): Scenario =>
  parseScenario({
    cluster: 'shop',
    durationMinutes: 1440,
    groups: [{ name: 'shop-main', instanceTypes: ['m5.xlarge'], zones: 3, max: 100, desired: 6 }],
    services: [
      { name: 'web', cpu: 512, memory: 1024, trace: { points: DAILY_CYCLE, peakTasks: 90 } },
      {
        name: 'api',
        cpu: 1024,
        memory: 2048,
        trace: { points: DAILY_CYCLE, peakTasks: 24 },
        changes: [{ atMinute: 600, deploy: {} }],
      },
      { name: 'search', cpu: 256, memory: 2048, trace: { points: DAILY_CYCLE, peakTasks: 30 } },
      {
        name: 'reports',
        cpu: 1024,
        memory: 3072,
        desired: 0,
        changes: [
          { atMinute: 180, desired: 48 },
          { atMinute: 225, desired: 0 },
        ],
      },
    ],
  });
