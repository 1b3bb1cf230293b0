// Cost and waiting on public traces, beside the baselines.
import { isolated } from './isolated';
import { atMost, type Row } from './rows';
import { type Contender, DAYS, type Run } from './traffic-run';
import { WORKLOADS, type Workload } from './traffic-workloads';

const DEFAULT: Contender = { name: 'default', policy: 'headroom' };
const LEAN: Contender = { name: 'lean', policy: 'headroom', settings: { headroomTasks: 0 } };
const ROOMY: Contender = { name: 'roomy', policy: 'headroom', settings: { headroomTasks: 5 } };
const PRESETS = [LEAN, DEFAULT, ROOMY];

const managedScaling = (targetCapacity: number): Contender => ({
  name: `managed scaling at ${targetCapacity}`,
  policy: 'managed-scaling',
  targetCapacity,
});
const MANAGED = managedScaling(100);
const BASELINES = [
  MANAGED,
  managedScaling(90),
  managedScaling(80),
  { name: 'ecs-deploy', policy: 'ecs-deploy' } as const,
];

type Runs = (workload: Workload, contender: Contender) => Run;

const nameOf = ({ trace, placement }: Workload) => `${trace}, ${placement}`;

export function measureTraffic(traces: string): Row[] {
  const done = new Map<string, Run>();
  const runs: Runs = (workload, contender) => {
    const key = `${nameOf(workload)}: ${contender.name}`;
    const run = done.get(key) ?? isolated<Run>('traffic-run', 'runTraffic', [traces, workload, contender]);
    if (!done.has(key)) console.error(`  ${key}: ${describe(run)}`);
    done.set(key, run);
    return run;
  };
  const figures = WORKLOADS.flatMap((workload) =>
    [...PRESETS, ...BASELINES].map((contender) => ({
      measure: `${nameOf(workload)}: ${contender.name}`,
      figure: describe(runs(workload, contender)),
    })),
  );
  return [...figures, ...defaultRows(runs), ...taxiRows(runs), ...bothAtOnce(runs)];
}

const describe = ({ hours, waitMinutes, moved, killed }: Run) =>
  `${hours.toFixed(0)} h, ${waitMinutes.toFixed(1)} min waited, ${moved} moved, ${killed} killed`;

function defaultRows(runs: Runs): Row[] {
  const sum = (workloads: Workload[], contender: Contender, figure: keyof Run) =>
    workloads.reduce((total, workload) => total + runs(workload, contender)[figure], 0);
  const ratio = (workloads: Workload[], figure: keyof Run) =>
    sum(workloads, DEFAULT, figure) / sum(workloads, MANAGED, figure);
  const spread = WORKLOADS.filter(({ placement }) => placement === 'spread');
  const taxi = spread.filter(({ trace }) => trace === 'taxi');
  const killed = PRESETS.reduce((total, preset) => total + sum(WORKLOADS, preset, 'killed'), 0);
  return [
    ...WORKLOADS.map((one) => atMost(`Waiting over managed scaling's: ${nameOf(one)}`, ratio([one], 'waitMinutes'), 1)),
    atMost("Waiting over managed scaling's: all six", ratio(WORKLOADS, 'waitMinutes'), 0.5),
    atMost("Instance-hours over managed scaling's: the three spread", ratio(spread, 'hours'), 1),
    atMost("Instance-hours over managed scaling's: taxi, spread", ratio(taxi, 'hours'), 1),
    atMost('Tasks killed, over all presets and workloads', killed, 0),
  ];
}

function taxiRows(runs: Runs): Row[] {
  return WORKLOADS.filter(({ trace }) => trace === 'taxi').flatMap((workload) => {
    const { hours, lowerBound } = runs(workload, LEAN);
    return [
      atMost(`Lean instance-hours over the lower bound: ${nameOf(workload)}`, hours / lowerBound, 1.1),
      atMost(`Tasks moved a day: ${nameOf(workload)}`, runs(workload, DEFAULT).moved / DAYS, 250),
    ];
  });
}

const beats = (ours: Run, theirs: Run): boolean =>
  ours.hours <= theirs.hours &&
  ours.waitMinutes <= theirs.waitMinutes &&
  (ours.hours < theirs.hours || ours.waitMinutes < theirs.waitMinutes);

function bothAtOnce(runs: Runs): Row[] {
  return WORKLOADS.flatMap((workload) =>
    BASELINES.map((baseline) => {
      const winners = PRESETS.filter((preset) => beats(runs(workload, preset), runs(workload, baseline)));
      return {
        measure: `No worse in either than ${baseline.name}: ${nameOf(workload)}`,
        figure: winners.map(({ name }) => name).join(', ') || 'none',
        target: 'a preset',
        met: winners.length > 0,
      };
    }),
  );
}
