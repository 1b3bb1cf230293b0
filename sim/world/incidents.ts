import type { Instance } from './ec2/instance';
import { interrupt, reclaimIfDue } from './ec2/lifecycle';
import { covers } from './ec2/market';
import { setAgentConnected } from './ecs/agent';
import { terminate } from './groups/termination';
import { MINUTE } from './names';
import type { Region } from './region';
import type { IncidentSpec } from './spec';

const OUTAGE_NOTICED_MS = 2 * MINUTE;

export function startIncident(region: Region, spec: IncidentSpec): void {
  const incident = { ...spec };
  const closeBooks = () => {
    for (const cluster of region.clusters.values()) cluster.meter.beforeFleetChange();
  };
  const begin = () => {
    closeBooks();
    region.market.incidents.add(incident);
    const disconnected = strike(region, incident);
    for (const instance of disconnected) setAgentConnected(instance, false);
    if (incident.minutes === undefined) return;
    region.after(incident.minutes * MINUTE, () => {
      closeBooks();
      region.market.incidents.delete(incident);
      for (const instance of disconnected) setAgentConnected(instance, true);
    });
  };
  if (incident.atMinute) region.after(incident.atMinute * MINUTE, begin);
  else begin();
}

/** Does what the incident does to running instances, and returns those whose agents it cuts off. */
function strike(region: Region, incident: IncidentSpec): Instance[] {
  const random = region.cloud.random(`incident ${incident.kind} ${region.now}`);
  const within = (scope: Parameters<typeof covers>[0]) =>
    [...region.instances.values()]
      .filter((instance) => instance.state !== 'terminated' && covers(scope, instance))
      .map((instance) => ({ instance, lot: random() }))
      .sort((a, b) => a.lot - b.lot)
      .map(({ instance }) => instance);
  switch (incident.kind) {
    case 'spotInterruptions': {
      const exposed = within(incident).filter((instance) => instance.purchase === 'spot' && !instance.spotNoticeGiven);
      exposed.slice(0, incident.count).forEach(incident.count === undefined ? reclaimIfDue : interrupt);
      return [];
    }
    case 'agentsDisconnect': {
      const connected = within(incident).filter((instance) => instance.agentConnected);
      return connected.slice(0, Math.ceil(connected.length * (incident.share ?? 1)));
    }
    case 'zoneOutage': {
      const lost = within(incident);
      region.after(OUTAGE_NOTICED_MS, () => {
        if (region.market.incidents.has(incident)) for (const instance of lost) terminate(instance, 'unhealthy', true);
      });
      return lost;
    }
    default:
      return [];
  }
}
