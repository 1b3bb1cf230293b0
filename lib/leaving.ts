import { Policy } from 'aws-cdk-lib/aws-iam';
import { CustomResource } from 'aws-cdk-lib/core';
import { Construct } from 'constructs';
import { Handler } from './functions';
import type { Installation } from './installation';
import { checkSize } from './limits';
import type { Permissions } from './permissions';

export interface LeavingProps {
  readonly installation: Installation;
  readonly permissions: Permissions;
  readonly tableName: string;
}

/**
 * One custom resource for each cluster, whose deletion hands the cluster back.
 *
 * CloudFormation updates policies first and deletes what is no longer wanted last. So the rights to a cluster are a
 * policy of their own, which is not updated when the cluster is dropped, but deleted after its resource.
 */
export class Leaving extends Construct {
  constructor(scope: Construct, id: string, { installation, permissions, tableName }: LeavingProps) {
    super(scope, id);
    const leave = new Handler(this, 'leave', { installation, tableName, statements: permissions.common('leave') });

    for (const cluster of installation.settings.clusters) {
      const care = new Construct(this, installation.idOf(cluster));
      const policy = new Policy(care, 'Policy', {
        roles: [leave.role],
        statements: permissions.onClusters('leave', [cluster]),
      });
      new CustomResource(care, 'Resource', {
        serviceToken: leave.function.functionArn,
        // A change of action sends an Update, which restores the services that the deciders may no longer touch.
        properties: { Cluster: cluster, StormAction: installation.settings.stormAction },
      }).node.addDependency(policy);
    }

    const documents = this.node.findAll().flatMap((child) => (child instanceof Policy ? [child.document] : []));
    checkSize(installation.stack, "a role's inline policies", documents);
  }
}
