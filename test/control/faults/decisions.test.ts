import { expect, test } from 'vitest';
import { web } from '../../support/simulation';
import { instancesIn, staged } from './stage';

const full = { groups: [{ zones: 1, instances: instancesIn('a') }], services: [web(4)] };
const dropPolls = ({ source }) => (source === 'aws.events' ? 'drop' : undefined);

test('a wake-up that is left with a decider as its time runs out is not lost', async () => {
  const { cluster, platform, once, later, until, run } = await staged(full);
  await run(1.5);
  // The poll reads the services, and then spends all its time waiting for the reply.
  const struck = once(
    ({ caller, action }) => caller === 'poll' && action === 'DescribeContainerInstances',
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

test('a decider that wakes up past its lease decides again, and buys once', async () => {
  const { cluster, cloud, platform, run } = await staged(full);
  await run(1.5);
  platform.faults.event = dropPolls;
  let thawAt;
  platform.faults.call = ({ action, at }) => {
    if (action === 'DescribeServices') thawAt ??= at + 40_000;
    return at < thawAt ? { pauseMs: thawAt - at } : undefined;
  };
  cluster.setDesired('web', 8);
  await run(1);
  expect(cloud.clock.now()).toBeGreaterThan(thawAt);
  expect(cluster.meter.figures()).toMatchObject({ launches: 1, launchCalls: 1 });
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
