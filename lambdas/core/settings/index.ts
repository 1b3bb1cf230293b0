export { DEFAULT_SETTINGS, parseContext, parseSettings } from './parse';
export { type Settings, STRATEGIES, type Strategy } from './types';
