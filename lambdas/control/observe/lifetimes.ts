export const LAUNCH_HISTORY_MS = 30 * 60_000;
