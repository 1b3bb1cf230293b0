// ECS spreads moved tasks onto the emptiest instances, which are the ones that hold the headroom. Parking drains one
// such instance in each zone for the length of the waves. It is taken back afterwards, or as soon as a task waits.
import type { Context } from '../context';

/** It is parked, or its turn comes in a later wave. Either way it stands for its zone's headroom. */
export function holdsHeadroom(context: Context, instanceId: string): boolean {
  const { drained, toPark = [] } = context.memory.pending?.down ?? {};
  return isParked(context, instanceId) || (drained !== undefined && toPark.includes(instanceId));
}

export function isParked({ drains }: Context, instanceId: string): boolean {
  const drain = drains.get(instanceId);
  return drain?.cause === 'park' && drain.phase === 'draining';
}

export function unpark(context: Context): void {
  const { plan } = context;
  for (const { instanceId } of context.notes.drains) {
    if (!isParked(context, instanceId) || plan.takeBacks.some((other) => other.instanceId === instanceId)) continue;
    plan.takeBacks.push({ instanceId, reason: "The waves are over, and it holds its zone's headroom" });
  }
}
