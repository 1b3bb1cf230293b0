import { describe, expect, it } from 'vitest';
import { web } from '../support/simulation';
import {
  A,
  B,
  dropEvents,
  endings,
  NO_HEADROOM,
  noneSpare,
  oneSpare,
  rewriteReplies,
  type Story,
  story,
} from '../support/story';

describe('with every event dropped, the poll', () => {
  it('still scales out and in', async () => {
    const told = await story(noneSpare());
    const { cluster, group, run, until, figures } = told;
    dropEvents(told);
    cluster.setDesired('web', 16);
    await run(1.1);
    expect(group.desired).toBe(4);

    await run(3);
    cluster.setDesired('web', 4);
    await until(() => cluster.instances.size === 1, 20);
    expect(await figures()).toMatchObject({ launches: 2, tasksKilled: 0, finalWaitingTasks: 0 });
  });

  it('still drains an instance that waits for its hook', async () => {
    const told = await story(oneSpare({ deregistrationSeconds: 300 }));
    dropEvents(told);
    told.cluster.terminateInstance(B);
    await told.until(() => !told.cluster.instances.has(B), 8);
    expect(endings(told.drains())).toEqual(['Drained and released']);
    expect(await told.figures()).toMatchObject({ tasksMoved: 1, tasksKilled: 0 });
  });
});

describe('the Polling strategy alone', () => {
  const settings = { strategies: 'Polling' };

  it('launches at the next poll for all the tasks that ECS could not place', async () => {
    const { cluster, run, figures } = await story({ ...noneSpare(), settings });
    cluster.setDesired('web', 20);
    await run(5);
    const { maxReactionSeconds, ...totals } = await figures();
    expect(totals).toMatchObject({ launches: 3, launchCalls: 1, finalWaitingTasks: 0 });
    expect(maxReactionSeconds).toBeLessThan(65);
  });

  it('acts on an old message once the service has been short for five polls', async () => {
    const { cluster, group, run, until } = await story({ ...noneSpare({}, { max: 2 }), settings });
    cluster.setDesired('web', 12);
    await run(1.1);
    // ECS does not repeat itself, so nothing new is said when the group may grow at last.
    cluster.resizeGroup('main', { max: 10 });
    await run(2);
    expect(group.desired).toBe(2);
    await until(() => group.desired === 3, 2.1);
  });

  it('buys nothing for a task that no instance could hold', async () => {
    const { cluster, run, writes } = await story({ ...noneSpare(), settings });
    cluster.addService({ name: 'huge', cpu: 8192, memory: 1024, desired: 1 });
    await run(7);
    expect(writes()).toEqual([]);
  });
});

describe('where ECS finds no room and the model does', () => {
  /** Makes ECS describe `web` as one task short, with a complaint as of the last call of the function returned. */
  function shortOfAHiddenResource(told: Story, cause = 'has insufficient memory available') {
    const { cloud } = told;
    const message = `(service web) was unable to place a task because no container instance met all of its requirements. The closest matching (container-instance 0a) ${cause}.`;
    let createdAt = new Date(cloud.clock.now() + 1);
    const oneMore = (one) => ({ ...one, desiredCount: one.desiredCount + 1 });
    rewriteReplies(told, 'ecs', 'DescribeServices', ({ services }) => ({
      failures: [],
      services: services.map((service) => ({
        ...oneMore(service),
        deployments: service.deployments.map(oneMore),
        events: [{ id: '1', createdAt, message }],
      })),
    }));
    return () => {
      createdAt = new Date(cloud.clock.now());
    };
  }
  const disputed = (group = {}) =>
    story({ ...noneSpare({}, group), settings: { strategies: 'Polling', stormAction: 'off' } });

  it('ECS wins one instance, and no more on a message that is older than it', async () => {
    const told = await disputed();
    shortOfAHiddenResource(told);
    await told.run(12);
    expect(await told.history('launch')).toMatchObject([{ count: 1, reason: 'ECS says that it cannot place web' }]);
  });

  it('no more while that is on its way, and no third while two stand unused', async () => {
    const told = await disputed({ bootSeconds: 240 });
    const complain = shortOfAHiddenResource(told);
    const sizes: number[] = [];
    for (let minute = 0; minute < 16; minute++) {
      await told.run(1);
      complain();
      sizes.push(told.group.desired);
    }
    expect(sizes.slice(1, 4)).toEqual([3, 3, 3]);
    expect(sizes.slice(7)).toEqual(Array(9).fill(4));
  });

  it('nothing for a cause that an instance would not fix', async () => {
    const told = await disputed();
    shortOfAHiddenResource(told, 'encountered error "Internal error"');
    await told.run(7);
    expect(told.writes()).toEqual([]);
  });
});

describe('one failing cluster', () => {
  it.each([
    ['throws', 'serverError' as const],
    ['hangs', { pauseMs: 600_000 }],
  ])('that %s does not stop another', async (_, fault) => {
    const told = await story(noneSpare());
    const { world, cluster, group, platform, settings, run } = told;
    world.addCluster('broken').settle();
    await platform.deploy({ ...settings, clusters: ['broken', cluster.name] });
    dropEvents(told);
    platform.faults.call = ({ input }) => (JSON.stringify(input).includes('broken') ? fault : undefined);
    const since = told.cloud.clock.now();
    cluster.setDesired('web', 12);
    await run(2.1);

    expect(group.desired).toBe(3);
    const alive = platform.journal.metrics.filter(({ name, at }) => name === 'Instances' && at > since);
    expect(new Set(alive.map((metric) => metric.cluster))).toEqual(new Set([cluster.name]));
  });

  it('is named in the error, also when it does not exist', async () => {
    const { cluster, platform, settings } = await story({ settings: NO_HEADROOM, services: [web(9)] });
    await platform.deploy({ ...settings, clusters: ['broken', cluster.name] });
    await expect(platform.invoke('poll', {})).rejects.toThrow(/^broken: /);
  });
});

it('leaves alone an instance that a person drained', async () => {
  const { cluster, run, statusOf } = await story(noneSpare());
  cluster.drainByHand(A);
  await run(12);
  expect(statusOf(A)).toBe('DRAINING');
  expect(cluster.instances.get(A)?.tasks.size).toBe(0);
});
