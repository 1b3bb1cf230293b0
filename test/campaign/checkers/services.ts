// Rule 7 of docs/safety.md: never change a service, unless `stormAction=stop` asks for it.
import { type Checker, workOn } from '../watch';

export const services: Checker = (watch) => {
  const { cluster, settings } = watch.simulation;
  const haveFailed = new Set<string | undefined>();
  watch.onTick.push(() => {
    for (const { name, taskSpec, outage, events } of cluster.services.values()) {
      if (taskSpec.fails || outage || events.some(({ message }) => message.includes('unable to place')))
        haveFailed.add(name);
    }
    const onBadImages = watch.instances.filter(({ build }) => build.fails).flatMap(workOn);
    for (const { service } of onBadImages) haveFailed.add(service?.name);
  });
  watch.onAct.push(({ kind, input, summary }) => {
    if (kind !== 'changeService') return;
    const name = (input.service ?? input.ResourceId)?.split('/').at(-1);
    if (settings.stormAction !== 'stop') watch.fail('services', `${summary} with stormAction=${settings.stormAction}`);
    else if (!haveFailed.has(name)) watch.fail('services', `${summary}, which has never failed`);
  });
};
