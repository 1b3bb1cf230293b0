// A quarantine takes nothing away, and a stable task that exits with code 0 has not failed.
import type { InstanceView, ServiceView } from '../../../sim/world';
import { soundnessIn } from '../replacing';
import { type Checker, MINUTE, READ_LASTS_MS } from '../watch';

/** Long enough for a decision to have seen the service stable. */
const STABLE_FOR_MS = 4 * MINUTE;

export const quarantines: Checker = (watch) => {
  const { cluster, settings } = watch.simulation;
  const whole = new Map<ServiceView, { since: number; tasks: string }>();
  const hadTasks = new Map<ServiceView, number>();
  watch.onTick.push(() => {
    for (const service of cluster.services.values()) {
      const tasks = [...service.tasks].map(({ arn }) => arn).join();
      if (service.running !== service.desired || whole.get(service)?.tasks !== tasks)
        whole.set(service, { since: watch.now, tasks });
      const isStable = watch.now - (whole.get(service)?.since ?? watch.now) >= STABLE_FOR_MS;
      hadTasks.set(service, isStable ? service.desired : Math.min(service.desired, hadTasks.get(service) ?? 0));
    }
  });

  const isSound = soundnessIn(watch);
  const drainedAt = new Map<InstanceView, number>();
  watch.onAct.push(({ kind, instance, input, summary }) => {
    if (!instance?.agentConnected || !watch.isChosen(instance) || settings.stormAction !== 'hold') return;
    // An instance on which tasks fail is no room to begin with.
    if (!isSound(instance)) return;
    if (kind === 'drain') drainedAt.set(instance, watch.now);
    if (kind !== 'terminate' || !input.ShouldDecrementDesiredCapacity) return;
    // Allowance: someone else changed the cluster after the read that the proof rested on.
    if (watch.disturbedAt() >= (drainedAt.get(instance) ?? watch.now) - READ_LASTS_MS.cluster) return;
    const others = watch.instances.filter((other) => other !== instance);
    for (const [{ name, spec, taskSpec }, had] of hadTasks) {
      if (spec.daemon || spec.fargate) continue;
      const room = others.reduce((sum, { remaining, tasks }) => {
        const own = [...tasks].filter(({ service }) => service?.name === name).length;
        return sum + own + Math.floor((remaining?.cpu ?? 0) / taskSpec.cpu);
      }, 0);
      if (room < had)
        watch.fail('quarantines', `${summary} leaves room for ${room} of the ${had} tasks that ${name} had`);
    }
  });

  watch.onAnswered.push(({ action, input }) => {
    const stored = action === 'PutItem' ? JSON.stringify(input) : '';
    const recycled = [...cluster.services.values()].find(
      ({ name, spec }) => spec.exitsAfterSeconds && stored.includes(`\\"${name}\\"`),
    );
    if (recycled && stored.includes('\\"exited\\"'))
      watch.fail('quarantines', `a clean exit of ${recycled.name} is counted as a failure`);
  });
};
