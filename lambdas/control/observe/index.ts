import { getOrAdd } from '../../core/lists';
import type { Cluster } from '../../core/model';
import type { Observer } from '../../core/observer';
import type { Readers } from '../../core/readers';
import type { Sources } from './look';
import { Watch } from './watch';

/** Keep it for the life of the process: what it has read makes the next look cheap. */
export function createObserver(sources: Required<Sources>): Observer {
  const watches = new Map<string, Watch>();
  const watchOf = (cluster: string) => getOrAdd(watches, cluster, () => new Watch(sources, cluster));
  return {
    observe: (cluster, focus = {}) => watchOf(cluster).look(focus, false),
    restMs: (cluster) => watchOf(cluster.name).restMs(cluster),
    surveyServices: (cluster) => watchOf(cluster).services.survey(),
    surveyTasks: (cluster) => watchOf(cluster).survey(),
  };
}

/** Reads a whole cluster once, however long that takes, and writes nothing. */
export const readCluster = (
  readers: Readers,
  cluster: string,
  { clock, settings }: Pick<Sources, 'clock' | 'settings'>,
): Promise<Cluster> => new Watch({ readers, clock, settings }, cluster).look({}, true);
