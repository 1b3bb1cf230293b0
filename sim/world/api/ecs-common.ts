import type { Failure } from '@aws-sdk/client-ecs';
import type { Cluster } from '../cluster';
import { arnOf, tailOf } from '../names';
import type { Region } from '../region';
import { type Question, refuse } from './operation';
import type { Limit } from './traffic';

export const INVALID = 'InvalidParameterException';
export const RESOURCE_READ: Limit = ['cluster resource read', 100, 20];

type Kind = 'service' | 'task' | 'container-instance';

export const clusterArn = (cluster = 'default'): string => arnOf('ecs', `cluster/${tailOf(cluster)}`);

export function clusterOf(region: Region, cluster = 'default'): Cluster {
  return region.clusters.get(tailOf(cluster)) ?? refuse('ClusterNotFoundException', 'Cluster not found.');
}

const arnIn = (cluster: string | undefined, kind: Kind, name: string): string =>
  name.startsWith('arn:') ? name : arnOf('ecs', `${kind}/${tailOf(cluster ?? 'default')}/${name}`);

export function askAbout(cluster: string | undefined, kind: Kind, names: readonly string[] | undefined): Question[] {
  const context = { 'ecs:cluster': clusterArn(cluster) };
  return (names?.length ? names : ['*']).map((name) => ({ resource: arnIn(cluster, kind, name), context }));
}

/** A batch call succeeds as a whole, and lists what it did not find. */
export function lookUp<Item>(
  cluster: Cluster,
  kind: Kind,
  names: readonly string[] | undefined,
  most: number,
  find: (arn: string) => Item | undefined,
): { found: Item[]; failures: Failure[] } {
  if (!names?.length) refuse(INVALID, `The list of ${kind}s cannot be empty.`);
  if (names.length > most) refuse(INVALID, `The list of ${kind}s can have at most ${most} items.`);
  const found: Item[] = [];
  const failures: Failure[] = [];
  for (const name of names) {
    const arn = arnIn(cluster.name, kind, name);
    const item = find(arn);
    if (item) found.push(item);
    else failures.push({ arn, reason: 'MISSING' });
  }
  return { found, failures };
}
