import type { Instance } from '../ec2/instance';
import { mismatch, shortage } from './fit';
import { DRAINING_REASON, Task } from './task';

/** Starts the daemons that the instance lacks, and stops them last when it drains. */
export function tendDaemons(instance: Instance): void {
  for (const service of instance.cluster.daemons) {
    const { primary } = service;
    const wanted = instance.status === 'ACTIVE' && instance.state === 'running' && !mismatch(instance, primary.demand);
    service.setHost(instance, wanted);
    const task = [...instance.tasks].find((each) => each.service === service);
    if (!task) {
      if (wanted && instance.agentConnected && !shortage(instance, primary.demand))
        new Task(primary.demand, primary).start(instance);
    } else if (instance.status === 'DRAINING') {
      if (!holdsDaemonsBack(instance)) task.stop(DRAINING_REASON);
    } else if (task.deployment !== primary) {
      task.stop(`Scaling activity initiated by (deployment ${primary.id})`);
    }
  }
}

function holdsDaemonsBack(instance: Instance): boolean {
  const { daemonsWaitForStandaloneTasks } = instance.cluster.region.behaviours;
  return [...instance.tasks].some((task) => (task.service ? !task.daemon : daemonsWaitForStandaloneTasks));
}
