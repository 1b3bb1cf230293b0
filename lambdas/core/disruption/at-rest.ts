import type { Assessment } from '../assess';
import { onItsWay, unseenRaiseOf } from '../assess/groups';
import { isLongHold } from '../drain/hold';
import type { Growth } from '../launch/growth';
import type { Member } from '../model/cluster';
import { isEnteringService } from '../model/groups';

/** Nothing is joining the group or leaving it, so its room and the balance of its zones are what they seem. */
export function isAtRest(assessment: Assessment, { managed, planned }: Growth): boolean {
  const { notes, whyRemovalsAreBlocked, now } = assessment;
  // A stale read would show that no successor has come, and each decision would use up one of the retries.
  if (unseenRaiseOf(managed, now)) return false;
  const { name, group, live, desired, directLaunches } = managed;
  const joining =
    onItsWay(managed) + directLaunches.onTheirWay.length + planned.length > 0 || live.some(isEnteringService);
  const draining = notes.drains.some((drain) => drain.group === name && !isLongHold({ ...assessment, drain }));
  // A group that has more members than it wants is swapping or rebalancing by itself.
  const swapping = live.length > desired || group.members.some((one) => hasYetToDrain(assessment, one));
  return !joining && !draining && !swapping && !whyRemovalsAreBlocked;
}

/** Its termination has only just begun. Once we have let it go, another hook may still hold it for hours. */
const hasYetToDrain = ({ drains, cluster }: Assessment, { id, lifecycleState }: Member): boolean =>
  lifecycleState === 'Terminating:Wait' &&
  !drains.has(id) &&
  cluster.instances.some((instance) => instance.id === id && instance.status === 'ACTIVE');
