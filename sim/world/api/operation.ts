import type { Authorization, FakeService, Operation, ServiceName } from '../../cloud';
import type { Region } from '../region';
import type { Tags } from '../spec';
import type { Limit } from './traffic';

/** Without an action, it is the operation's own. */
export type Question = Pick<Authorization, 'resource'> & Partial<Authorization>;

export interface Definition<Input = never, Output = unknown> {
  readonly limit: Limit | ((input: Input) => Limit);
  readonly writes?: true;
  /** Left out for an action that has no resource type. */
  asks?(input: Input): Question[];
  handle(input: Input): Output;
}

export type Definitions = Record<string, Definition>;

export const define = <Input, Output>(definition: Definition<Input, Output>) => definition;

export function awsError(name: string, message: string, httpStatusCode = 400): Error {
  const $fault = httpStatusCode < 500 ? 'client' : 'server';
  return Object.assign(new Error(message), { name, $fault, $metadata: { httpStatusCode } });
}

export function refuse(name: string, message: string): never {
  throw awsError(name, message);
}

/** Condition keys such as `aws:ResourceTag/Cluster`. */
export function tagKeys(tags: Tags | undefined, ...prefixes: string[]): Record<string, string> {
  const pairs = Object.entries(tags ?? {});
  return Object.fromEntries(prefixes.flatMap((prefix) => pairs.map(([key, value]) => [`${prefix}/${key}`, value])));
}

function throttling(service: ServiceName): Error {
  if (service === 'ec2') return awsError('RequestLimitExceeded', 'Request limit exceeded.', 503);
  return awsError(service === 'autoscaling' ? 'Throttling' : 'ThrottlingException', 'Rate exceeded');
}

export function serve(region: Region, service: ServiceName, definitions: Definitions): FakeService {
  const operation = (action: string, { limit, writes, asks, handle }: Definition): Operation => ({
    authorizations: (input) =>
      (asks?.(input) ?? [{ resource: '*' }]).map((question) => ({
        action: question.action ?? `${service}:${action}`,
        resource: question.resource,
        context: question.context ?? {},
      })),
    handle(input) {
      if (!region.traffic.admits(service, action, typeof limit === 'function' ? limit(input) : limit))
        throw throttling(service);
      if (!writes) return handle(input);
      let error: string | undefined;
      try {
        return handle(input);
      } catch (thrown) {
        error = thrown instanceof Error ? thrown.name : String(thrown);
        throw thrown;
      } finally {
        for (const listener of region.listeners.write) listener({ service, action, input, ...(error && { error }) });
      }
    },
  });
  return Object.fromEntries(Object.entries(definitions).map(([action, each]) => [action, operation(action, each)]));
}
