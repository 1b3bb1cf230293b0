// npm run soak -- [--seeds N] [--from K] [--seed S] [--jobs J]
import '../support/offline';
import cluster from 'node:cluster';
import { once } from 'node:events';
import { Command, InvalidArgumentError } from 'commander';
import { explain, runSeed, type Verdict } from './campaign';
import { storyOf } from './story';

const PROGRESS_EVERY = 50;

interface Result extends Omit<Verdict, 'trace'> {
  readonly seed: number;
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(text);
}

const options = new Command('soak')
  .description('Runs seeds of the fault campaign on the simulator.')
  .option('--seeds <count>', 'how many to run', wholeNumber, 200)
  .option('--from <seed>', 'the first', wholeNumber, 1)
  .option('--seed <seed>', 'run only this one, and print its scenario and whole trace', wholeNumber)
  .option('--jobs <count>', 'processes to run them in', wholeNumber, 1)
  .parse()
  .opts<{ seeds: number; from: number; seed?: number; jobs: number }>();

async function runAll(seeds: number[]): Promise<Result[]> {
  const results: Result[] = [];
  for (const seed of seeds) {
    const verdict = await runSeed(seed).catch(
      (error: Error): Verdict => ({ violations: [`crashed: ${error.stack}`], trace: [], recoveryMinutes: 0, acts: {} }),
    );
    if (options.seed) console.log(`${JSON.stringify(storyOf(seed))}\n${explain(seed, verdict, Infinity)}`);
    else if (verdict.violations.length > 0) console.log(`${explain(seed, verdict)}\n`);
    const { trace: _, ...result } = verdict;
    results.push({ seed, ...result });
    if (results.length % PROGRESS_EVERY === 0)
      console.error(`${results.length} of ${seeds.length} run, up to seed ${seed}`);
  }
  return results;
}

async function runInJobs(): Promise<Result[]> {
  const shares = Array.from({ length: options.jobs }, async (_, job): Promise<Result[]> => {
    const worker = cluster.fork({ SOAK_JOB: job });
    const [results] = await Promise.race([once(worker, 'message'), once(worker, 'exit')]);
    if (!Array.isArray(results)) throw new Error(`Job ${job} ended without a result`);
    worker.disconnect();
    return results;
  });
  return (await Promise.all(shares)).flat();
}

function summarize(results: Result[]): void {
  const failed = results.filter(({ violations }) => violations.length > 0).map(({ seed }) => seed);
  const acts = new Map<string, number>();
  for (const [kind, count] of results.flatMap((result) => Object.entries(result.acts))) {
    acts.set(kind, (acts.get(kind) ?? 0) + count);
  }
  const slowest = results.reduce((most, { recoveryMinutes }) => Math.max(most, recoveryMinutes), 0);
  console.log(
    `Writes judged: ${[...acts]
      .sort()
      .map(([kind, count]) => `${count} ${kind}`)
      .join(', ')}.`,
  );
  console.log(`The slowest recovery took ${slowest} simulated minutes.`);
  console.log(`${results.length - failed.length} of ${results.length} seeds passed.`);
  if (failed.length > 0) console.log(`Failed: ${failed.sort((a, b) => a - b).join(' ')}`);
  process.exitCode = failed.length > 0 ? 1 : 0;
}

async function main(): Promise<void> {
  const { seed, seeds, from, jobs } = options;
  const all = seed ? [seed] : Array.from({ length: seeds }, (_, index) => from + index);
  if (cluster.isPrimary) summarize(await (jobs > 1 ? runInJobs() : runAll(all)));
  else process.send?.(await runAll(all.filter((each) => each % jobs === Number(process.env.SOAK_JOB))));
}

void main();
