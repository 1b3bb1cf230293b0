// Faults of a scenario that no single field shows.
import { messageOf } from '../../lambdas/core/util/errors';
import type { ServiceSpec } from '../world';
import { findInstanceType } from '../world/catalogue';
import { nextFiring } from '../world/ecs/schedule';
import { constraintsOf } from '../world/ecs/task';
import { suggest } from './fields';
import type { Scenario, ScenarioService } from './schema';

export function* unknownTypes({ groups, incidents }: Scenario): Generator<string> {
  function* check(field: string, type: string | undefined, custom: readonly { name: string }[] = []) {
    if (type === undefined || findInstanceType(type) || custom.some(({ name }) => name === type)) return;
    yield `${field} is "${type}", but must be a type that the simulator knows, like m5.xlarge, or one in customTypes`;
  }
  for (const [index, { instanceTypes, instances = [], customTypes }] of groups.entries()) {
    const field = `groups[${index}]`;
    for (const [at, type] of instanceTypes.entries()) yield* check(`${field}.instanceTypes[${at}]`, type, customTypes);
    for (const [at, { type }] of instances.entries()) yield* check(`${field}.instances[${at}].type`, type, customTypes);
  }
  const custom = groups.flatMap(({ customTypes = [] }) => customTypes);
  for (const [index, incident] of incidents.entries()) {
    if ('instanceType' in incident) yield* check(`incidents[${index}].instanceType`, incident.instanceType, custom);
  }
}

export function* contradictions({ groups, services, jobs, incidents }: Scenario): Generator<string> {
  const groupNames = groups.map(({ name }) => name);
  const serviceNames = services.map(({ name }) => name);
  const providers = groups.flatMap(({ provider }) => provider?.name ?? []);
  const instances = new Set(groups.flatMap((group) => group.instances ?? []).map(({ id }) => id));

  for (const [field, items] of Object.entries({ groups, services })) {
    const seen = new Set<string>();
    for (const [index, { name }] of items.entries()) {
      if (seen.has(name)) yield `${field}[${index}].name is "${name}", but that name is taken`;
      seen.add(name);
    }
  }
  for (const [index, { imageParameter, launchConfiguration }] of groups.entries()) {
    if (imageParameter && launchConfiguration) yield `groups[${index}].imageParameter needs a launch template`;
  }
  for (const [index, { min = 0, instances, desired = instances?.length ?? min, max = Infinity }] of groups.entries()) {
    if (min > max) yield `groups[${index}].min is ${min}, but must be at most its max, ${max}`;
    else if (desired < min || desired > max)
      yield `groups[${index}].desired is ${desired}, but must be within its min and max`;
  }
  for (const [index, { trace, scaler, changes, tasksOn = [] }] of services.entries()) {
    const field = `services[${index}]`;
    if (trace && trace.minTasks > (trace.peakTasks ?? Infinity))
      yield `${field}.trace.minTasks must be at most its peakTasks`;
    if (trace && changes.some(({ desired }) => desired !== undefined))
      yield `${field} has a trace, so its changes cannot set desired`;
    if (!scaler && changes.some(({ scalerWants }) => scalerWants !== undefined))
      yield `${field} needs a scaler for scalerWants`;
    for (const [at, action] of scaler?.scheduled?.entries() ?? []) {
      try {
        nextFiring(action, 0);
      } catch (error) {
        yield `${field}.scaler.scheduled[${at}] cannot be read: ${messageOf(error)}`;
      }
    }
    const stray = tasksOn.find((id) => !instances.has(id));
    if (stray) yield `${field}.tasksOn has "${stray}", but no group lists that instance`;
  }
  for (const [index, service] of services.entries()) yield* refusedByEcs(service, `services[${index}]`);
  for (const [index, { on, exitsAfterSeconds }] of jobs.entries()) {
    if (exitsAfterSeconds) yield `jobs[${index}].exitsAfterSeconds is for services; a job has runSeconds`;
    if (on && !instances.has(on)) yield `jobs[${index}].on is "${on}", but no group lists that instance`;
  }
  for (const [field, items] of Object.entries({ services, jobs })) {
    for (const [index, { capacityProviders = [] }] of items.entries()) {
      const stray = capacityProviders.find(({ name }) => !providers.includes(name));
      if (stray) yield `${field}[${index}].capacityProviders has "${stray.name}", but no group has that provider`;
    }
  }
  for (const [index, incident] of incidents.entries()) {
    const group = 'group' in incident ? incident.group : undefined;
    if (group && !groupNames.includes(group))
      yield `incidents[${index}].group is "${group}"; ${suggest(group, groupNames)}`;
    if ('service' in incident && !serviceNames.includes(incident.service))
      yield `incidents[${index}].service is "${incident.service}"; ${suggest(incident.service, serviceNames)}`;
    if ('instance' in incident && !instances.has(incident.instance))
      yield `incidents[${index}].instance is "${incident.instance}", but no group lists that instance`;
  }
}

/** What ECS does not rebalance, if the service is such a one. */
export function rebalancingObstacle(service: ServiceSpec): string | undefined {
  if (service.daemon) return 'a daemon';
  if (service.maximumPercent === 100) return 'a service whose maximumPercent is 100';
  if (service.controller === 'EXTERNAL') return 'a service with the EXTERNAL controller';
  const namesZone = constraintsOf(service, service).some((expression) => expression.includes('ecs.availability-zone'));
  return namesZone ? 'a service with a constraint on its zones' : undefined;
}

function* refusedByEcs(service: ScenarioService, field: string): Generator<string> {
  const obstacle = service.availabilityZoneRebalancing && rebalancingObstacle(service);
  if (obstacle) yield `${field} has availabilityZoneRebalancing, but ECS does not rebalance ${obstacle}`;
  if ((service.strategy ?? 'ROLLING') !== 'ROLLING' && (service.daemon || (service.controller ?? 'ECS') !== 'ECS'))
    yield `${field}.strategy is "${service.strategy}", but that needs a replica service with the ECS controller`;
  for (const key of ['failureThreshold', 'resetOnHealthyTask'] as const)
    if (service[key] !== undefined && !service.circuitBreaker) yield `${field} needs a circuitBreaker for ${key}`;
}
