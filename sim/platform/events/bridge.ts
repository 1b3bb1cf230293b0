import { ACCOUNT, type BusEvent, type Cloud, REGION } from '../../cloud';
import { MINUTE } from '../../world/names';
import type { Faults } from '../faults';
import type { Iam } from '../iam';
import type { Lambda } from '../lambda/service';
import type { Queues } from '../queues';

interface Target {
  readonly functionArn: string;
  readonly deadLetterArn: string | undefined;
}

export interface Rule {
  readonly arn: string;
  readonly matches: ((event: BusEvent) => boolean) | undefined;
  readonly everyMs: number | undefined;
  readonly targets: readonly Target[];
}

const MIN_DELIVERY_MS = 200;
const MAX_DELIVERY_MS = 1000;

export class EventBridge {
  private readonly rules = new Map<string, Rule>();
  private readonly random: () => number;
  private ticks = 0;

  constructor(
    private readonly cloud: Cloud,
    private readonly parts: { lambda: Lambda; iam: Iam; queues: Queues; faults: Faults },
  ) {
    this.random = cloud.random('event delivery');
    cloud.onEvent((event) => {
      for (const rule of this.rules.values()) if (rule.matches?.(event)) this.dispatch(rule, event);
    });
  }

  put(rule: Rule): void {
    this.rules.set(rule.arn, rule);
    const { everyMs } = rule;
    if (everyMs === undefined) return;
    const tick = () => {
      if (this.rules.get(rule.arn) !== rule) return;
      this.dispatch(rule, this.scheduledEvent(rule));
      this.cloud.clock.after(everyMs, tick);
    };
    // A schedule keeps to one second of the minute, which cannot be chosen.
    this.cloud.clock.after(this.random() * MINUTE, tick);
  }

  remove(arn: string): void {
    this.rules.delete(arn);
  }

  private scheduledEvent(rule: Rule): BusEvent {
    return {
      version: '0',
      id: `00000000-0000-4000-9000-${String(++this.ticks).padStart(12, '0')}`,
      source: 'aws.events',
      'detail-type': 'Scheduled Event',
      account: ACCOUNT,
      region: REGION,
      time: `${new Date(this.cloud.clock.now()).toISOString().slice(0, 19)}Z`,
      resources: [rule.arn],
      detail: {},
    };
  }

  private dispatch(rule: Rule, event: BusEvent): void {
    const { faults, lambda } = this.parts;
    for (const target of rule.targets) {
      const fault = faults.event?.(event, lambda.nameOf(target.functionArn) ?? target.functionArn);
      if (fault === 'drop') continue;
      const payload = JSON.stringify(event);
      const lateMs = typeof fault === 'object' ? fault.delayMs : 0;
      for (let copies = fault === 'double' ? 2 : 1; copies > 0; copies--) {
        const delay = lateMs + MIN_DELIVERY_MS + this.random() * (MAX_DELIVERY_MS - MIN_DELIVERY_MS);
        this.cloud.clock.after(delay, () => this.deliver(rule, target, payload, event['detail-type']));
      }
    }
  }

  private deliver(rule: Rule, { functionArn, deadLetterArn }: Target, payload: string, trigger: string): void {
    const { iam, lambda, queues } = this.parts;
    if (!this.rules.has(rule.arn)) return;
    const may = (action: string, resource: string) =>
      iam.permits(
        rule.arn,
        resource,
        { action, resource, context: { 'aws:SourceArn': rule.arn } },
        'events.amazonaws.com',
      );
    if (may('lambda:InvokeFunction', functionArn)) lambda.enqueue(functionArn, payload, trigger);
    else if (deadLetterArn && may('sqs:SendMessage', deadLetterArn)) {
      queues.send(deadLetterArn, JSON.parse(payload), 'The rule may not invoke its target');
    }
  }
}
