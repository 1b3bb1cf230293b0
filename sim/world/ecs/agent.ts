// A container instance's life in its cluster.
import type { Instance } from '../ec2/instance';
import { HOUR, tailOf } from '../names';

export function register(instance: Instance): void {
  const { cluster, zone } = instance;
  instance.status = 'ACTIVE';
  instance.agentConnected = true;
  instance.registeredAt = cluster.settled ? cluster.region.now : instance.launchedAt;
  cluster.containerInstances.set(tailOf(instance.arn), instance);
  const neighbours = cluster.byZone.get(zone) ?? [];
  neighbours.push(instance);
  cluster.byZone.set(zone, neighbours);
  instance.publish();
  instance.cluster.scheduler.reconsider(instance);
}

export function deregister(instance: Instance): void {
  if (!instance.isRegistered) return;
  const { cluster } = instance;
  const neighbours = cluster.byZone.get(instance.zone) ?? [];
  neighbours.splice(neighbours.indexOf(instance), 1);
  instance.status = 'INACTIVE';
  instance.agentConnected = false;
  for (const task of [...instance.tasks]) {
    cluster.meter.noteKill(task);
    task.finish('UserInitiated', 'Container instance was deregistered');
  }
  instance.publish();
  instance.cluster.scheduler.reconsider(instance);
  cluster.region.after(HOUR, () => cluster.containerInstances.delete(tailOf(instance.arn)));
}

export function drain(instance: Instance, by: 'api' | 'hand' | 'ecs'): void {
  if (instance.status !== 'ACTIVE') return;
  for (const listener of instance.cluster.region.listeners.drain) listener(instance, by);
  setStatus(instance, 'DRAINING');
}

export function activate(instance: Instance): void {
  if (instance.status === 'DRAINING') setStatus(instance, 'ACTIVE');
}

export function setAgentConnected(instance: Instance, connected: boolean): void {
  if (!instance.isRegistered || instance.agentConnected === connected) return;
  if (connected && instance.state === 'terminated') return;
  instance.agentConnected = connected;
  instance.publish();
  if (!connected) return;
  for (const report of instance.unreported.splice(0)) report();
  instance.cluster.scheduler.reconsider(instance);
}

export function setImpaired(instance: Instance, impaired: boolean): void {
  instance.impaired = impaired;
  if (!impaired) instance.cluster.scheduler.reconsider(instance);
}

function setStatus(instance: Instance, status: 'ACTIVE' | 'DRAINING'): void {
  instance.status = status;
  instance.publish();
  for (const { service } of instance.tasks) if (service) instance.cluster.scheduler.wake(service);
  instance.cluster.scheduler.reconsider(instance);
}
