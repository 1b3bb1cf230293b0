import type { GetQueueAttributesRequest } from '@aws-sdk/client-sqs';
import { ACCOUNT, type Cloud, REGION } from '../cloud';
import { serviceError } from './errors';
import type { Journal } from './journal';

export const queueArn = (nameOrUrl = ''): string => `arn:aws:sqs:${REGION}:${ACCOUNT}:${nameOrUrl.split('/').at(-1)}`;

/** Dead-letter queues: written by Lambda and EventBridge, and only ever counted. */
export class Queues {
  readonly retentionMsByArn = new Map<string, number>();

  constructor(
    private readonly cloud: Cloud,
    private readonly journal: Journal,
  ) {
    cloud.services.set('sqs', {
      GetQueueAttributes: {
        handle: (input: GetQueueAttributesRequest) => this.attributes(input),
        authorizations: ({ QueueUrl }: GetQueueAttributesRequest) => [
          { action: 'sqs:GetQueueAttributes', resource: queueArn(QueueUrl), context: {} },
        ],
      },
    });
  }

  send(arn: string, event: unknown, reason: string): void {
    if (!this.retentionMsByArn.has(arn)) return;
    this.journal.deadLetters.push({ at: this.cloud.clock.now(), queueArn: arn, event, reason });
  }

  private attributes({ QueueUrl, AttributeNames = [] }: GetQueueAttributesRequest) {
    const arn = queueArn(QueueUrl);
    const retentionMs = this.retentionMsByArn.get(arn);
    if (retentionMs === undefined) throw serviceError('QueueDoesNotExist', 'The specified queue does not exist.');
    const since = this.cloud.clock.now() - retentionMs;
    const kept = this.journal.deadLetters.filter((letter) => letter.queueArn === arn && letter.at > since);
    const all = {
      QueueArn: arn,
      ApproximateNumberOfMessages: String(kept.length),
      ApproximateNumberOfMessagesNotVisible: '0',
      ApproximateNumberOfMessagesDelayed: '0',
    };
    const asked = ([name]: [string, string]) => AttributeNames.some((wanted) => wanted === name || wanted === 'All');
    return { Attributes: Object.fromEntries(Object.entries(all).filter(asked)) };
  }
}
