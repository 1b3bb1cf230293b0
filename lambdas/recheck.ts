import { readPendingState } from './aws/events';
import { lambdaHandler } from './aws/lambda-runtime';
import type { Handler, Runtime } from './aws/runtime';
import { recheck } from './control/recheck';
import { decisionToolsFor } from './wiring/decision-tools';

export function createHandler(runtime: Runtime): Handler {
  const tools = decisionToolsFor(runtime);
  return async (state) => recheck(tools, readPendingState(state));
}

export const handler = lambdaHandler(createHandler);
