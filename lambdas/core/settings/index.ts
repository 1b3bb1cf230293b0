export { DEFAULT_SETTINGS, parseContext, parseSettings } from './parse';
export type { Settings } from './types';
