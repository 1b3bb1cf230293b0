import { Stack, type StackProps } from 'aws-cdk-lib/core';
import type { Construct } from 'constructs';
import type { Settings } from '../lambdas/core/settings';
import { ClusterAutoscaler } from './cluster-autoscaler';
import { PLACEHOLDER_CODE } from './functions';

export interface HeadroomStackProps extends StackProps {
  readonly settings: Settings;
  /** For those who only read the template: the functions get no code, so nothing has to be built or staged. */
  readonly placeholderCode?: boolean;
}

/** What a checkout deploys, and what the simulator runs. */
export class HeadroomStack extends Stack {
  constructor(scope: Construct, id: string, { settings, placeholderCode, ...props }: HeadroomStackProps) {
    super(scope, id, { description: 'ecs-headroom: a serverless autoscaler for ECS clusters on EC2', ...props });
    if (placeholderCode) this.node.setContext(PLACEHOLDER_CODE, true);
    new ClusterAutoscaler(this, 'Autoscaler', settings);
  }
}
