// Taking a cluster on, and handing it back as we found it.
import { messageOf } from '../core/errors';
import type { Group } from '../core/model';
import { isChosen } from '../core/records';
import { MINUTE, SECOND } from '../core/time';
import { settleStops } from './act/stops';
import { forEach, inTurn } from './attempts';
import { updateDrain } from './drain/records';
import { Holding } from './lease';
import type { ServiceTools } from './tools';

const LEASE_PATIENCE_MS = 2 * MINUTE;
const ATTACH_TRIES = { count: 6, everyMs: 10 * SECOND };

/** `owner` is the custom resource's id. */
export async function takeOn(tools: ServiceTools, cluster: string, owner: string): Promise<void> {
  await tools.store.setSwitches(cluster, { left: undefined, owner });
  await forEach(await tools.inspector.groups(cluster), ({ name }) => tools.hooks.put(name));
}

export async function handBack(tools: ServiceTools, cluster: string, owner: string): Promise<void> {
  const { store, clock } = tools;
  // CloudFormation replaces a resource by creating the new one first, and that one now has the cluster.
  if ((await store.switches(cluster)).owner !== owner) return;
  await store.setSwitches(cluster, { left: true });
  // Once we have the lease, every decision that began before the tombstone is over.
  const holding = await Holding.borrow(tools, cluster, LEASE_PATIENCE_MS);
  if (!holding) throw new Error(`A decision for ${cluster} is still under way. Try again.`);
  try {
    await holding.renewingDuring(cleanUp(tools, holding));
  } finally {
    await holding.release({ save: true });
  }
  await store.record(cluster, { at: clock.now(), action: 'leave', subject: cluster, reason: 'The stack let it go' });
}

async function cleanUp(tools: ServiceTools, holding: Holding): Promise<void> {
  const { cluster, memory } = holding;
  memory.pending = undefined;
  for (const { quarantine } of memory.services ?? []) if (quarantine?.stop) quarantine.stop.phase = 'restoring';
  const groups = await tools.inspector.groups(cluster);
  await inTurn(
    () => reactivateDrains(tools, cluster),
    () => settleStops(tools, holding, true),
    () => forEach(groups, (group) => attachLaunched(tools, holding, group)),
    () => forEach(groups, ({ name }) => tools.hooks.remove(name)),
  );
}

async function reactivateDrains(tools: ServiceTools, cluster: string): Promise<void> {
  const { drains } = await tools.store.notes(cluster);
  await forEach(drains, async ({ instanceId }) => {
    // Its execution stands down when it finds another name in charge.
    const drain = await updateDrain(tools, cluster, instanceId, () => ({ execution: 'leaving' }));
    if (!drain) return;
    const { instance } = await tools.inspector.inspect(cluster, instanceId);
    const member = (await tools.inspector.membership(instanceId))?.member;
    const staying = isChosen(drain.cause) && !member?.lifecycleState.startsWith('Terminat');
    if (instance && staying) await tools.instances.setStatus(cluster, [instance.arn], 'ACTIVE');
    await tools.store.deleteDrain(cluster, drain);
  });
}

/** Nothing would look after an instance that we launched and that no group has. It may need a moment to start. */
function attachLaunched(tools: ServiceTools, holding: Holding, group: Group): Promise<void> {
  const launched = holding.groupMemory(group.name)?.direct?.launched ?? [];
  return forEach(launched, async ({ id }) => {
    for (let tries = 1; !(await tools.inspector.membership(id)); tries++) {
      try {
        return await tools.capacity.attach(group.name, [id]);
      } catch (error) {
        const fields = { cluster: holding.cluster, error: messageOf(error) };
        if (tries === ATTACH_TRIES.count)
          return tools.telemetry.log('error', `${id} is left outside its group`, fields);
        await tools.clock.sleep(ATTACH_TRIES.everyMs);
      }
    }
  });
}
