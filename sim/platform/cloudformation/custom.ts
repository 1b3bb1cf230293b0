import * as z from 'zod';
import { understand } from '../template';
import { STACK_ID } from './intrinsics';
import type { Context, Provider } from './provider';

export const CUSTOM_RESOURCE = 'AWS::CloudFormation::CustomResource';
const MAX_RESPONSE_BYTES = 4096;

const propertiesSchema = z.looseObject({ ServiceToken: z.string(), ServiceTimeout: z.coerce.number().default(3600) });

/** CloudFormation passes numbers and booleans as text. */
const asText = (_: string, value: unknown) => (['number', 'boolean'].includes(typeof value) ? String(value) : value);

interface Request {
  readonly RequestType: 'Create' | 'Update' | 'Delete';
  readonly ResourceProperties: unknown;
  readonly OldResourceProperties?: unknown;
  readonly PhysicalResourceId?: string;
}

/** Resolves to the physical id in the function's answer. */
async function ask(request: Request, { clock, lambda, runtimes, logicalId }: Context): Promise<string> {
  const { ServiceToken, ServiceTimeout } = understand(propertiesSchema, request.ResourceProperties, logicalId);
  const subject = `${request.RequestType} of ${logicalId}`;
  const ids = { StackId: STACK_ID, RequestId: runtimes.uniqueId(), LogicalResourceId: logicalId };
  const ResponseURL = `https://cloudformation.invalid/${ids.RequestId}`;
  const event = { ...request, ...ids, ServiceToken, ResponseURL, ResourceType: CUSTOM_RESOURCE };
  const body = await new Promise<string>((resolve, reject) => {
    runtimes.uploads.set(ResponseURL, resolve);
    clock.after(ServiceTimeout * 1000, () => reject(new Error(`${subject} got no answer in ${ServiceTimeout} s.`)));
    lambda.enqueue(ServiceToken, JSON.stringify(event, asText), 'CloudFormation');
  });
  if (Buffer.byteLength(body) > MAX_RESPONSE_BYTES) throw new Error(`${subject} failed: Response object is too long.`);

  const { RequestType, PhysicalResourceId } = request;
  const responseSchema = z.object({
    Status: z.enum(['SUCCESS', 'FAILED']),
    Reason: z.string().optional(),
    PhysicalResourceId: RequestType === 'Delete' ? z.literal(String(PhysicalResourceId)) : z.string().min(1),
    StackId: z.literal(ids.StackId),
    RequestId: z.literal(ids.RequestId),
    LogicalResourceId: z.literal(logicalId),
  });
  const response = understand(responseSchema, JSON.parse(body), `the answer to ${subject}`);
  if (response.Status === 'FAILED') throw new Error(`${subject} failed: ${response.Reason}`);
  return response.PhysicalResourceId;
}

export const customResource: Provider = async (ResourceProperties, context) => {
  const { previous } = context;
  const update = previous && { PhysicalResourceId: previous.ref, OldResourceProperties: previous.properties };
  const ref = await ask({ RequestType: update ? 'Update' : 'Create', ResourceProperties, ...update }, context);
  return { ref, remove: () => ask({ RequestType: 'Delete', ResourceProperties, PhysicalResourceId: ref }, context) };
};
