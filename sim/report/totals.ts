// How a result is put into words, in the terminal and in the report alike.
import type { Action, SimulationResult, TimedSample } from '../result';
import { HOURS_A_MONTH } from '../running-cost';
import type { ServiceFigures } from '../world/figures';

export const figure = (value: number, decimals = 0): string =>
  value.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

export const dollars = (usd: number): string => `$${figure(usd, 2)}`;

export const monthly = (usdPerHour: number): string => `$${figure(usdPerHour * HOURS_A_MONTH)} a month`;

/** Hours and minutes since the start. */
export const elapsed = (minute: number): string =>
  [Math.floor(minute / 60), Math.floor(minute % 60)].map((part) => String(part).padStart(2, '0')).join(':');

export const duration = (minutes: number): string =>
  minutes >= 120 && minutes % 60 === 0 ? `${figure(minutes / 60)} hours` : `${figure(minutes)} min`;

export const demandOf = ({ demandCpu, demandMemory }: TimedSample): number => Math.max(demandCpu, demandMemory);

interface Total {
  readonly label: string;
  readonly of: (result: SimulationResult) => number;
  readonly show: (value: number) => string;
  /** Less is better, unless it was had by losing work. */
  readonly ranked?: boolean;
}

export const TOTALS: readonly Total[] = [
  { label: 'Cost of instances', of: (result) => result.costUsd, show: dollars, ranked: true },
  { label: 'Lower bound of that cost', of: (result) => result.lowerBoundUsd, show: dollars },
  { label: 'Instance-hours', of: (result) => result.instanceHours, show: (hours) => figure(hours, 1), ranked: true },
  {
    label: "Lower bound, in the first group's size",
    of: (result) => result.lowerBoundInstanceHours,
    show: (hours) => figure(hours, 1),
  },
  { label: 'Waiting, in task-minutes', of: (result) => result.waitTaskSeconds / 60, show: figure, ranked: true },
  {
    label: 'Slowest reaction',
    of: (result) => (result.launchCalls === 0 && result.finalWaitingTasks > 0 ? Infinity : result.maxReactionSeconds),
    show: (seconds) => (seconds === Infinity ? 'never' : `${figure(seconds)} s`),
    ranked: true,
  },
  { label: 'Instances launched', of: (result) => result.launches, show: figure },
  { label: 'Tasks moved', of: (result) => result.tasksMoved, show: figure, ranked: true },
  { label: 'Tasks rebalanced by ECS', of: (result) => result.tasksRebalanced, show: figure },
  { label: 'Tasks killed', of: (result) => result.tasksKilled, show: figure, ranked: true },
  { label: 'Tasks refused', of: (result) => result.tasksRefused, show: figure, ranked: true },
  { label: 'Jobs failed on bad instances', of: (result) => result.jobsFailed, show: figure, ranked: true },
  { label: 'Deployments failed', of: (result) => result.deploymentsFailed, show: figure, ranked: true },
  { label: 'Daemons killed', of: (result) => result.daemonsKilled, show: figure, ranked: true },
  { label: 'Instances at the end', of: (result) => result.finalInstances, show: figure },
  { label: 'Of those, Spot', of: (result) => result.finalSpotInstances, show: figure },
  { label: 'Of those, outdated', of: (result) => result.finalOutdatedInstances, show: figure },
  { label: 'Cost an hour at the end', of: (result) => result.finalUsdPerHour, show: dollars },
  { label: 'Tasks waiting at the end', of: (result) => result.finalWaitingTasks, show: figure, ranked: true },
  { label: 'Deployments unfinished', of: (result) => result.finalDeployments, show: figure, ranked: true },
];

/** The services that waited or were moved under any policy, worst first: the name, then a cell for each result. */
export function serviceRows(results: readonly [SimulationResult, ...SimulationResult[]]): string[][] {
  const byName = results.map(({ services }) => new Map(services.map((each) => [each.name, each])));
  const worst = ({ figures }: { figures: ServiceFigures[] }, field: 'waitTaskSeconds' | 'tasksMoved') =>
    Math.max(...figures.map((each) => each[field]));
  return results[0].services
    .map(({ name }) => ({ name, figures: byName.flatMap((services) => services.get(name) ?? []) }))
    .filter((row) => worst(row, 'waitTaskSeconds') > 0 || worst(row, 'tasksMoved') > 0)
    .sort(
      (a, b) =>
        worst(b, 'waitTaskSeconds') - worst(a, 'waitTaskSeconds') || worst(b, 'tasksMoved') - worst(a, 'tasksMoved'),
    )
    .map(({ name, figures }) => [
      name,
      ...figures.map((each) => `${figure(each.waitTaskSeconds / 60)} / ${figure(each.tasksMoved)}`),
    ]);
}

const VERBS: Partial<Record<Action['action'], string>> = {
  launchFailed: 'launch failed',
  launchMissed: 'launch missed',
  atMaximum: 'at maximum',
  tasksWait: 'tasks wait',
  takeBack: 'take back',
  releaseHook: 'release hook',
  purchaseOption: 'purchase option',
};

/** Other actions count failures, which their reasons tell. */
const COUNT_INSTANCES: readonly Action['action'][] = ['launch', 'launchFailed', 'terminate'];

export const actionName = ({ action, count, dryRun }: Omit<Action, 'minute'>): string =>
  [dryRun && 'dry run:', VERBS[action] ?? action, COUNT_INSTANCES.includes(action) && count].filter(Boolean).join(' ');
