import { expect, test } from 'vitest';
import { web } from '../../support/simulation';
import { instancesIn, staged } from './stage';

const full = { groups: [{ zones: 1, instances: instancesIn('a') }], services: [web(4)] };
/** A service that is short of tasks is read at every decision. */
const short = { ...full, services: [web(4), { name: 'giant', cpu: 65_536, memory: 1024, desired: 1 }] };
const dropPolls = ({ source }) => (source === 'aws.events' ? 'drop' : undefined);

test('a wake-up that is left with a decider as its time runs out is not lost', async () => {
  const { cluster, platform, once, later, until, run } = await staged(short);
  await run(1.5);
  // The poll has the lease, reads the services, and then spends all its time waiting for the reply.
  let deciding = false;
  platform.onCall(({ caller, action }) => (deciding ||= caller === 'poll' && action === 'ListContainerInstances'));
  const struck = once(
    ({ caller, action }) => deciding && caller === 'poll' && action === 'DescribeServices',
    () => {
      platform.faults.event = dropPolls;
      later(2, () => cluster.setDesired('web', 8));
      return { pauseMs: 25_000 };
    },
  );
  await until(struck);
  await run(0.6);
  expect(cluster.groups.get('main').desired).toBe(2);
});

test('a decider that wakes up after another has taken its lease and bought, buys nothing more', async () => {
  const { cluster, cloud, platform, run } = await staged(full);
  await run(1.5);
  let thawAt;
  platform.faults.call = ({ caller, action, at }) => {
    if (caller !== 'decide') return undefined;
    if (action === 'DescribeServices') thawAt ??= at + 100_000;
    return at < thawAt ? { pauseMs: thawAt - at } : undefined;
  };
  cluster.setDesired('web', 8);
  await run(1.6);
  cluster.resizeGroup('main', { desired: cluster.groups.get('main').desired + 2 });
  await run(0.3);
  expect(cloud.clock.now()).toBeGreaterThan(thawAt);
  expect(cluster.groups.get('main').desired).toBe(4);
});

test.each(['loseReply', 'killBefore', 'killAfter'])(
  'a raise that meets %s buys once, though reads are stale',
  async (fault) => {
    const { cluster, once, run } = await staged({ ...full, behaviours: { staleReadMs: 20_000 } });
    const struck = once(
      ({ action }) => action === 'SetDesiredCapacity',
      () => fault,
    );
    cluster.setDesired('web', 12);
    await run(6);
    expect([struck(), cluster.meter.figures().launches, cluster.services.get('web').running]).toEqual([true, 2, 12]);
  },
);

test('a raise does not buy back an instance that a stale read still counts', async () => {
  const groups = [{ zones: 1, instances: instancesIn('aa') }];
  const services = [web(4, { tasksOn: ['i-0', 'i-0', 'i-0', 'i-0'] })];
  const { cluster, once, later, run } = await staged({ groups, services, behaviours: { staleReadMs: 15_000 } });
  once(
    ({ action }) => action === 'TerminateInstanceInAutoScalingGroup',
    () => void later(0.1, () => cluster.addService({ name: 'api', cpu: 1024, memory: 1024, desired: 2 })),
  );
  await run(5);
  expect(cluster.meter.figures().launches).toBe(1);
});

test('an instance that its group replaces is not also bought, though a stale read hides the replacement', async () => {
  const { cluster, run } = await staged({ ...full, behaviours: { staleReadMs: 15_000 } });
  await run(1.2);
  cluster.terminateInstance('i-0');
  await run(4);
  expect(cluster.meter.figures()).toMatchObject({ launches: 1, tasksKilled: 0 });
});

test('a fleet call that never arrived is not sent again once the maximum has been lowered', async () => {
  const groups = [{ zones: 1, instances: instancesIn('a'), tags: { 'ecs-headroom:launch': 'direct' } }];
  const { cluster, once, until, run } = await staged({ ...full, groups });
  await run(1.5);
  const struck = once(
    ({ action }) => action === 'CreateFleet',
    () => 'killBefore',
  );
  cluster.setDesired('web', 16);
  await until(struck);
  cluster.resizeGroup('main', { max: 2 });
  await run(5);
  expect(cluster.meter.figures()).toMatchObject({ launches: 1, finalInstances: 2 });
});
