/** After something has failed, it is not tried again for a while. */
export interface Backoff {
  /** In a row. */
  readonly failures: number;
  readonly since: number;
  readonly until: number;
  readonly reason: string;
}

/** The wait is `firstMs`, and doubles with each further failure. */
export interface BackoffPolicy {
  readonly firstMs: number;
  readonly longestMs: number;
  /** So many failures may be bad luck, and cause no wait. */
  readonly tolerated?: number;
}

function backoffAfter(failures: number, policy: BackoffPolicy, since: number, reason: string): Backoff {
  const { firstMs, longestMs, tolerated = 0 } = policy;
  const waitMs = failures > tolerated ? Math.min(longestMs, firstMs * 2 ** (failures - tolerated - 1)) : 0;
  return { failures, since, until: since + waitMs, reason };
}

/** After one more failure. */
export const backOff = (earlier: Backoff | undefined, policy: BackoffPolicy, now: number, reason: string): Backoff =>
  backoffAfter((earlier?.failures ?? 0) + 1, policy, now, reason);

export const isBackingOff = (backoff: Pick<Backoff, 'until'> | undefined, now: number): boolean =>
  backoff !== undefined && backoff.until > now;
