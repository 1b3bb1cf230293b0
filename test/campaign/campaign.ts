// One seed: safety while the faults rage, then convergence once they stop.
import { type Simulation, startSimulation } from '../../sim/simulate';
import type { Input } from './acts';
import { CHECKERS } from './checkers';
import { dryRun } from './checkers/overrides';
import { Dice } from './dice';
import { PlatformFaults } from './faults';
import { hazardMishaps } from './hazards';
import { leftBehindIn, unfinishedIn } from './leftovers';
import { Mishaps } from './mishaps';
import { addNeighbour, isDryRunSeed, type Neighbour } from './overriding';
import { calmMinutesBefore, giveUpBadImages, giveUpMaskedImages, isBoughtOtherwise, unrotatedIn } from './replacing';
import { storyOf } from './story';
import { takeoverMishaps } from './takeover';
import { MINUTE, SECOND, Watch } from './watch';

const FAULT_MINUTES = 30;
/** The longest pause after failed launches, then a drain's timeout and ECS's own back-off, one after the other. */
const RECOVERY_MINUTES = 150;
/** Beyond that it may go on for as long as the cluster keeps getting smaller, or newer. One step takes at most this. */
const STEP_MINUTES = 45;
/** An instance whose drain was undone is left alone for this long, which is waited out too. */
const UNDONE_MINUTES = 60;

export interface Verdict {
  readonly violations: readonly string[];
  readonly trace: readonly string[];
  /** From the end of the faults until the cluster came to rest. */
  readonly recoveryMinutes: number;
  /** How often we made each kind of write, which shows that the checkers had something to judge. */
  readonly acts: Readonly<Record<string, number>>;
}

export async function runSeed(seed: number): Promise<Verdict> {
  const simulation = await startSimulation(storyOf(seed));
  const neighbour = await addNeighbour(simulation, seed);
  const watch = new Watch(simulation);
  for (const checker of isDryRunSeed(seed) ? [dryRun] : Object.values(CHECKERS)) checker(watch);
  const acts: Record<string, number> = {};
  watch.onAct.push(({ kind }) => (acts[kind] = (acts[kind] ?? 0) + 1));
  noteReasons(simulation, watch);

  simulation.platform.faults.call = watched(watch, neighbour, () => undefined);
  if (calmMinutesBefore(seed) > 0) await simulation.run(calmMinutesBefore(seed));
  await rage(simulation, watch, seed, neighbour);
  const recoveryMinutes = watch.violations.length > 0 ? 0 : await recover(simulation, watch, seed, neighbour);
  for (const violation of neighbour?.watch.violations ?? []) watch.fail('second cluster', violation);
  for (const { caller, action } of simulation.platform.journal.denied)
    watch.fail('rights', `${caller} may not ${action}`);
  return { violations: watch.violations, trace: watch.trace, recoveryMinutes, acts };
}

/** Why it bought, what it warned of and how its executions ended, in its own words. */
function noteReasons({ platform: { journal } }: Simulation, watch: Watch): void {
  const said = new Set<unknown>();
  let read = 0;
  watch.onTick.push(() => {
    for (const { fields } of journal.logs.slice(read)) {
      if (fields?.launch) watch.note(`planned: ${JSON.stringify(fields.launch)}`);
      for (const warning of [fields?.warnings ?? []].flat()) {
        if (!said.has(warning)) watch.note(`warned: ${warning}`);
        said.add(warning);
      }
    }
    read = journal.logs.length;
    for (const { name, state, endedAt, output } of journal.executions) {
      if (endedAt === undefined || said.has(name) || name.includes('-up-')) continue;
      watch.note(`${name}: ${state}. ${(output as { reason?: string } | undefined)?.reason ?? ''}`);
      said.add(name);
    }
  });
}

type CallFault = Simulation['platform']['faults']['call'];

/** Shows the checkers each call that its fault lets through. */
const watched =
  (watch: Watch, neighbour: Neighbour, faultOf: CallFault): CallFault =>
  (call) => {
    const fault = faultOf(call);
    const sent = { ...call, input: call.input as Input };
    const watcher = neighbour?.owns(sent) ? neighbour.watch : watch;
    if (fault !== 'throttle' && fault !== 'serverError' && fault !== 'killBefore') watcher.see(sent);
    if (typeof fault !== 'string') for (const listener of watcher.onAnswered) listener(sent);
    return fault;
  };

async function rage(simulation: Simulation, watch: Watch, seed: number, neighbour: Neighbour): Promise<void> {
  const { cloud, platform, run } = simulation;
  const calmAt = watch.now + FAULT_MINUTES * MINUTE;
  const faults = new PlatformFaults(new Dice(seed, 'faults'), (line) => watch.note(line));
  platform.faults.event = () => (watch.now < calmAt ? faults.event() : undefined);
  platform.faults.call = watched(watch, neighbour, (call) => (watch.now < calmAt ? faults.call(call) : undefined));

  const dice = new Dice(seed, 'mishaps');
  const mishaps = new Mishaps(simulation, watch, dice, calmAt);
  const sometimes = (most: number, mishap: () => string | undefined) => {
    for (let left = dice.between(0, most); left > 0; left--) {
      cloud.clock.after(dice.between(0, FAULT_MINUTES * MINUTE), () => mishaps.strike(mishap));
    }
  };
  sometimes(7, mishaps.ofDemand);
  sometimes(7, mishaps.ofAnyKind);
  sometimes(2, () => void faults.startOutage(watch.now));
  for (const mishap of takeoverMishaps(simulation, watch, seed, calmAt)) sometimes(2, mishap);
  for (const mishap of hazardMishaps(simulation, watch, seed, calmAt)) sometimes(3, mishap);
  await run(FAULT_MINUTES);
  mishaps.calm();
  giveUpBadImages(simulation);
  watch.note('the faults stop');
}

/** At rest, nothing is unfinished and nothing has been changed for longer than a scale-in takes to begin. */
async function recover(simulation: Simulation, watch: Watch, seed: number, neighbour: Neighbour): Promise<number> {
  const { settings, platform, run } = simulation;
  const stillMs =
    (settings.downCooldownMinutes + 3) * MINUTE + settings.downPeriods * settings.downIntervalSeconds * SECOND;
  const calmAt = watch.now;
  let [stirredAt, open] = [calmAt, ['nothing was looked at']];
  watch.onAct.push(({ summary }) => ([stirredAt, open] = [watch.now, [`it is still at work: ${summary}`]]));
  let [fewest, deadline] = [Infinity, calmAt + RECOVERY_MINUTES * MINUTE];
  watch.onAct.push(({ kind }) => {
    if (kind === 'activate' && watch.now - calmAt < RECOVERY_MINUTES * MINUTE)
      deadline = Math.max(deadline, watch.now + (UNDONE_MINUTES + STEP_MINUTES) * MINUTE);
  });
  while (watch.violations.length === 0) {
    // Out of step with the poll, so that the lease is not always seen held.
    await run(0.7);
    // A dry run mends nothing, so only the cluster beside it has to recover.
    const unfinished = [...(isDryRunSeed(seed) ? [] : unfinishedIn(simulation)), ...(neighbour?.unfinished() ?? [])];
    const failed = platform.journal.failedInvocations.filter(({ endedAt = 0 }) => endedAt > stirredAt);
    unfinished.push(...failed.map(({ function: name, error }) => `${name} fails: ${error?.message}`));
    if (unfinished.length > 0) [stirredAt, open] = [watch.now, unfinished];
    else if (watch.now - stirredAt >= stillMs) {
      open = isDryRunSeed(seed) ? [] : [...(await leftBehindIn(simulation)), ...unrotatedIn(simulation)];
      if (open.length === 0) break;
    }
    const left =
      watch.instances.length + watch.instances.filter((one) => one.isOutdated || isBoughtOtherwise(one)).length;
    const isLate = watch.now - calmAt > (RECOVERY_MINUTES - STEP_MINUTES) * MINUTE;
    if (isLate) stopRecycling(simulation, watch);
    if (isLate) giveUpMaskedImages(simulation, watch);
    if (isLate && left < fewest) [fewest, deadline] = [left, Math.max(deadline, watch.now + STEP_MINUTES * MINUTE)];
    if (watch.now > deadline) watch.fail('recovery', open.join('; '));
  }
  return Math.round((stirredAt - calmAt) / MINUTE);
}

/** A task that exits by design starts again wherever ECS likes, and may use up a zone's headroom at any time. */
function stopRecycling({ cluster }: Simulation, watch: Watch): void {
  for (const { name, desired, taskSpec } of cluster.services.values()) {
    if (!taskSpec.exitsAfterSeconds || desired === 0) continue;
    cluster.setDesired(name, 0);
    watch.note(`${name} is stopped, so that demand is steady`);
    watch.disturb();
  }
}

/** The violations, and the lines of the trace that led to the first. */
export function explain(seed: number, { violations, trace }: Verdict, lines = 25): string {
  const end = trace.findIndex((line) => line.includes('BROKEN')) + 1 || trace.length;
  const heading = `Seed ${seed}: ${violations[0] ?? 'passed'}. Repeat it with: npm run soak -- --seed ${seed}`;
  return [heading, ...trace.slice(Math.max(0, end - lines), end)].join('\n');
}
