import { expect, test } from 'vitest';
import { web } from '../../support/simulation';
import { instancesIn, staged } from './stage';

const job = (on) => ({ cpu: 128, memory: 128, on });

test('an instance is not terminated on a look that a slow reply has made old', async () => {
  const { cluster, once, later, run, killed, statusOf } = await staged();
  const isEmpty = () => cluster.instances.get('i-1')?.tasks.size === 0;
  const struck = once(
    ({ caller, action }) => caller === 'lifecycle' && action === 'DescribeAutoScalingInstances' && isEmpty(),
    () => {
      later(5, () => cluster.activateByHand('i-1'));
      later(6, () => cluster.runTask(job('i-1')));
      return { pauseMs: 40_000 };
    },
  );
  await run(10);
  expect([struck(), statusOf('i-1'), killed()]).toEqual([true, 'ACTIVE', 0]);
});

test('an instance is not drained on a look that a slow reply has made old', async () => {
  const { cluster, world, once, later, run, endings } = await staged();
  const drained = [];
  world.onDrain(({ id }) => drained.push(id));
  once(
    ({ action, input }) => action === 'StartExecution' && input.name.includes('drain-i-1'),
    () => {
      later(1, () => cluster.runTask(job('i-1')));
      return { pauseMs: 20_000 };
    },
  );
  await run(4);
  expect(drained).not.toContain('i-1');
  expect(endings()[0]).toBe('Taken back');
});

test('a task that lands just as we terminate its instance is moved before the hook lets go', async () => {
  const { cluster, once, run, killed, statusOf } = await staged();
  once(
    ({ action }) => action === 'TerminateInstanceInAutoScalingGroup',
    () => {
      cluster.activateByHand('i-1');
      cluster.runTask({ ...job('i-1'), runSeconds: 120 });
    },
  );
  await run(10);
  expect([statusOf('i-1'), killed()]).toEqual(['ended', 0]);
});

test('a termination whose reply is lost lowers the size once, though reads are stale', async () => {
  const { cluster, once, run } = await staged({ behaviours: { staleReadMs: 30_000 } });
  const struck = once(
    ({ action }) => action === 'TerminateInstanceInAutoScalingGroup',
    () => 'loseReply',
  );
  await run(10);
  expect([struck(), [...cluster.instances.keys()], cluster.groups.get('main').desired]).toEqual([true, ['i-0'], 1]);
});

test('a hook is kept alive while ECS cannot be read', async () => {
  const { cluster, platform, run, killed, statusOf } = await staged({ jobs: [{ ...job('i-1'), runSeconds: 600 }] });
  cluster.terminateInstance('i-1');
  await run(0.2);
  platform.faults.call = ({ action }) => (action === 'ListTasks' ? 'serverError' : undefined);
  await run(8);
  platform.faults.call = undefined;
  await run(5);
  expect([statusOf('i-1'), killed()]).toEqual(['ended', 0]);
});

test('a drain that becomes a termination gets the whole timeout, even when the event is lost', async () => {
  const services = [web(3, { tasksOn: ['i-0', 'i-0', 'i-1'], deregistrationSeconds: 1500 })];
  const { cluster, platform, until, run, killed, statusOf } = await staged({ services });
  platform.faults.event = ({ source }) => (source === 'aws.autoscaling' ? 'drop' : undefined);
  await until(() => statusOf('i-1') === 'DRAINING');
  await run(18);
  cluster.terminateInstance('i-1');
  await run(12);
  expect([statusOf('i-1'), killed()]).toEqual(['ended', 0]);
});

test('a Spot notice drains the instance while Step Functions is down', async () => {
  const groups = [{ zones: 1, instances: instancesIn('aa').map((one) => ({ ...one, purchase: 'spot' })) }];
  const { cluster, platform, run, statusOf } = await staged({ groups });
  platform.faults.call = ({ service }) => (service === 'states' ? 'serverError' : undefined);
  cluster.interruptSpot('i-1');
  await run(0.2);
  expect(statusOf('i-1')).toBe('DRAINING');
});

test('a drained instance that the zones can no longer spare is given back at once', async () => {
  const groups = [{ zones: 2, instances: instancesIn('aabb'), min: 2 }];
  const services = [web(6, { tasksOn: ['i-0', 'i-0', 'i-0', 'i-2', 'i-2', 'i-2'] })];
  const { cluster, until, run, statusOf, endings } = await staged({ groups, services });
  await until(() => statusOf('i-1') === 'DRAINING');
  cluster.resizeGroup('main', { min: 0 });
  cluster.protectInstance('i-3');
  cluster.enterStandby('i-0');
  await run(0.4);
  expect(statusOf('i-1')).toBe('ACTIVE');
  expect(endings().sort()).toEqual(['Taken back', 'Undone']);
});

test('zones stay in balance when terminations fail in one of them and reads are stale', async () => {
  const groups = [{ zones: 2, instances: instancesIn('aaabbb') }];
  const { cluster, platform, run } = await staged({ groups, services: [], behaviours: { staleReadMs: 15_000 } });
  platform.faults.call = ({ action, input }) =>
    action === 'TerminateInstanceInAutoScalingGroup' && input.InstanceId >= 'i-3' ? 'serverError' : undefined;
  await run(3);
  expect([...cluster.instances.values()].map(({ zone }) => zone.at(-1)).join('')).toBe('aabbb');
});

test('a drain that is taken back during one of its checks raises no alarm', async () => {
  const { cluster, once, run, endings } = await staged();
  const isFirstCheck = ({ caller, action }) => caller === 'lifecycle' && action === 'ListContainerInstances';
  once(isFirstCheck, () => {
    cluster.addService({ name: 'api', cpu: 3072, memory: 1024, desired: 1 });
    return { pauseMs: 10_000 };
  });
  await run(4);
  expect(endings()).toEqual(['Taken back']);
});
