// A policy that drops work looks cheap and quick, so what it lost is said before any other figure.
import { nameOf } from '../policies';
import type { SimulationResult } from '../result';
import { figure } from './totals';

const STRANDED_MINUTES = 10;

const LOSSES = [
  { field: 'tasksRefused', noun: 'task', verb: 'refused' },
  { field: 'tasksKilled', noun: 'task', verb: 'killed' },
  { field: 'jobsFailed', noun: 'job', verb: 'failed' },
  { field: 'deploymentsFailed', noun: 'deployment', verb: 'failed' },
  { field: 'daemonsKilled', noun: 'daemon', verb: 'killed' },
] as const;

const lossesOf = (result: SimulationResult): string[] =>
  LOSSES.filter(({ field }) => result[field] > 0).map(
    ({ field, noun, verb }) => `${figure(result[field])} ${noun}${result[field] === 1 ? '' : 's'} ${verb}`,
  );

export const lostMore = (result: SimulationResult, other: SimulationResult): boolean =>
  LOSSES.some(({ field }) => result[field] > other[field]);

/** Tasks that wait for good save money too. A burst in the last minutes is not that. */
export const strandedMore = (result: SimulationResult, other: SimulationResult): boolean =>
  result.finalWaitingTasks > other.finalWaitingTasks &&
  result.samples.slice(-STRANDED_MINUTES).every(({ waitingTasks }) => waitingTasks > 0);

/** A sentence for each policy, ours first. None unless ours, or the one that the run is about, lost work. */
export function lostWork(results: readonly SimulationResult[]): string[] {
  const ordered = results.toSorted((a, b) => Number(b.policy === 'headroom') - Number(a.policy === 'headroom'));
  const watched = results.filter(({ policy }, index) => policy === 'headroom' || index === 0);
  if (watched.every((result) => lossesOf(result).length === 0)) return [];
  return ordered.map((result) => {
    const losses = lossesOf(result).join(', ');
    return `${nameOf(result)} ${losses ? `LOST WORK: ${losses}` : 'lost none'}.`;
  });
}
