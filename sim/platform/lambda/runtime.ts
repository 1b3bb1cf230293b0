import type { Runtime } from '../../../lambdas/aws/runtime';
import type { Cloud } from '../../cloud';
import type { Journal } from '../journal';
import type { Process } from '../process';
import type { Sdk } from '../sdk';

/** Estimates of what the logger adds to each line, and of one metric in the embedded format. */
const LOG_LINE_BYTES = 200;
const METRIC_BYTES = 300;
const PUT_MS = 80;

/** Makes what a handler takes from its surroundings. */
export class Runtimes {
  /** Who listens at each presigned URL. */
  readonly uploads = new Map<string, (body: string) => void>();
  private readonly random: () => number;

  constructor(
    private readonly cloud: Cloud,
    private readonly sdk: Sdk,
    private readonly journal: Journal,
  ) {
    this.random = cloud.random('unique ids');
  }

  uniqueId(): string {
    return 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => Math.floor(this.random() * 16).toString(16));
  }

  create(process: Process, environment: Runtime['environment']): Runtime {
    const { clock } = this.cloud;
    const { logs, metrics, usage } = this.journal;
    const sleep = (milliseconds: number) => new Promise<void>((resolve) => process.after(milliseconds, resolve));
    return {
      environment,
      clock: { now: () => clock.now(), sleep },
      telemetry: {
        log(level, message, fields) {
          logs.push({ at: clock.now(), caller: process.name, level, message, fields });
          if (process.role) usage.logBytes += LOG_LINE_BYTES + message.length + JSON.stringify(fields ?? {}).length;
        },
        metric(cluster, name, value) {
          metrics.push({ at: clock.now(), cluster, name, value });
          if (process.role) usage.logBytes += METRIC_BYTES;
        },
      },
      uniqueId: () => this.uniqueId(),
      connect: (client) => this.sdk.connect(client, process),
      put: async (url, body) => {
        await sleep(PUT_MS);
        const listener = this.uploads.get(url);
        if (!listener) throw new Error(`PUT ${url} was answered with status 403`);
        listener(body);
      },
    };
  }
}
