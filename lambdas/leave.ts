import { serveCustomResource } from './aws/custom-resource';
import { lambdaHandler } from './aws/lambda-runtime';
import type { Handler, Runtime } from './aws/runtime';
import { createServiceActions } from './aws/write/services';
import { handBack, takeOn } from './control/leave';
import { toolsFor } from './wiring/tools';

export function createHandler(runtime: Runtime): Handler {
  // Built for each request, inside the protocol: a fault in here must still answer CloudFormation.
  const tools = () => ({ ...toolsFor(runtime), services: createServiceActions(runtime) });
  return (event, invocation) =>
    serveCustomResource(runtime, event, invocation, async ({ type, cluster, physicalId }) =>
      (type === 'Delete' ? handBack : takeOn)(tools(), cluster, physicalId),
    );
}

export const handler = lambdaHandler(createHandler);
