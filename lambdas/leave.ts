import { ec2Client } from './aws/clients';
import { serveCustomResource } from './aws/custom-resource';
import { lambdaHandler } from './aws/lambda-runtime';
import { Ec2 } from './aws/read/ec2';
import type { Handler, Runtime } from './aws/runtime';
import { createServiceActions } from './aws/write/services';
import { handBack, takeOn } from './control/leave';
import { toolsFor } from './wiring/tools';

function leavingToolsFor(runtime: Runtime) {
  const tools = toolsFor(runtime);
  const unattached = (cluster: string) => new Ec2(ec2Client(runtime), tools.installation).unattached(cluster);
  return { ...tools, services: createServiceActions(runtime), unattached };
}

export function createHandler(runtime: Runtime): Handler {
  // The tools are built inside the protocol: a fault in them must still answer CloudFormation.
  return (event, invocation) =>
    serveCustomResource(runtime, event, invocation, async ({ type, cluster, physicalId }) =>
      (type === 'Delete' ? handBack : takeOn)(leavingToolsFor(runtime), cluster, physicalId),
    );
}

export const handler = lambdaHandler(createHandler);
