import { Alarm } from '../alarm';
import { MINUTE, SECOND } from '../names';
import type { Service } from './service';

const STARTS_PER_MINUTE = 500;
/** AWS publishes only the longest gap. The curves follow field reports: about 5 minutes soon, 15 after a few tries. */
const PLACEMENT_RETRY_MS = [15 * SECOND, 35 * SECOND, 5 * MINUTE];
const LONGEST_PLACEMENT_RETRY_MS = 15 * MINUTE;
const LONGEST_START_GAP_MS = 27 * MINUTE;
const ROUNDS_BEFORE_THROTTLE = 3;

/** When a service may try to start tasks. */
export class Pace {
  private readonly alarm: Alarm;
  private placementFailures = 0;
  private retryAt = 0;
  private startFailures = 0;
  private throttledUntil = 0;
  private minuteEndsAt = 0;
  private startsThisMinute = 0;

  constructor(private readonly service: Service) {
    this.alarm = new Alarm(service.cluster.region, () => service.wake());
  }

  /** How many of these it may try now. It is woken when it may try the rest. */
  allowance(wanted: number): number {
    const { region, settled } = this.service.cluster;
    if (!settled || wanted <= 0) return wanted;
    const backsOffUntil = region.behaviours.newRoomWakesScheduler ? 0 : this.retryAt;
    const pause = Math.max(this.throttledUntil, backsOffUntil) - region.now;
    if (pause > 0) {
      this.alarm.within(pause);
      return 0;
    }
    if (region.now >= this.minuteEndsAt) {
      this.minuteEndsAt = region.now + MINUTE;
      this.startsThisMinute = 0;
    }
    const left = STARTS_PER_MINUTE - this.startsThisMinute;
    if (wanted > left) this.alarm.within(this.minuteEndsAt - region.now);
    return Math.min(wanted, left);
  }

  noteStarts(count: number): void {
    this.startsThisMinute += count;
  }

  /** Returns whether this was a try of its own, and not one more look between two. */
  notePlacementFailure(): boolean {
    const { now } = this.service.cluster.region;
    const due = now >= this.retryAt;
    if (due) this.retryAt = now + (PLACEMENT_RETRY_MS[this.placementFailures++] ?? LONGEST_PLACEMENT_RETRY_MS);
    this.alarm.within(this.retryAt - now);
    return due;
  }

  noteStartFailure(): void {
    const rounds = Math.floor(++this.startFailures / Math.max(1, this.service.desired)) - ROUNDS_BEFORE_THROTTLE;
    if (rounds < 0) return;
    this.throttledUntil = this.service.cluster.region.now + Math.min(LONGEST_START_GAP_MS, 30 * SECOND * 2 ** rounds);
    this.service.journal.startsImpaired();
  }

  forgetPlacementFailures(): void {
    this.placementFailures = 0;
    this.retryAt = 0;
  }

  forgetStartFailures(): void {
    this.startFailures = 0;
    this.throttledUntil = 0;
  }
}
