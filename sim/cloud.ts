import { VirtualClock } from './clock';

export const REGION = 'us-east-1';
export const ACCOUNT = '123456789012';
export const START_TIME = Date.UTC(2027, 0, 4);

/** By IAM prefix. */
export type ServiceName =
  | 'ecs'
  | 'autoscaling'
  | 'ec2'
  | 'pricing'
  | 'application-autoscaling'
  | 'dynamodb'
  | 'states'
  | 'sqs'
  | 'cloudformation';

/** One question that IAM is asked. */
export interface Authorization {
  readonly action: string;
  readonly resource: string;
  readonly context: Readonly<Record<string, string | readonly string[]>>;
}

/** One API action of a fake service, on the SDK's own input and output types. */
export interface Operation<Input = never, Output = unknown> {
  /** Takes effect at once. Throws what the SDK would, throttling included. Callers must not change the reply. */
  handle(input: Input): Output;
  /** Everything that the caller must be allowed, dependent permissions included. */
  authorizations(input: Input): Authorization[];
}

/** By action name: `DescribeServices`. */
export type FakeService = Readonly<Record<string, Operation>>;

export interface BusEvent {
  readonly version: '0';
  readonly id: string;
  readonly source: string;
  readonly 'detail-type': string;
  readonly account: string;
  readonly region: string;
  readonly time: string;
  readonly resources: readonly string[];
  readonly detail: Readonly<Record<string, unknown>>;
}

/** One account and Region: the time, the randomness, the services and the default event bus. */
export class Cloud {
  readonly clock = new VirtualClock(START_TIME);
  readonly services = new Map<ServiceName, FakeService>();
  private readonly listeners: ((event: BusEvent) => void)[] = [];
  private eventsSent = 0;

  constructor(readonly seed: number) {}

  /** Numbers in [0, 1). Each label has its own stream, so that one part's draws do not shift another's. */
  random(label: string): () => number {
    let state = this.seed | 0;
    for (const character of label) state = Math.imul(state ^ character.charCodeAt(0), 16777619);
    return () => {
      state = (state + 0x6d2b79f5) | 0;
      let mixed = Math.imul(state ^ (state >>> 15), state | 1);
      mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
      return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
    };
  }

  onEvent(listener: (event: BusEvent) => void): void {
    this.listeners.push(listener);
  }

  emit(event: Pick<BusEvent, 'source' | 'detail-type' | 'resources' | 'detail'>): void {
    const id = `00000000-0000-4000-8000-${String(++this.eventsSent).padStart(12, '0')}`;
    const time = new Date(this.clock.now()).toISOString().replace(/\.\d+Z$/, 'Z');
    const sent: BusEvent = { version: '0', id, account: ACCOUNT, region: REGION, time, ...event };
    for (const listener of this.listeners) listener(sent);
  }
}
