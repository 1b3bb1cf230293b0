// What a scenario says to no effect. It still runs, since a scenario that once ran always does, but not in silence.
import { TAGS } from '../../lambdas/core/names';
import { parseSettingsFor } from '../../lambdas/core/settings';
import type { TaskSpec } from '../world';
import { typesOf } from '../world/catalogue';
import { ZONES } from '../world/names';
import type { Scenario, ScenarioGroup, ScenarioService } from './schema';
import { traceFormat } from './trace';

/** The field, and why it does nothing. */
type Idle = readonly [field: string, why: string];

const MODELLED_PROCESSES = ['Launch', 'Terminate', 'AZRebalance', 'AlarmNotification'];
const PLACEMENT = ['placement', 'distinctInstance', 'memberOf', 'zones', 'capacityProviders'] as const;
const NEEDS = ['gpus', 'ports', 'awsvpc', 'os', 'architecture', 'requiredAttributes', 'volume', 'mounts'] as const;
const ON_FARGATE = 'a Fargate task needs no instance';

export function notesOn(scenario: Scenario): string[] {
  const { groups, services, jobs, incidents, settings } = scenario;
  const describe = <Item>(
    list: string,
    items: readonly Item[],
    idleIn: (item: Item, scenario: Scenario) => Iterable<Idle>,
  ) =>
    items.flatMap((item, index) =>
      [...idleIn(item, scenario)].map(([field, why]) => `${list}[${index}].${field} has no effect: ${why}.`),
    );
  return [
    ...('clusters' in settings ? ['settings.clusters has no effect: `cluster` names the one that is simulated.'] : []),
    ...idleOverrides(scenario),
    ...describe('groups', groups, idleInGroup),
    ...describe('services', services, idleInService),
    ...describe('jobs', jobs, idleInJob),
    ...describe('incidents', incidents, idleInIncident),
    ...shortTraces(scenario),
  ];
}

function idleOverrides({ cluster, settings }: Scenario): string[] {
  const entries = settings.overrides === undefined ? [] : parseSettingsFor(cluster, settings).overrides;
  return (entries ?? []).flatMap(({ clusters = [cluster] }, index) =>
    clusters.includes(cluster)
      ? []
      : `settings.overrides[${index}] has no effect: the simulated cluster is ${cluster}.`,
  );
}

/** Those of the fields that are given, and not as false. */
const given = <Item extends object>(item: Item, fields: readonly (keyof Item & string)[], why: string): Idle[] =>
  fields.filter((field) => item[field] !== undefined && item[field] !== false).map((field) => [field, why]);

const within = (parent: string, idle: Iterable<Idle>): Idle[] =>
  [...idle].map(([field, why]) => [`${parent}.${field}`, why]);

const late = (atMinute: number | undefined, { durationMinutes }: Scenario): Idle[] =>
  (atMinute ?? 0) > durationMinutes ? [['atMinute', `the run ends at minute ${durationMinutes}`]] : [];

const mayHaveSpot = ({ templateAsksForSpot, onDemandPercent = 100, tags, instances = [] }: ScenarioGroup): boolean =>
  templateAsksForSpot ||
  onDemandPercent < 100 ||
  tags?.[TAGS.spot] !== undefined ||
  instances.some(({ purchase }) => purchase === 'spot');

function* idleInGroup(group: ScenarioGroup): Iterable<Idle> {
  const { instanceTypes, instances = [], customTypes = [], weights, suspendedProcesses = [] } = group;
  for (const [index, process] of suspendedProcesses.entries()) {
    if (!MODELLED_PROCESSES.includes(process))
      yield [`suspendedProcesses[${index}]`, `the simulator models only ${MODELLED_PROCESSES.join(', ')}`];
  }
  const used = [...instanceTypes, ...instances.map(({ type }) => type)];
  for (const [index, { name }] of customTypes.entries())
    if (!used.includes(name)) yield [`customTypes[${index}]`, `the group has no ${name}`];
  for (const type of Object.keys(weights ?? {}))
    if (!instanceTypes.includes(type)) yield [`weights.${type}`, 'it is not among the instanceTypes'];
  if (instanceTypes.length > 1 || weights || (group.onDemandBase ?? group.onDemandPercent) !== undefined)
    yield* given(group, ['templateAsksForSpot'], 'a mixed instances policy decides what is Spot');
  if (!mayHaveSpot(group)) yield* given(group, ['agentDrainsSpot'], 'the group has no Spot');
  if (group.os === 'windows' || typesOf(group).every(({ trunkedTasks }) => !trunkedTasks))
    yield* given(group, ['trunking'], 'it needs Linux, and a type that supports it');
}

function* idleInTask(
  task: Partial<TaskSpec>,
  { fargate, awsvpc }: { fargate?: boolean; awsvpc?: boolean },
): Iterable<Idle> {
  if (fargate) yield* given(task, NEEDS, ON_FARGATE);
  else if (awsvpc) yield* given(task, ['ports'], 'an awsvpc task takes no port of its instance');
  if (task.fails) yield* given(task, ['exitsAfterSeconds'], 'its tasks fail first');
}

function* idleInScaler({ scaler, desired = 0, trace, changes }: ScenarioService): Iterable<Idle> {
  if (!scaler || trace || scaler.scheduled) return;
  let count = desired;
  let wants = scaler.wants ?? 0;
  const why = 'the simulated scaler only scales out; lower the count with `desired`';
  for (const [index, change] of [...changes.entries()].sort(([, a], [, b]) => a.atMinute - b.atMinute)) {
    count = change.desired ?? Math.max(count, Math.min(wants, scaler.max));
    wants = change.scalerWants ?? wants;
    if (change.desired === undefined && (change.scalerWants ?? count) < count)
      yield [`changes[${index}].scalerWants`, why];
  }
}

function* idleInService(service: ScenarioService, scenario: Scenario): Iterable<Idle> {
  const fargate = service.fargate && !service.daemon;
  yield* idleInTask(service, { ...service, fargate });
  yield* idleInScaler(service);
  if (fargate) yield* given(service, [...PLACEMENT, 'availabilityZoneRebalancing'], ON_FARGATE);
  if (service.daemon) yield* given(service, ['fargate'], 'a daemon has one task on each instance');
  if (service.trace?.points)
    yield* within('trace', given(service.trace, traceFormat.keyof().options, 'it is for a file'));
  if (service.daemon) {
    const counts = ['desired', 'trace', 'scaler', 'tasksOn', 'minimumHealthyPercent', 'maximumPercent'] as const;
    yield* given(
      service,
      [...counts, 'placement', 'distinctInstance', 'capacityProviders'],
      'a daemon has one task on each instance',
    );
  } else if (service.trace) yield* given(service, ['desired'], 'the trace sets the count');
  const bakes = (service.controller ?? 'ECS') !== 'ECS' || (service.strategy ?? 'ROLLING') !== 'ROLLING';
  for (const [index, { atMinute, desired, deploy }] of service.changes.entries()) {
    yield* within(`changes[${index}]`, late(atMinute, scenario));
    if (deploy) yield* within(`changes[${index}].deploy`, idleInTask(deploy, { ...service, ...deploy, fargate }));
    if (service.daemon && desired !== undefined)
      yield [`changes[${index}].desired`, 'a daemon has one task on each instance'];
    if (!bakes && deploy?.bakeSeconds !== undefined)
      yield [`changes[${index}].deploy.bakeSeconds`, 'a rolling deployment does not bake'];
  }
}

function* idleInJob(job: Scenario['jobs'][number], scenario: Scenario): Iterable<Idle> {
  yield* idleInTask(job, job);
  yield* late(job.atMinute, scenario);
  if (job.on) yield* given(job, PLACEMENT, '`on` names the instance');
  else if (job.fargate) yield* given(job, PLACEMENT, ON_FARGATE);
  yield* given(job, ['stopSeconds', 'deregistrationSeconds'], 'nothing tells a standalone task to stop');
  if (job.fails) yield* given(job, ['runSeconds'], 'its tasks fail first');
}

function* idleInIncident(incident: Scenario['incidents'][number], scenario: Scenario): Iterable<Idle> {
  yield* late(incident.atMinute, scenario);
  const zones = scenario.groups.flatMap(({ zones = 3, instances = [] }) => [
    ...(typeof zones === 'number' ? ZONES.slice(0, zones) : zones),
    ...instances.map(({ zone }) => zone),
  ]);
  if ('zone' in incident && incident.zone && !zones.includes(incident.zone)) yield ['zone', 'no group is there'];
  const types = scenario.groups.flatMap(({ instanceTypes, instances = [] }) => [
    ...instanceTypes,
    ...instances.map(({ type }) => type),
  ]);
  if ('instanceType' in incident && incident.instanceType && !types.includes(incident.instanceType))
    yield ['instanceType', 'no group has that type'];
  if (incident.kind.startsWith('spot') && !scenario.groups.some(mayHaveSpot)) yield ['kind', 'no group has Spot'];
  if (incident.kind === 'spotInterruptions' && incident.count !== undefined)
    yield* given(incident, ['afterMinutes', 'minutes'], 'with a count, the notices come at once');
}

function shortTraces({ services, durationMinutes }: Scenario): string[] {
  return services.flatMap(({ name, trace }) => {
    const end = trace?.points?.reduce((last, [minute]) => Math.max(last, minute), 0) ?? Infinity;
    return end < durationMinutes - 1
      ? `The trace of ${name} ends at minute ${Math.floor(end)}, and its last value holds.`
      : [];
  });
}
