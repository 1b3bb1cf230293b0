import { expect, it } from 'vitest';
import { account, arnsOf } from '../../control/observe/account';

const services = [{ name: 'web', desired: 6 }];

it('finds all that is on an instance: running, protected and stopping tasks, and their service', async () => {
  const { prod, inspector, clock } = account({ services });
  const [instance] = prod.instances.values();
  const [kept, stopped] = instance.tasks;
  prod.protectTask(kept.arn);
  prod.stopTask(stopped.arn);
  const found = await clock.finish(inspector.inspect('prod', instance.id));
  expect(found).toMatchObject({ instance: { id: instance.id }, services: [{ name: 'web' }] });
  expect(found.tasks).toContainEqual(expect.objectContaining({ arn: kept.arn, protected: true, stopping: false }));
  expect(found.tasks).toContainEqual(expect.objectContaining({ arn: stopped.arn, protected: false, stopping: true }));
});

it('does not mistake another instance for it when filters are ignored', async () => {
  const { prod, inspector, clock, tamper } = account({ services });
  const instances = [...prod.instances.values()];
  tamper.ListContainerInstances = () => ({ containerInstanceArns: arnsOf(instances) });
  tamper.ListTasks = () => ({ taskArns: [...prod.tasks.keys()] });
  expect(arnsOf((await clock.finish(inspector.inspect('prod', instances[2].id))).tasks)).toEqual(
    arnsOf(instances[2].tasks),
  );
  expect(await clock.finish(inspector.inspect('prod', 'i-0'))).toEqual({
    instance: undefined,
    tasks: [],
    services: [],
  });
});

it('throws rather than call a task unprotected that ECS did not answer for', async () => {
  const { prod, inspector, clock, tamper } = account({ services });
  tamper.GetTaskProtection = () => ({ failures: [{ arn: 'task', reason: 'INTERNAL' }] });
  await expect(clock.finish(inspector.inspect('prod', [...prod.instances.keys()][0]))).rejects.toThrow('INTERNAL');
});

it('looks up groups, members and services, and says when there is none', async () => {
  const { prod, inspector, clock } = account({ services });
  prod.addGroup({ name: 'untagged', instanceTypes: ['m5.xlarge'], clusterTagKey: false });
  const [id] = prod.instances.keys();
  const found = [
    inspector.groups('prod'),
    inspector.group('untagged'),
    inspector.membership(id),
    inspector.service('prod', 'web'),
  ];
  expect(await clock.finish(Promise.all(found))).toMatchObject([
    [{ name: 'main' }],
    { name: 'untagged' },
    { group: 'main', member: { id, lifecycleState: 'InService' } },
    { desired: 6 },
  ]);
  const absent = [inspector.group('nope'), inspector.membership('i-0'), inspector.service('prod', 'nope')];
  expect(await clock.finish(Promise.all(absent))).toEqual([undefined, undefined, undefined]);
});
