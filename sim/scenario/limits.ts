/** The history that a result is read from is kept for 30 days. */
export const MAX_MINUTES = 30 * 1440;
export const MAX_TASKS = 100_000;
export const MAX_INSTANCES = 10_000;
