/** What one cluster's decisions remember. It is plain JSON, and only the holder of the lease writes it. */
export interface Memory {
  readonly decidedAt?: number;
}
