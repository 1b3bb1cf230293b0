import type { Handler, Runtime } from '../../../lambdas/aws/runtime';
import type { VirtualClock } from '../../clock';
import { MINUTE } from '../../world/names';
import { asError, namedError } from '../errors';
import type { InvocationRecord, Journal } from '../journal';
import { Process } from '../process';
import type { Runtimes } from './runtime';

export interface FunctionConfig {
  /** The handler's file name: `decide`. */
  readonly name: string;
  readonly role: string;
  readonly environment: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  readonly memoryMiB: number;
  readonly logGroupArn: string;
}

export interface Delivery {
  readonly payload: string;
  readonly trigger: string;
  readonly deliveredAt: number;
}

interface Container {
  readonly process: Process;
  readonly createdAt: number;
  handler?: Handler;
  usedAt: number;
}

// AWS publishes none of these three.
const COLD_START_MS = 500;
const MAX_IDLE_MS = 7 * MINUTE;
const MAX_AGE_MS = 120 * MINUTE;
/** The START, END and REPORT lines. */
const INVOCATION_LOG_BYTES = 300;

/** One version of a function, with its containers. An update makes a new one, and running invocations finish here. */
export class LambdaFunction {
  private idle: Container[] = [];

  constructor(
    readonly config: FunctionConfig,
    private readonly createHandler: (runtime: Runtime) => Handler,
    private readonly parts: { clock: VirtualClock; runtimes: Runtimes; journal: Journal },
  ) {}

  async invoke({ payload, trigger, deliveredAt }: Delivery): Promise<unknown> {
    const { clock, journal } = this.parts;
    const { name, role, memoryMiB } = this.config;
    const begin = clock.now();
    this.idle = this.idle.filter(
      ({ usedAt, createdAt }) => begin - usedAt < MAX_IDLE_MS && begin - createdAt < MAX_AGE_MS,
    );
    const warm = this.idle.pop();
    const container = warm ?? { process: new Process(clock, name, role), createdAt: begin, usedAt: begin };
    if (!warm) await clock.sleep(COLD_START_MS);

    const startedAt = clock.now();
    const record: InvocationRecord = {
      function: name,
      trigger,
      deliveredAt,
      startedAt,
      cold: !warm,
      outcome: 'running',
    };
    journal.invocations.push(record);
    try {
      const result = await this.supervise(container, payload, record);
      record.outcome = 'ok';
      return result;
    } catch (thrown) {
      if (record.outcome === 'running') record.outcome = container.process.dead ? 'killed' : 'error';
      record.error = asError(thrown);
      throw record.error;
    } finally {
      record.endedAt = container.usedAt = clock.now();
      journal.usage.invocations++;
      journal.usage.logBytes += INVOCATION_LOG_BYTES;
      journal.usage.gbSeconds += (Math.max(1, clock.now() - begin) / 1000) * (memoryMiB / 1024);
      // Code that fails to start takes its container with it.
      if (container.handler && !container.process.dead) {
        container.process.freeze();
        this.idle.push(container);
      }
    }
  }

  private supervise(container: Container, payload: string, record: InvocationRecord): Promise<unknown> {
    const { clock } = this.parts;
    const { timeoutMs } = this.config;
    const { process } = container;
    return new Promise((resolve, reject) => {
      const cancelTimeout = clock.after(timeoutMs, () => {
        record.outcome = 'timeout';
        reject(namedError('Sandbox.Timedout', `Task timed out after ${(timeoutMs / 1000).toFixed(2)} seconds`));
        process.kill();
      });
      process.onKilled = () => {
        cancelTimeout();
        reject(namedError('Runtime.ExitError', 'Runtime exited with error: signal: killed'));
      };
      this.run(container, payload).then(resolve, reject).finally(cancelTimeout);
    });
  }

  private async run(container: Container, payload: string): Promise<unknown> {
    const { clock, runtimes } = this.parts;
    const deadline = clock.now() + this.config.timeoutMs;
    container.process.thaw();
    container.handler ??= this.createHandler(runtimes.create(container.process, this.config.environment));
    const invocation = { getRemainingTimeInMillis: () => deadline - clock.now() };
    return JSON.parse(JSON.stringify((await container.handler(JSON.parse(payload), invocation)) ?? null));
  }
}
