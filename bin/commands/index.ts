import type { Define } from '../options';
import { plan } from './plan';
import { simulate } from './simulate';
import { snapshot } from './snapshot';

/** In the order of the help. */
export const COMMANDS: readonly Define[] = [simulate, plan, snapshot];
