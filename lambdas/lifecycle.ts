import { isExecutionState, readDrainState, readEvent } from './aws/events';
import { lambdaHandler } from './aws/lambda-runtime';
import type { Handler, Runtime } from './aws/runtime';
import { checkDrain } from './control/drain/check';
import { onLifecycleEvent } from './control/drain/forced';
import { toolsFor } from './wiring/tools';

export function createHandler(runtime: Runtime): Handler {
  const tools = toolsFor(runtime, 'drainMachine');
  return async (input) =>
    isExecutionState(input) ? checkDrain(tools, readDrainState(input)) : onLifecycleEvent(tools, readEvent(input));
}

export const handler = lambdaHandler(createHandler);
