import * as z from 'zod';
import type { VirtualClock } from '../../clock';
import type { DynamoDb } from '../dynamodb/service';
import type { EventBridge } from '../events/bridge';
import type { Iam } from '../iam';
import type { Runtimes } from '../lambda/runtime';
import type { Lambda } from '../lambda/service';
import type { Queues } from '../queues';
import type { StepFunctions } from '../states/service';
import { understand } from '../template';

export interface Services {
  readonly clock: VirtualClock;
  readonly iam: Iam;
  readonly queues: Queues;
  readonly runtimes: Runtimes;
  readonly lambda: Lambda;
  readonly events: EventBridge;
  readonly states: StepFunctions;
  readonly dynamoDb: DynamoDb;
}

export interface Context extends Services {
  readonly logicalId: string;
  /** What CloudFormation calls a resource that is given no name. */
  readonly name: string;
  readonly previous: { readonly ref: string; readonly properties: unknown } | undefined;
}

export interface Provisioned {
  /** When an update changes this, the old resource has been replaced, and is removed during cleanup. */
  readonly ref: string;
  readonly attributes?: Readonly<Record<string, string>>;
  remove?(): unknown;
}

/** Creates a resource, or updates it. */
export type Provider = (properties: unknown, context: Context) => Provisioned | Promise<Provisioned>;

/** A property that is known, and changes nothing that the simulator shows. */
export const inert = z.unknown().optional();

export function provider<Shape extends z.ZodRawShape>(
  shape: Shape,
  provide: (properties: z.output<z.ZodObject<Shape, z.core.$strict>>, context: Context) => Provisioned,
): Provider {
  const schema = z.strictObject(shape);
  return (properties, context) => provide(understand(schema, properties, context.logicalId), context);
}
