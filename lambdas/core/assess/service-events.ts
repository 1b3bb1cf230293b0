import type { Service, ServiceEvent } from '../model/cluster';

/** "was": the "is unable to place a task in ZONE" of zone rebalancing comes from a service that lacks nothing. */
const UNPLACED = /was unable to (?:place a task|reach steady state(?!.*unable to scale in))/i;

/** What follows "met all of its requirements" has been reworded over the years, so any cause but a fault counts. */
const FIXED_BY_AN_INSTANCE = [
  /no container instance met all of its requirements(?!.*Internal error)/i,
  /resources could not be found/i,
  /No Container Instances were found/i,
  /has insufficient (?:CPU|memory|GPU)/i,
  /RESOURCE:(?:CPU|MEMORY|ENI|GPU|PORTS)/i,
  /constraint unsatisfied/i,
];

/** Once ECS has said one of these, an older complaint no longer stands. */
const ALL_CLEAR = /has reached a steady state/i;

export const isAboutPlacement = ({ message }: ServiceEvent): boolean =>
  UNPLACED.test(message) || ALL_CLEAR.test(message);

/** The service's newest word on placement, if that says that it lacks what another instance could give. */
export function placementFailureOf(service: Service): ServiceEvent | undefined {
  const newest = service.events.find(isAboutPlacement);
  if (!newest || !UNPLACED.test(newest.message)) return undefined;
  return FIXED_BY_AN_INSTANCE.some((cause) => cause.test(newest.message)) ? newest : undefined;
}

const CANNOT_START = /is unable to consistently start tasks/i;

export const isAboutStarting = ({ message }: ServiceEvent): boolean =>
  CANNOT_START.test(message) || ALL_CLEAR.test(message);

/** ECS's word that the service's tasks fail to start, unless it has been steady since. */
export function startFailureOf(service: Service): ServiceEvent | undefined {
  const newest = service.events.find(isAboutStarting);
  return newest && CANNOT_START.test(newest.message) ? newest : undefined;
}
