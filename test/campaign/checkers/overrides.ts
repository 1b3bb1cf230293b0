// A dry run changes nothing, and on a budget of 0 no instance that works is drained while it has tasks to move.
import { START_TIME } from '../../../sim/cloud';
import type { InstanceView } from '../../../sim/world';
import { soundnessIn } from '../replacing';
import { type Checker, MINUTE, workOn } from '../watch';

/** A drain that was recorded just before may lose its function, and is then begun by the poll. */
const BEGUN_WITHIN_MS = 5 * MINUTE;

export const dryRun: Checker = (watch) => {
  watch.onAct.push(({ summary }) => watch.fail('dryRun', `${summary} in a dry run`));
};

/** It reads only the crons that seeds have: some minutes of the first hour. */
export const frozen: Checker = (watch) => {
  const { settings } = watch.simulation;
  const entry = settings.overrides?.find((one) => one.settings.disruptionBudgetPercent === 0);
  if (!entry?.cron) return;
  const isSound = soundnessIn(watch);
  const starts = entry.cron
    .split(' ')[0]
    .split(',')
    .map((minute) => START_TIME + Number(minute) * MINUTE);
  const isFrozen = () => starts.some((start) => watch.now >= start && watch.now < start + entry.minutes * MINUTE);
  const isBusy = (one: InstanceView) => workOn(one).some(({ desiredStatus }) => desiredStatus === 'RUNNING');
  const since = watch.track((one) => isFrozen() && isSound(one) && isBusy(one));
  watch.onAct.push(({ kind, instance, summary }) => {
    if (kind !== 'drain' || instance?.status !== 'ACTIVE' || !instance.group || !watch.isChosen(instance)) return;
    if (!watch.isTooRecent(since(instance) ?? watch.now, BEGUN_WITHIN_MS))
      watch.fail('frozen', `${summary} on a budget of 0`);
  });
};
