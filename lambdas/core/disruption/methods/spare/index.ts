import { uses } from '../../../model/inputs';
import type { WaitLoopMethod } from '../../method';
import { idsIn } from '../../waves';
import { oneAtATime, whyNotOneNow } from './largest-container-down';
import { nextWaveWithParking } from './parking';
import { findSpare, proposalsOf, searchAmong } from './search';
import { mostThatCouldBeEmptied } from './upper-bound';

/** With so many to remove, the few that parking would add can wait for a later scale-in. */
const PLENTY = 100;
/** One that is parked, and two more that can go for it. */
const LEAST_EMPTIED_BY_PARKING = 3;

/** Instances whose tasks fit elsewhere: the Consolidation and LargestContainerDown strategies. */
export const spare: WaitLoopMethod = {
  waitsFor: 'waitLoop',

  whyNotNow(assessment, growths) {
    if (uses(assessment, 'Consolidation')) return undefined;
    if (uses(assessment, 'LargestContainerDown')) return whyNotOneNow(assessment, growths);
    return { ending: 'needPassed', reason: 'No strategy scales in' };
  },

  propose(assessment, held) {
    const search = held ? searchAmong(held) : {};
    if (!uses(assessment, 'Consolidation')) return findSpare(assessment, { ...search, ...oneAtATime(assessment) });
    // Only a check and a preview need the reason why each instance stays.
    const most = held ? Infinity : mostThatCouldBeEmptied(assessment);
    if (most === 0 && !assessment.trigger.preview) return { disruptions: [] };
    const found = findSpare(assessment, search);
    const { spare: going, toPark } = idsIn(found.disruptions);
    // Parking is given up once fewer instances can go than it parks.
    if (held) return going.length >= toPark.length ? found : findSpare(assessment, { among: search.among });
    const keepsRoom = assessment.headroom.count > 0 || assessment.forecast.lists.length > 0;
    if (!keepsRoom || going.length >= PLENTY || most < going.length + LEAST_EMPTIED_BY_PARKING) return found;

    // Managed scaling would terminate an instance that we had emptied.
    const withParking = findSpare(assessment, { mayPark: ({ managed }) => !managed.assisted });
    const ids = idsIn(withParking.disruptions);
    // Parked tasks move for nothing, so it must gain more instances than it parks.
    return ids.spare.length - going.length > ids.toPark.length ? withParking : found;
  },

  proposeWave: (assessment, held) =>
    held.toPark?.length ? nextWaveWithParking(assessment, held) : proposalsOf(assessment, searchAmong(held)),
};
