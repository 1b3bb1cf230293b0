import type { IncidentSpec, Purchase } from '../spec';
import type { InstanceTypeView } from '../views';

const USUAL_SPOT_SHARE = 0.4;

export interface Pool {
  readonly type: InstanceTypeView;
  readonly zone: string;
  readonly purchase: Purchase;
}

export interface Refusal {
  readonly code: string;
  readonly message: string;
}

export const covers = (scope: { zone?: string; instanceType?: string }, { zone, type }: Pool): boolean =>
  (scope.zone ?? zone) === zone && (scope.instanceType ?? type.name) === type.name;

function limits(incident: IncidentSpec, pool: Pool): boolean {
  if (incident.kind === 'spotShortage') return pool.purchase === 'spot' && covers(incident, pool);
  return (incident.kind === 'zoneShortage' || incident.kind === 'zoneOutage') && covers(incident, pool);
}

const NO_SPOT: Refusal = {
  code: 'InsufficientInstanceCapacity',
  message: 'There is no Spot capacity available that matches your request.',
};

const noCapacity = ({ type, zone }: Pool): Refusal => ({
  code: 'InsufficientInstanceCapacity',
  message: `We currently do not have sufficient ${type.name} capacity in the Availability Zone you requested (${zone}). Our system will be working on provisioning additional capacity.`,
});

const overQuota = ({ purchase }: Pool): Refusal =>
  purchase === 'spot'
    ? { code: 'MaxSpotInstanceCountExceeded', message: 'Max spot instance count exceeded.' }
    : {
        code: 'VcpuLimitExceeded',
        message: 'You have requested more vCPU capacity than your current vCPU limit allows.',
      };

const BAD_TEMPLATE: Refusal = {
  code: 'InvalidGroup.NotFound',
  message: "The security group 'sg-0a1b2c3d4e5f60718' does not exist.",
};

/** What EC2 has to give, and at what price, under the incidents of the moment. */
export class Market {
  readonly incidents = new Set<IncidentSpec>();
  /** Instances launched during each shortage. */
  private readonly taken = new Map<IncidentSpec, number>();

  price(pool: Pool): number {
    if (pool.purchase === 'on-demand') return pool.type.usdPerHour;
    let share = USUAL_SPOT_SHARE;
    for (const incident of this.incidents) {
      if (incident.kind === 'spotPrice' && covers(incident, pool)) share = incident.share;
    }
    return pool.type.usdPerHour * share;
  }

  refusal(pool: Pool, group: string): Refusal | undefined {
    for (const incident of this.incidents) {
      if (incident.kind === 'launchesFail' && (incident.group ?? group) === group) {
        return incident.cause === 'template' ? BAD_TEMPLATE : overQuota(pool);
      }
      const left = 'instancesLeft' in incident ? (incident.instancesLeft ?? 0) : 0;
      if (limits(incident, pool) && (this.taken.get(incident) ?? 0) >= left) {
        return pool.purchase === 'spot' ? NO_SPOT : noCapacity(pool);
      }
    }
    return undefined;
  }

  take(pool: Pool): void {
    for (const incident of this.incidents) {
      if (limits(incident, pool)) this.taken.set(incident, (this.taken.get(incident) ?? 0) + 1);
    }
  }

  breaksRegistration(group: string): boolean {
    return [...this.incidents].some((each) => each.kind === 'launchesNeverRegister' && (each.group ?? group) === group);
  }

  get priceListDown(): boolean {
    return [...this.incidents].some((incident) => incident.kind === 'priceListDown');
  }
}
