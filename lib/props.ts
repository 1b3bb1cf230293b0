import type { IAutoScalingGroup } from 'aws-cdk-lib/aws-autoscaling';
import type { ICluster } from 'aws-cdk-lib/aws-ecs';
import { Token } from 'aws-cdk-lib/core';
import { parseSettings, type Settings } from '../lambdas/core/settings';

export interface ClusterAutoscalerProps extends Partial<Omit<Settings, 'clusters'>> {
  /** The clusters to scale, in the stack's account and Region: constructs, names or ARNs. A token must be a name. */
  readonly clusters: readonly (ICluster | string)[];
  /**
   * Groups to tag for the cluster. With several clusters, call `addAutoScalingGroup` instead.
   * @default - none; groups that carry the tag are managed all the same
   */
  readonly autoScalingGroups?: readonly (IAutoScalingGroup | string)[];
}

export function clusterNameOf(cluster: ICluster | string): string {
  const name = typeof cluster === 'string' ? cluster : cluster.clusterName;
  return Token.isUnresolved(name) ? name : name.replace(/^arn:.*:cluster\//, '');
}

/** Tokens have no value until deployment, so they go around the schema. */
export function settingsOf({ autoScalingGroups: _, ...props }: ClusterAutoscalerProps): Settings {
  if (Token.isUnresolved(props.clusters)) {
    throw new Error('clusters is a list token, but its length must be known: pass each name, as Fn.select gives it');
  }
  const names = Array.isArray(props.clusters) ? [...new Set(props.clusters.map(clusterNameOf))] : undefined;
  const topicIsToken = Token.isUnresolved(props.alarmTopicArn);
  const checked = parseSettings({
    ...props,
    clusters: names?.map((name) => (Token.isUnresolved(name) ? 'token' : name)) ?? props.clusters,
    alarmTopicArn: topicIsToken ? undefined : props.alarmTopicArn,
  });
  return {
    ...checked,
    ...(names?.some(Token.isUnresolved) && { clusters: names }),
    ...(topicIsToken && { alarmTopicArn: props.alarmTopicArn }),
  };
}
