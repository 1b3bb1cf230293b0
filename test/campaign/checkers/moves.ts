// Rule 1 of docs/safety.md: never move a task that has data on its instance, or that would not come back.
import type { InstanceView, ServiceView, TaskView } from '../../../sim/world';
import { BESIDE_MESH } from '../hazards';
import { soundnessIn } from '../replacing';
import { type Checker, MINUTE, READ_LASTS_MS, workOn } from '../watch';
import { keepsData } from './pinned';

const movedOff = (instance: InstanceView) =>
  workOn(instance).filter(({ service, desiredStatus }) => service && desiredStatus === 'RUNNING');

const isUnsafe = ({ impaired, unhealthy, lifecycleState }: InstanceView) =>
  impaired || unhealthy || lifecycleState === 'Standby';

export const moves: Checker = (watch) => {
  const isSound = soundnessIn(watch);
  // Allowance: a new instance's daemons are about to start.
  const lacksDaemon = ({ tasks, status, registeredAt }: InstanceView, { spec }: ServiceView) =>
    spec.memberOf?.includes(BESIDE_MESH) &&
    status &&
    watch.now - registeredAt > 2 * MINUTE &&
    ![...tasks].some(({ service, lastStatus }) => service?.name === 'mesh' && lastStatus === 'RUNNING');
  const rules: Record<string, (task: TaskView, service: ServiceView, instance: InstanceView) => unknown> = {
    'has data on it': keepsData,
    'is its only task, and still starting': ({ lastStatus }, { tasks, desired, taskSpec }, instance) =>
      isSound(instance) && lastStatus === 'PENDING' && tasks.size === 1 && desired === 1 && !taskSpec.fails,
    'has room only where tasks are not safe': ({ spec }, service, instance) => {
      const room = watch.instances.filter(
        (other) => other !== instance && other.remaining.cpu >= spec.cpu && other.remaining.memory >= spec.memory,
      );
      return (
        room.length > 0 && room.every((other) => isUnsafe(other) || (isSound(instance) && lacksDaemon(other, service)))
      );
    },
    'would not be replaced, as ECS has said': ({ lastStatus }, { running, desired, events }, instance) =>
      isSound(instance) &&
      lastStatus === 'RUNNING' &&
      running < desired &&
      events.find(({ message }) => /consistently|steady state/.test(message))?.message.includes('consistently'),
  };

  for (const [why, applies] of Object.entries(rules)) {
    const taskOn = (instance: InstanceView) => movedOff(instance).find((task) => applies(task, task.service, instance));
    const since = watch.track(taskOn);
    watch.onAct.push(({ kind, instance, summary }) => {
      if (kind !== 'drain' || instance?.status !== 'ACTIVE' || !instance.group || !watch.isChosen(instance)) return;
      const task = taskOn(instance);
      // Allowance: it came about after the read on which the plan rests.
      if (task && !watch.isTooRecent(since(instance), READ_LASTS_MS.cluster))
        watch.fail('moves', `${summary}, although a task of ${task.service?.name} ${why}`);
    });
  }
};
