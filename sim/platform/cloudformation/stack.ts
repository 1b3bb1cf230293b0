import { isDeepStrictEqual } from 'node:util';
import type { DescribeStacksInput } from '@aws-sdk/client-cloudformation';
import * as z from 'zod';
import type { Cloud } from '../../cloud';
import { serviceError } from '../errors';
import { oneOrMany, STACK_NAME, type Template, understand } from '../template';
import { type Lookup, references, resolve, STACK_ID } from './intrinsics';
import { inert, type Provisioned, type Services } from './provider';
import { PROVIDERS } from './resources';

const resourceSchema = z.strictObject({
  Type: z.string(),
  Properties: z.unknown().default({}),
  DependsOn: oneOrMany(z.string()).default([]),
  DeletionPolicy: z.enum(['Delete', 'Retain']).optional(),
  UpdateReplacePolicy: inert,
  Metadata: inert,
});

const templateSchema = z.strictObject({
  Description: inert,
  Resources: z.record(z.string(), resourceSchema),
  Outputs: z.record(z.string(), z.strictObject({ Value: z.unknown(), Description: inert })).default({}),
});

type Declaration = z.output<typeof resourceSchema>;

interface Live extends Provisioned {
  readonly logicalId: string;
  readonly properties: unknown;
  readonly needs: readonly string[];
  readonly retained: boolean;
}

/** Does the work for each node as soon as those that it waits for are done, as CloudFormation does. */
async function inOrder<Node>(nodes: Node[], waitsFor: (node: Node) => Node[], work: (node: Node) => unknown) {
  const started = new Map<Node, Promise<unknown>>();
  const start = (node: Node, path: Node[]): Promise<unknown> => {
    if (path.includes(node)) throw new Error(`Circular dependency between resources: ${path.join(', ')}`);
    const done =
      started.get(node) ?? Promise.all(waitsFor(node).map((one) => start(one, [...path, node]))).then(() => work(node));
    started.set(node, done);
    return done;
  };
  await Promise.all(nodes.map((node) => start(node, [])));
}

/** One stack. Only custom resources take time. An operation that fails throws, and is not rolled back. */
export class Stack {
  outputs: Readonly<Record<string, string>> = {};
  private readonly live = new Map<string, Live>();
  private status: { StackStatus: string; CreationTime: Date } | undefined;

  constructor(
    cloud: Cloud,
    private readonly services: Services,
  ) {
    cloud.services.set('cloudformation', {
      DescribeStacks: {
        handle: (input: DescribeStacksInput) => this.describe(input),
        authorizations: () => [{ action: 'cloudformation:DescribeStacks', resource: STACK_ID, context: {} }],
      },
    });
  }

  async deploy(template: Template): Promise<void> {
    const { Resources, Outputs } = understand(templateSchema, template, 'the template');
    const declaration = (id: string): Declaration => {
      if (!Resources[id]) throw new Error(`The template refers to ${id}, which it does not have.`);
      return Resources[id];
    };
    const needs = (id: string) => [...declaration(id).DependsOn, ...references(declaration(id).Properties)];
    const before = [...this.live.values()];
    await inOrder(Object.keys(Resources), needs, (id) => this.provide(id, declaration(id), needs(id)));

    const outputs = Object.entries(Outputs).map(([name, { Value }]) => [name, resolve(Value, this.lookup)]);
    this.outputs = Object.fromEntries(outputs);
    this.status = this.status
      ? { ...this.status, StackStatus: 'UPDATE_COMPLETE' }
      : { StackStatus: 'CREATE_COMPLETE', CreationTime: new Date(this.services.clock.now()) };
    await this.remove(before.filter(({ logicalId, ref }) => !Resources[logicalId] || this.lookup(logicalId) !== ref));
  }

  async destroy(): Promise<void> {
    await this.remove([...this.live.values()]);
    this.outputs = {};
    this.status = undefined;
  }

  private async provide(logicalId: string, declaration: Declaration, needs: string[]): Promise<void> {
    const provider = PROVIDERS[declaration.Type];
    if (!provider) throw new Error(`The simulator does not understand ${logicalId}, of type ${declaration.Type}.`);
    const properties = resolve(declaration.Properties, this.lookup);
    const previous = this.live.get(logicalId);
    const provisioned =
      previous && isDeepStrictEqual(previous.properties, properties)
        ? previous
        : await provider(properties, { ...this.services, logicalId, name: `${STACK_NAME}-${logicalId}`, previous });
    const retained = declaration.DeletionPolicy === 'Retain';
    this.live.set(logicalId, { ...provisioned, logicalId, properties, needs, retained });
  }

  private remove(resources: Live[]): Promise<void> {
    const dependents = ({ logicalId }: Live) => resources.filter(({ needs }) => needs.includes(logicalId));
    return inOrder(resources, dependents, async (resource) => {
      if (!resource.retained) await resource.remove?.();
      if (this.live.get(resource.logicalId) === resource) this.live.delete(resource.logicalId);
    });
  }

  private readonly lookup: Lookup = (logicalId, attribute) => {
    const resource = this.live.get(logicalId);
    const value = attribute ? resource?.attributes?.[attribute] : resource?.ref;
    if (value === undefined) throw new Error(`The simulator has no ${attribute ?? 'Ref'} for ${logicalId}.`);
    return value;
  };

  private describe({ StackName }: DescribeStacksInput) {
    if (StackName !== undefined && !(this.status && [STACK_NAME, STACK_ID].includes(StackName))) {
      throw serviceError('ValidationError', `Stack with id ${StackName} does not exist`);
    }
    const Outputs = Object.entries(this.outputs).map(([OutputKey, OutputValue]) => ({ OutputKey, OutputValue }));
    return { Stacks: this.status ? [{ StackId: STACK_ID, StackName: STACK_NAME, ...this.status, Outputs }] : [] };
  }
}
