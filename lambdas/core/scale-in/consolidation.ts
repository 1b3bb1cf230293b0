// The Consolidation strategy.
import type { Candidate } from './proof';
import { findSurplus, type Scene, type Search, type Surplus } from './surplus';

/** Parking moves the parked instances' tasks too, so it has to give back this many more instances than going without. */
const LEAST_GAIN_FROM_PARKING = 4;

/** With so many to remove, the few that parking would add can wait for a later round. */
const PLENTY = 100;

/** Managed scaling would terminate an instance that we had emptied. */
const mayPark = ({ managed }: Candidate): boolean => !managed.assisted;

export function consolidate(scene: Scene, search: Search): Surplus {
  const plain = findSurplus(scene, search);
  if (search.among || scene.headroom.count === 0 || plain.removed.length >= PLENTY) return plain;
  const parking = findSurplus(scene, { ...search, mayPark });
  return parking.removed.length >= plain.removed.length + LEAST_GAIN_FROM_PARKING ? parking : plain;
}
