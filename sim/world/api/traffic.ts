import { MINUTE, SECOND } from '../names';
import type { BucketUse } from '../views';

export type Limit = readonly [name: string, burst: number, refillPerSecond: number];

class Bucket implements BucketUse {
  peakPerMinute = 0;
  throttled = 0;
  private tokens: number;
  private filledAt = 0;
  private readonly lastMinute: number[] = [];

  constructor(
    readonly burst: number,
    readonly refillPerSecond: number,
  ) {
    this.tokens = burst;
  }

  take(now: number): boolean {
    while ((this.lastMinute[0] ?? now) <= now - MINUTE) this.lastMinute.shift();
    this.peakPerMinute = Math.max(this.peakPerMinute, this.lastMinute.push(now));
    this.tokens = Math.min(this.burst, this.tokens + ((now - this.filledAt) * this.refillPerSecond) / SECOND);
    this.filledAt = now;
    const granted = this.tokens >= 1;
    if (granted) this.tokens--;
    else this.throttled++;
    return granted;
  }
}

/** Counts calls, and holds them to the account's rate buckets. */
export class Traffic {
  readonly calls = new Map<string, number>();
  readonly buckets = new Map<string, Bucket>();

  constructor(private readonly now: () => number) {}

  admits(service: string, action: string, [name, burst, refillPerSecond]: Limit): boolean {
    const call = `${service}:${action}`;
    this.calls.set(call, (this.calls.get(call) ?? 0) + 1);
    const key = `${service}:${name}`;
    const bucket = this.buckets.get(key) ?? new Bucket(burst, refillPerSecond);
    this.buckets.set(key, bucket);
    return bucket.take(this.now());
  }
}
