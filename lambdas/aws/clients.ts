// One factory for each service, so that a function's bundle holds only the clients that it uses.
import { ApplicationAutoScalingClient } from '@aws-sdk/client-application-auto-scaling';
import { AutoScalingClient } from '@aws-sdk/client-auto-scaling';
import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { EC2Client } from '@aws-sdk/client-ec2';
import { ECSClient } from '@aws-sdk/client-ecs';
import { PricingClient } from '@aws-sdk/client-pricing';
import { SFNClient } from '@aws-sdk/client-sfn';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { Runtime } from './runtime';

type Connector = Pick<Runtime, 'environment' | 'connect'>;

const CONNECTION_TIMEOUT_MS = 2_000;
const REQUEST_TIMEOUT_MS = 8_000;
/** An instant fleet answers only when it has tried every pool. */
const FLEET_TIMEOUT_MS = 20_000;
const MAX_ATTEMPTS = 4;
/** The Price List API has few endpoints, and each prices every Region. */
const PRICING_REGION = 'us-east-1';

function configuration({ environment }: Connector, timeoutMs = REQUEST_TIMEOUT_MS) {
  return {
    region: environment.AWS_REGION,
    retryMode: 'standard',
    maxAttempts: MAX_ATTEMPTS,
    requestHandler: {
      connectionTimeout: CONNECTION_TIMEOUT_MS,
      requestTimeout: timeoutMs,
      // Without this the SDK only logs a warning, and waits on.
      throwOnRequestTimeout: true,
      // The request time-out ends when the headers arrive. This one covers a body that stalls.
      socketTimeout: timeoutMs,
    },
  };
}

export const ecsClient = (runtime: Connector) => runtime.connect(new ECSClient(configuration(runtime)));

export const ec2Client = (runtime: Connector) => runtime.connect(new EC2Client(configuration(runtime)));

export const fleetClient = (runtime: Connector) =>
  runtime.connect(new EC2Client(configuration(runtime, FLEET_TIMEOUT_MS)));

export const autoScalingClient = (runtime: Connector) => runtime.connect(new AutoScalingClient(configuration(runtime)));

/** Never retries: replaying "set 12" after someone has set 20 would end eight instances. */
export const capacityClient = (runtime: Connector) =>
  runtime.connect(new AutoScalingClient({ ...configuration(runtime), maxAttempts: 1 }));

export const applicationAutoScalingClient = (runtime: Connector) =>
  runtime.connect(new ApplicationAutoScalingClient(configuration(runtime)));

export const pricingClient = (runtime: Connector) =>
  runtime.connect(new PricingClient({ ...configuration(runtime), region: PRICING_REGION }));

export const dynamoDbClient = (runtime: Connector) => runtime.connect(new DynamoDBClient(configuration(runtime)));

export const sfnClient = (runtime: Connector) => runtime.connect(new SFNClient(configuration(runtime)));

export const sqsClient = (runtime: Connector) => runtime.connect(new SQSClient(configuration(runtime)));

export const cloudFormationClient = (runtime: Connector) =>
  runtime.connect(new CloudFormationClient(configuration(runtime)));
