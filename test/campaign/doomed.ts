import type { TaskView } from '../../sim/world';
import { type Watch, workOn } from './watch';

/** Tells the tasks that are no loss: they are about to crash, or the image of their instance lets none start. */
export function doomedIn(watch: Watch): (task: TaskView) => boolean {
  const verdicts = new WeakMap<TaskView, boolean>();
  // As first seen, since an outage that begins later spares a task that already runs.
  const isDoomed = (task: TaskView) => {
    const { lastStatus, spec, service, instance } = task;
    const fails = (spec.fails ?? service?.outage) === 'crash' || instance?.build.fails === 'tasks';
    if (!verdicts.has(task)) verdicts.set(task, lastStatus !== 'RUNNING' && fails);
    return verdicts.get(task) === true;
  };
  watch.onTick.push(() => watch.instances.flatMap(workOn).forEach(isDoomed));
  return isDoomed;
}
