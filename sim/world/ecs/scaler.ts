import type { SuspendedState } from '@aws-sdk/client-application-auto-scaling';
import { MINUTE } from '../names';
import type { ServiceSpec } from '../spec';
import type { Service } from './service';

/** A service's Application Auto Scaling target, with a policy that only ever scales out. */
export class Scaler {
  readonly id: string;
  min: number;
  max: number;
  wants: number;
  suspended: SuspendedState = {
    DynamicScalingInSuspended: false,
    DynamicScalingOutSuspended: false,
    ScheduledScalingSuspended: false,
  };

  constructor(
    private readonly service: Service,
    spec: NonNullable<ServiceSpec['scaler']>,
  ) {
    this.id = service.cluster.region.hexId(36);
    this.min = spec.min;
    this.max = spec.max;
    this.wants = spec.wants ?? spec.min;
    this.evaluateLater();
  }

  private evaluateLater(): void {
    this.service.cluster.region.after(MINUTE, () => {
      const count = Math.min(this.max, Math.max(this.min, this.wants));
      if (!this.suspended.DynamicScalingOutSuspended && count > this.service.desired) this.service.setDesired(count);
      this.evaluateLater();
    });
  }
}
