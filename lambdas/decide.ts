import { readEvent } from './aws/events';
import { lambdaHandler } from './aws/lambda-runtime';
import type { Handler, Runtime } from './aws/runtime';
import { onClusterEvent } from './control/wake';
import { decisionToolsFor } from './wiring/decision-tools';

export function createHandler(runtime: Runtime): Handler {
  const tools = decisionToolsFor(runtime);
  return async (event, invocation) => {
    // The other half is for the last round to finish in.
    const stopAt = runtime.clock.now() + invocation.getRemainingTimeInMillis() / 2;
    await onClusterEvent(tools, readEvent(event), stopAt);
  };
}

export const handler = lambdaHandler(createHandler);
