import { lambdaHandler } from './aws/lambda-runtime';
import type { Handler, Runtime } from './aws/runtime';
import { poll } from './control/poll';
import { decisionToolsFor } from './wiring/decision-tools';

export function createHandler(runtime: Runtime): Handler {
  const tools = decisionToolsFor(runtime);
  return () => poll(tools);
}

export const handler = lambdaHandler(createHandler);
