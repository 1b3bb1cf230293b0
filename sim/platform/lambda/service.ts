import type { Handler, Runtime } from '../../../lambdas/aws/runtime';
import { type Cloud, REGION } from '../../cloud';
import { MINUTE } from '../../world/names';
import { asError, namedError } from '../errors';
import type { Iam } from '../iam';
import type { Journal } from '../journal';
import { Process } from '../process';
import type { Queues } from '../queues';
import { type Delivery, type FunctionConfig, LambdaFunction } from './function';
import type { Runtimes } from './runtime';

/** Each handler file's `createHandler`, by the file's name. */
export type Code = Readonly<Record<string, (runtime: Runtime) => Handler>>;

export interface AsyncConfig {
  readonly retries?: number;
  readonly maxAgeSeconds?: number;
  readonly onFailureArn?: string;
}

const MAX_ENVIRONMENT_BYTES = 4096;
const RETRY_STEP_MS = MINUTE;

export class Lambda {
  readonly asyncConfigs = new Map<string, AsyncConfig>();
  private readonly functions = new Map<string, LambdaFunction>();
  private readonly hasRun = new WeakSet<LambdaFunction>();

  constructor(
    private readonly cloud: Cloud,
    private readonly code: Code,
    private readonly parts: { runtimes: Runtimes; iam: Iam; queues: Queues; journal: Journal },
  ) {}

  put(arn: string, config: FunctionConfig): void {
    const createHandler = this.code[config.name];
    if (!createHandler) throw new Error(`There is no code for the handler ${config.name}.handler.`);
    if (Buffer.byteLength(JSON.stringify(config.environment)) > MAX_ENVIRONMENT_BYTES) {
      throw new Error(`The environment of ${config.name} exceeds Lambda's limit of 4 KB.`);
    }
    this.parts.iam.requireTrust(config.role, 'lambda.amazonaws.com', arn);
    const environment = { ...config.environment, AWS_REGION: REGION };
    const parts = { ...this.parts, clock: this.cloud.clock };
    this.functions.set(arn, new LambdaFunction({ ...config, environment }, createHandler, parts));
  }

  remove(arn: string): void {
    this.functions.delete(arn);
  }

  nameOf(arn: string): string | undefined {
    return this.functions.get(arn)?.config.name;
  }

  arnOf(name: string): string {
    const arn = [...this.functions.keys()].find((candidate) => this.nameOf(candidate) === name);
    if (!arn) throw new Error(`No function named ${name} is deployed.`);
    return arn;
  }

  adminRuntime(name: string): Runtime {
    const deployed = this.functions.size > 0 ? this.functions.get(this.arnOf(name)) : undefined;
    const process = new Process(this.cloud.clock, 'admin', undefined);
    return this.parts.runtimes.create(process, deployed?.config.environment ?? { AWS_REGION: REGION });
  }

  invoke(arn: string, event: unknown, trigger: string): Promise<unknown> {
    return this.run(arn, { payload: JSON.stringify(event), trigger, deliveredAt: this.cloud.clock.now() });
  }

  /** An asynchronous invocation: retried after one minute and then two, and then given to the dead-letter queue. */
  enqueue(arn: string, payload: string, trigger: string): void {
    const { clock } = this.cloud;
    const delivery = { payload, trigger, deliveredAt: clock.now() };
    const attempt = (count: number) =>
      this.run(arn, delivery).catch((error) => {
        const { retries = 2, maxAgeSeconds = 21_600 } = this.asyncConfigs.get(arn) ?? {};
        const delay = count * RETRY_STEP_MS;
        const tooOld = clock.now() + delay - delivery.deliveredAt > maxAgeSeconds * 1000;
        if (count > retries || tooOld) this.giveUp(arn, payload, asError(error).message);
        else clock.after(delay, () => attempt(count + 1));
      });
    attempt(1);
  }

  private async run(arn: string, delivery: Delivery): Promise<unknown> {
    const target = this.functions.get(arn);
    if (!target) throw namedError('Lambda.ResourceNotFoundException', `Function not found: ${arn}`);
    if (!this.hasRun.has(target)) {
      this.hasRun.add(target);
      // Lambda runs a function that may not write logs, and says nothing. Here it shows as a denial.
      const stream = `${target.config.logGroupArn}:log-stream:1`;
      for (const action of ['logs:CreateLogStream', 'logs:PutLogEvents']) this.may(target.config, action, stream);
    }
    return target.invoke(delivery);
  }

  private giveUp(arn: string, payload: string, reason: string): void {
    const config = this.functions.get(arn)?.config;
    const queue = this.asyncConfigs.get(arn)?.onFailureArn;
    if (!config || !queue || !this.may(config, 'sqs:SendMessage', queue)) return;
    this.parts.queues.send(queue, JSON.parse(payload), reason);
  }

  private may({ name, role }: FunctionConfig, action: string, resource: string): boolean {
    return this.parts.iam.permits(name, role, { action, resource, context: {} });
  }
}
