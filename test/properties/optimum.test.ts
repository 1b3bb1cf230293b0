import { expect, it } from 'vitest';
import { optimum } from '../core/packing/optimum';
import { planOf, service } from '../support/clusters';
import { diceFor, seeds } from './random-cluster';

it.each(seeds(20))(
  'launches are within 2%% or one instance of the optimum, or equal for two sizes (seed %i)',
  (seed) => {
    const { between, pick } = diceFor(seed);
    const services = Array.from({ length: 1 + (seed % 10) }, (_, index) =>
      service(`service-${index}`, between(1, pick(10, 200)), {
        cpu: 128 * between(3, 22),
        memoryMiB: 256 * between(2, 36),
      }),
    );
    const daemon = service('logs', 0, { daemon: true, cpu: pick(0, 256), memoryMiB: 512 });
    const { launched } = planOf({ groups: [{ max: 5000 }], services: [...services, daemon] }, { headroomTasks: 0 });

    const items = services.map(({ cpu, memoryMiB, desired }) => ({ size: [cpu, memoryMiB], count: desired }));
    const bins = [{ capacity: [4096 - daemon.cpu, Math.floor(16384 * 0.94) - daemon.memoryMiB], cost: 1 }];
    const best = Math.round(optimum(items, bins, 'whole'));
    expect(launched.main).toBeGreaterThanOrEqual(best);
    expect(launched.main).toBeLessThanOrEqual(best + (services.length <= 2 ? 0 : Math.max(1, best * 0.02)));
  },
);
