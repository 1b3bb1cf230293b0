import type { ManagedGroup } from '../../assess/groups';
import type { Member } from '../../model/cluster';
import { wrongKindCount } from '../../model/mix';
import type { Host } from '../../placement/host';
import { candidatesIn, leastBusyFirst } from '../candidates';
import type { ReplacementMethod } from '../method';

const wrongIn = ({ group, live, goal }: ManagedGroup): number =>
  goal?.replaces ? wrongKindCount(group, live, goal.purchase) : 0;

/** On-Demand instances in a group that should be on Spot, and the other way round. */
export const purchaseOption: ReplacementMethod = {
  waitsFor: 'successors',
  name: 'purchaseOption',
  withoutSuccessor: 'swapByMix',
  limit: wrongIn,
  // It is in no hurry, and lets scale-in go first: what is spare needs no successor. Nor is one of a bad image any use.
  mustWait: ({ trigger, memory, rotations }, { name, goal }) =>
    !trigger.poll || !!memory.pending?.down || !!goal?.waits || !!rotations.get(name)?.whyHalted,

  propose(assessment, managed) {
    const wanted = managed.goal?.purchase;
    if (wrongIn(managed) === 0) return [];
    const isWrong = ({ purchase = wanted }: Member, host: Host) =>
      purchase !== wanted && assessment.layout.room.isOpen(host);
    return leastBusyFirst(candidatesIn(assessment, managed, isWrong)).map((candidate) => {
      const reason = `It is ${candidate.member.purchase}, and the group is moving to ${wanted}`;
      return { candidate, cause: 'replace', reason, noFallback: true };
    });
  },
};
