// Which functions the deployed rules wake for an event, by moto's matcher.
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { SQS } from '@aws-sdk/client-sqs';
import { ACCOUNT } from './account';

/** Gives each rule a queue in place of its function, which moto cannot run. */
export async function listenToRules(functionNameOf) {
  const [bus, sqs] = [new EventBridge(), new SQS({ useQueueUrlAsEndpoint: false })];
  const queues = new Map();
  for (const { Name: Rule, EventPattern } of (await bus.listRules({})).Rules) {
    const [target] = (await bus.listTargetsByRule({ Rule })).Targets;
    await bus.removeTargets({ Rule, Ids: [target.Id] });
    // In moto a schedule matches every event.
    if (!EventPattern) continue;
    const QueueName = functionNameOf(target.Arn);
    queues.set(QueueName, (await sqs.createQueue({ QueueName })).QueueUrl);
    await bus.putTargets({ Rule, Targets: [{ Id: 'queue', Arn: `arn:aws:sqs:us-east-1:${ACCOUNT}:${QueueName}` }] });
  }

  return async function wokenBy({ source, resources, detail, 'detail-type': DetailType }) {
    const entry = { Source: source, DetailType, Resources: resources, Detail: JSON.stringify(detail) };
    const { FailedEntryCount, Entries } = await bus.putEvents({ Entries: [entry] });
    if (FailedEntryCount) throw new Error(`moto refused the event: ${Entries[0].ErrorMessage}`);
    const woken = [];
    for (const [name, QueueUrl] of queues) {
      const { Messages = [] } = await sqs.receiveMessage({
        QueueUrl,
        MaxNumberOfMessages: 10,
        VisibilityTimeout: 3600,
      });
      woken.push(...Messages.map(() => name));
    }
    return woken;
  };
}
