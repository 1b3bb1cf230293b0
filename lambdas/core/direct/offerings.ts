import type { GroupMemory } from '../memory';
import type { Purchase } from '../model';
import { MINUTE } from '../time';

export const AVOID_MS = 3 * MINUTE;

export const isAvoided = (memory: GroupMemory, type: string, zone: string, purchase: Purchase, now: number): boolean =>
  memory.direct?.avoided?.some(
    (offering) =>
      offering.type === type && offering.zone === zone && offering.purchase === purchase && offering.until > now,
  ) ?? false;
