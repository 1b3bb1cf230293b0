import { parseSettings } from '../../lambdas/core/settings';
import { readSnapshot } from '../snapshot/read';
import { parseJson } from './json';
import { readInput } from './text';

/** Just under the longest string that Node can hold. */
const MAX_SNAPSHOT_MIB = 500;

export function readSnapshotFile(path: string, context: Readonly<Record<string, string>>, { asIfTagged = false } = {}) {
  // The settings are checked before a large file is read, and only the file names the cluster.
  const settings = parseSettings(context, { clusters: 'unknown' });
  const { cluster, takenAt } = readInput(path, MAX_SNAPSHOT_MIB, (text) =>
    readSnapshot(parseJson(text), { ...settings, asIfTagged }),
  );
  return { cluster, takenAt, settings: { ...settings, clusters: [cluster.name] } };
}
