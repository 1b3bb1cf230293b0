import { SECOND } from '../names';
import type { DeploySpec } from '../spec';
import { tendDaemons } from './daemons';
import type { Deployment, Service } from './service';
import type { Revision } from './task';

export function deploy(service: Service, { failsAfterSeconds, bakeSeconds = 300, ...changes }: DeploySpec): void {
  const { region } = service.cluster;
  const deployment = begin(
    service,
    region.registerRevision(service.name, { ...service.taskSpec, fails: undefined, ...changes }),
  );
  deployment.bakeMs = bakeSeconds * SECOND;
  if (failsAfterSeconds !== undefined) region.after(failsAfterSeconds * SECOND, () => fail(deployment));
}

/** Completes, fails and clears away deployments, as their tasks warrant. */
export function advanceRollout(service: Service): void {
  const [newest = service.primary] = service.deployments;
  const tasks = [...service.tasks];
  const inUse = new Set(tasks.map((task) => task.deployment));
  const isOver = (each: Deployment) => (service.usesTaskSets ? each.status === 'DRAINING' : each !== service.primary);
  const kept = service.deployments.filter((each) => inUse.has(each) || !isOver(each));
  if (kept.length < service.deployments.length) {
    service.deployments = kept;
    service.description.outdate();
  }
  if (newest.rollout === 'IN_PROGRESS') {
    const ready = tasks.filter((task) => task.deployment === newest && task.healthy).length >= service.desired;
    const threshold = Math.min(200, Math.max(3, Math.ceil(service.desired / 2)));
    if (ready && (service.usesTaskSets || kept.length === 1)) complete(newest);
    else if (service.spec.circuitBreaker && newest.failedTasks >= threshold) fail(newest);
  }
  const calm = tasks.length === service.desired && tasks.every((task) => task.healthy && !task.draining);
  service.journal.noteSteadiness(calm && !service.deploying);
}

function begin(service: Service, revision: Revision): Deployment {
  if (service.usesTaskSets)
    for (const each of service.deployments) if (each !== service.primary) each.status = 'DRAINING';
  const deployment = service.addDeployment(revision, 'ACTIVE');
  if (!service.usesTaskSets) promote(deployment);
  service.pace.forgetPlacementFailures();
  service.pace.forgetStartFailures();
  service.changed();
  service.journal.rolloutChanged(deployment, `ECS deployment ${deployment.id} in progress.`);
  if (service.spec.daemon) for (const instance of service.cluster.containerInstances.values()) tendDaemons(instance);
  return deployment;
}

function promote(deployment: Deployment): void {
  deployment.service.primary.status = 'ACTIVE';
  deployment.service.primary = deployment;
  deployment.status = 'PRIMARY';
}

function complete(deployment: Deployment): void {
  const { service } = deployment;
  const former = service.primary;
  deployment.rollout = 'COMPLETED';
  if (former !== deployment) {
    promote(deployment);
    service.cluster.region.after(deployment.bakeMs, () => {
      former.status = 'DRAINING';
      service.changed();
    });
  }
  service.changed();
  service.journal.rolloutChanged(deployment, `ECS deployment ${deployment.id} completed.`);
}

function fail(deployment: Deployment): void {
  const { service } = deployment;
  if (deployment.rollout !== 'IN_PROGRESS' || service.deployments[0] !== deployment) return;
  deployment.rollout = 'FAILED';
  if (deployment !== service.primary) deployment.status = 'DRAINING';
  service.changed();
  service.journal.rolloutChanged(deployment, 'ECS deployment circuit breaker: tasks failed to start.');
  const lastGood = service.deployments.find((each) => each.rollout === 'COMPLETED');
  if (service.spec.circuitBreaker !== 'rollback' || service.usesTaskSets || !lastGood) return;
  promote(lastGood);
  lastGood.rollout = 'IN_PROGRESS';
  service.deployments = [lastGood, ...service.deployments.filter((each) => each !== lastGood)];
  service.pace.forgetStartFailures();
  service.changed();
  service.journal.rolloutChanged(
    lastGood,
    `ECS deployment circuit breaker: rolling back to deploymentId ${lastGood.id}.`,
  );
}
