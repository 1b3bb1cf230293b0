// The first stage: what is true of the cluster now. It plans nothing.

import type { Service } from '../model/cluster';
import type { Inputs } from '../model/inputs';
import type { BuyBack, GroupMemory, LaunchRecord, Memory } from '../model/memory';
import type { Notice } from '../model/plan';
import type { Drain } from '../model/records';
import { unknownTagValues } from '../model/tags';
import { Workloads } from '../placement/workload';
import type { Agents } from './agents';
import { assessAgents } from './agents';
import { assessBuyBacks } from './buy-back';
import type { Forecast } from './forecast';
import { forecastOf } from './forecast';
import type { ManagedGroup } from './groups';
import { assessGroups } from './groups';
import type { Headroom } from './headroom';
import { headroomOf } from './headroom';
import { learnInterfaceLimits } from './interface-limits';
import { assessLaunches } from './launches';
import type { Layout } from './layout';
import { layOut } from './layout';
import { assessLongWaits } from './long-waits';
import { assessPlacementFailures } from './placement-failures';
import { assessPlatforms } from './platforms';
import type { Rotation } from './rotation';
import { assessRotations } from './rotation';
import type { KeptRoom, ServiceStates } from './service-state';
import { steadyDemandOf } from './steady-demand';
import { keptRoomOf } from './storms/kept-room';
import { judgeStorms } from './storms/quarantine';
import { releaseOnRequest } from './storms/release';

export interface Assessment extends Inputs {
  /** By EC2 id. */
  readonly drains: ReadonlyMap<string, Drain>;
  readonly agents: Agents;
  /** Set when too little is known to remove any instance. */
  readonly whyRemovalsAreBlocked: string | undefined;
  readonly groups: readonly ManagedGroup[];
  /** By group. Empty unless instances are to be rotated. */
  readonly rotations: ReadonlyMap<string, Rotation>;
  /** The ARNs of new instances on which tasks fail. */
  readonly failedCanaries: ReadonlySet<string>;
  /** Those that are short of tasks or failing. */
  readonly services: ServiceStates;
  readonly quarantined: KeptRoom;
  readonly steadyDemand: Memory['steadyDemand'];
  readonly stableTasks: Memory['stableTasks'];
  readonly platforms: Memory['platforms'];
  readonly stormsJudged: boolean;
  /** The services that ECS has said it cannot place, each with when it said so. */
  readonly placementFailures: ReadonlyMap<Service, number>;
  /** Of those with waiting tasks: the ones that have had some for long. */
  readonly overdue: ReadonlySet<string>;
  /** How many of their tasks no listing shows for the moment. Nothing is launched for these. */
  readonly unlistedOverdue: number;
  /** Launches that have yet to be judged, or that missed. */
  readonly launches: readonly LaunchRecord[];
  /** By group. */
  readonly buyBacks: ReadonlyMap<string, BuyBack>;
  /** By group. */
  readonly interfaceLimits: ReadonlyMap<string, GroupMemory['interfaceLimits']>;
  readonly layout: Layout;
  readonly headroom: Headroom;
  readonly forecast: Forecast;
  readonly notices: readonly Notice[];
  readonly warnings: readonly string[];
}

export function assess(inputs: Inputs): Assessment {
  const { cluster, notes, settings } = inputs;
  const onAnyPlatform = new Workloads(cluster);
  const drains = new Map(notes.drains.map((drain) => [drain.instanceId, drain]));
  const agents = assessAgents(inputs, drains);
  const groups = assessGroups(inputs, onAnyPlatform);
  const platforms = assessPlatforms(inputs, groups);
  const workloads = platforms.limitOf ? new Workloads(cluster, platforms.limitOf) : onAnyPlatform;

  const { rotations, failedCanaries, suspects, ...ofRotations } = assessRotations(inputs, groups);
  const failures =
    suspects.size > 0 ? inputs.failures?.filter((one) => !suspects.has(one.instanceArn)) : inputs.failures;

  const released = releaseOnRequest(inputs);
  const before = keptRoomOf(released, inputs.memory.stableTasks, workloads);
  const firstLayout = layOut({ ...inputs, drains, failedCanaries, quarantined: before }, workloads);
  const storms = judgeStorms({ ...inputs, failures }, released, firstLayout, groups);
  const quarantined = keptRoomOf(storms.services, storms.stableTasks, workloads);
  const unchanged =
    quarantined.size === before.size && [...before].every(([name, kept]) => quarantined.get(name) === kept);
  const layout = unchanged ? firstLayout : layOut({ ...inputs, drains, failedCanaries, quarantined }, workloads);
  const waits = assessLongWaits(inputs, storms.services, layout);
  const { services, placementFailures } = assessPlacementFailures(inputs, waits.services, layout);
  const headroom = headroomOf(inputs, workloads, groups, quarantined);
  const forecast = forecastOf({ ...inputs, groups, services, layout, headroom });
  const judged = assessLaunches({ ...inputs, groups, layout, headroom, forecast, services });
  const bought = assessBuyBacks({ ...inputs, groups, layout, headroom, forecast });

  const [failedRead] = cluster.failedReads;
  const tooManyAway = agents.massDisconnection === undefined ? undefined : 'Too many agents are disconnected';
  return {
    ...{ ...inputs, drains, agents, groups, services, quarantined, placementFailures, layout, headroom, forecast },
    whyRemovalsAreBlocked: failedRead ? `The cluster could not be read in full: ${failedRead}` : tooManyAway,
    rotations,
    failedCanaries,
    platforms: platforms.memory,
    stormsJudged: storms.judged,
    overdue: waits.overdue,
    unlistedOverdue: waits.unlistedOverdue,
    launches: judged.launches,
    buyBacks: bought.buyBacks,
    interfaceLimits: learnInterfaceLimits(inputs, groups, layout, services),
    steadyDemand: steadyDemandOf(inputs),
    stableTasks: storms.stableTasks,
    notices: [...groups, ...services.values(), judged, waits, ofRotations].flatMap(({ notices = [] }) => notices),
    warnings: [
      ...cluster.failedReads,
      ...unknownTagValues(cluster).map(({ message, fix }) => `${message} ${fix}`),
      ...(groups.length > 0 ? [] : [`No Auto Scaling group has the tag ${settings.clusterTagKey}=${cluster.name}.`]),
      ...[agents, ...groups, storms, headroom, forecast, judged, bought, waits, ofRotations].flatMap(
        ({ warnings }) => warnings,
      ),
    ],
  };
}
