// Stopping a quarantined service, and restoring it. Each step stores what it would need to undo itself, and then acts.
import type { Quarantine, ServiceMemory } from '../../core/memory';
import { forEach } from '../attempts';
import type { Holding } from '../lease';
import type { ServiceTools } from '../tools';

type Stop = NonNullable<Quarantine['stop']>;

export function settleStops(tools: ServiceTools, holding: Holding, mayUpdateServices: boolean): Promise<void> {
  const settle = async (memory: ServiceMemory) => {
    const stop = memory.quarantine?.stop;
    if (!stop || stop.phase === 'stopped') return;
    if (!mayUpdateServices) forget(tools, holding, memory, stop);
    else if (stop.phase === 'stopping') await stopService(tools, holding, memory.name, stop);
    else await restoreService(tools, holding, memory, stop);
  };
  return forEach(holding.memory.services?.filter(({ quarantine }) => quarantine?.stop) ?? [], settle, 1);
}

async function stopService(tools: ServiceTools, holding: Holding, name: string, stop: Stop): Promise<void> {
  const { cluster } = holding;
  const service = await tools.inspector.service(cluster, name);
  if (service && service.desired > 0) {
    stop.count = service.desired;
    // After a crash it may already be suspended by us, so only the first reading is the owner's.
    if (stop.suspension === undefined)
      stop.suspension = (await tools.services.scalingSuspension(cluster, name)) ?? null;
    await holding.save();
    if (stop.suspension) {
      await tools.services.setScalingSuspension(cluster, name, { scaleIn: true, scaleOut: true, scheduled: true });
    }
    holding.assertHeld();
    await tools.services.setDesiredCount(cluster, name, 0);
  }
  stop.phase = 'stopped';
  stop.at = tools.clock.now();
}

async function restoreService(tools: ServiceTools, holding: Holding, memory: ServiceMemory, stop: Stop): Promise<void> {
  const { cluster } = holding;
  await holding.save();
  const service = await tools.inspector.service(cluster, memory.name);
  // Until the suspension was read, nothing had been changed.
  if (service && stop.suspension !== undefined) {
    holding.assertHeld();
    if (service.desired === 0) await tools.services.setDesiredCount(cluster, memory.name, stop.count);
    // Registering a target that its owner has removed would create it anew.
    if (stop.suspension && (await tools.services.scalingSuspension(cluster, memory.name))) {
      await tools.services.setScalingSuspension(cluster, memory.name, stop.suspension);
    }
  }
  memory.quarantine = undefined;
}

function forget({ telemetry }: ServiceTools, { cluster }: Holding, memory: ServiceMemory, { count }: Stop): void {
  const message = `Only stormAction=stop may restore ${memory.name}. Set its count to ${count}, and resume its scaling.`;
  telemetry.log('warn', message, { cluster });
  memory.quarantine = undefined;
}
