import { ECSClient, ListServicesCommand } from '@aws-sdk/client-ecs';
import { parseSettings } from '../../../lambdas/core/settings';
import { ACCOUNT, Cloud, REGION, START_TIME } from '../../../sim/cloud';
import { Host } from '../../../sim/platform/host';
import { synthesize } from '../../../sim/platform/synthesize';

export const MINUTE = 60_000;
const clusterArn = (name) => `arn:aws:ecs:${REGION}:${ACCOUNT}:cluster/${name}`;
export const inCluster = (action) => (input) => [
  { action, resource: '*', context: { 'ecs:cluster': clusterArn(input.cluster) } },
];
export const templateFor = (...clusters) => synthesize(parseSettings({ clusters }));
export const resourcesOf = (template, type) =>
  Object.values(template.Resources).filter(({ Type }) => Type.endsWith(type));

export const answer = (runtime, event, fields = {}) => {
  const response = { ...event, Status: 'SUCCESS', PhysicalResourceId: event.ResourceProperties.Cluster, ...fields };
  return runtime.put(event.ResponseURL, JSON.stringify(response));
};

export const listServices = (runtime, cluster = 'prod', config = {}) =>
  runtime.connect(new ECSClient(config)).send(new ListServicesCommand({ cluster }));

/** The real template for the cluster `prod`, running the given `(event, runtime, invocation)` functions. */
export async function deployed(bodies = {}, edit = (_template) => {}) {
  const cloud = new Cloud(1);
  const effects = [];
  cloud.services.set('ecs', {
    ListServices: {
      authorizations: inCluster('ecs:ListServices'),
      handle({ nextToken }) {
        effects.push(cloud.clock.now() - START_TIME);
        return nextToken ? { serviceArns: ['api'] } : { serviceArns: ['web'], nextToken: 'more' };
      },
    },
  });
  const idle = () => {};
  const leave = (event, runtime) => answer(runtime, event);
  const all = { decide: idle, recheck: idle, lifecycle: idle, poll: idle, leave, ...bodies };
  const code = Object.entries(all).map(([name, body]) => [
    name,
    (runtime) => async (event, invocation) => body(event, runtime, invocation),
  ]);
  const host = new Host(cloud, Object.fromEntries(code), { recordCalls: true });
  const template = templateFor('prod');
  edit(template);
  await host.deployTemplate(template);
  return {
    host,
    effects,
    clock: cloud.clock,
    journal: host.journal,
    invocations: (name) => host.journal.invocations.filter((invocation) => invocation.function === name),
    instanceChanged: (cluster = 'prod') =>
      cloud.emit({
        source: 'aws.ecs',
        'detail-type': 'ECS Container Instance State Change',
        resources: [],
        detail: { clusterArn: clusterArn(cluster) },
      }),
  };
}
