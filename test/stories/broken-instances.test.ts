import { describe, expect, it } from 'vitest';
import { web } from '../support/simulation';
import { story } from './storms-cast';

const growing = web(12, { changes: [{ atMinute: 1, desired: 20 }] });

describe('instances that never register', () => {
  it('are replaced, ever more slowly, until the image is mended', async () => {
    const { run, result, history, metric } = await story({
      services: [growing],
      incidents: [{ kind: 'launchesNeverRegister', minutes: 24 }],
      settings: { launchTimeoutMinutes: 3 },
    });
    await run(42);
    const launches = await history('launch');
    expect(launches.map(({ count }) => count)).toEqual([2, 2, 1, 1, 1]);
    const gaps = launches.slice(1, 4).map(({ minute }, index) => minute - launches[index].minute);
    expect(gaps[0]).toBeGreaterThanOrEqual(3);
    expect(gaps[1]).toBeGreaterThanOrEqual(3 + 5);
    expect(gaps[2]).toBeGreaterThanOrEqual(3 + 10);
    expect(metric('LaunchFailures')).toEqual([2, 2, 1]);
    expect(await result()).toMatchObject({ finalInstances: 5, finalWaitingTasks: 0, quarantined: [] });
    // With the zones out of balance, AZRebalance would have ended a working instance.
    expect((await result()).tasksMoved).toBe(0);
  });

  it('are not those that are merely slow', async () => {
    const { run, result } = await story({ groups: [{ desired: 3, bootSeconds: 570 }], services: [growing] });
    await run(14);
    expect(await result()).toMatchObject({ launches: 2, finalInstances: 5, finalWaitingTasks: 0 });
  });
});

describe('launches that fail outright', () => {
  it.each([
    ['quota', /VcpuLimitExceeded|vCPU/],
    ['template', /does not exist/],
  ])("over the %s are reported in AWS's words, and another group is tried", async (cause, words) => {
    const { cluster, run, result, history } = await story({
      groups: [{ desired: 3 }, { name: 'spare', instanceTypes: ['m5.4xlarge'], desired: 0 }],
      services: [growing],
      incidents: [{ kind: 'launchesFail', cause, group: 'main' }],
    });
    await run(8);
    expect(await history('launchFailed')).toMatchObject([{ subject: 'main', reason: expect.stringMatching(words) }]);
    expect([...cluster.groups.values()].map(({ desired }) => desired)).toEqual([3, 1]);
    expect((await result()).finalWaitingTasks).toBe(0);
  });

  it('do not pile up desired capacity while EC2 has none, and are made good afterwards', async () => {
    const { cluster, run, result } = await story({
      groups: [{ desired: 3, zones: 1 }],
      services: [growing],
      incidents: [{ kind: 'zoneShortage', zone: 'us-east-1a', minutes: 12 }],
    });
    const desired = new Set();
    for (let minute = 0; minute < 26; minute++) {
      await run(1);
      desired.add(cluster.groups.get('main')?.desired);
    }
    expect(desired).toEqual(new Set([3, 5]));
    expect(await result()).toMatchObject({ finalInstances: 5, finalWaitingTasks: 0 });
  });
});

describe('an agent', () => {
  const nearlyFull = { services: [web(9)], settings: { headroomTasks: 1 } };

  it('that disconnects for nine minutes, twice, is ignored', async () => {
    const { cluster, run, history } = await story(nearlyFull);
    const [id] = cluster.instances.keys();
    for (const _ of ['once', 'twice']) {
      cluster.disconnectAgent(id);
      await run(9);
      cluster.reconnectAgent(id);
      await run(1);
    }
    expect(await history('launch', 'drain')).toEqual([]);
  });

  it('that stays away has its instance replaced, launch first, and then deregistered', async () => {
    const { cluster, world, run, history, service } = await story({
      groups: [{ desired: 3, zones: 1 }],
      services: [web(12)],
    });
    const [id] = cluster.instances.keys();
    let runningElsewhere = 0;
    world.onInstanceEnded((ended) => {
      const tasks = [...(service('web')?.tasks ?? [])];
      runningElsewhere = tasks.filter((task) => task.instance !== ended && task.lastStatus === 'RUNNING').length;
    });
    cluster.disconnectAgent(id);
    await run(22);
    const actions = await history('launch', 'drain', 'terminate', 'deregister');
    expect(actions.slice(0, 2)).toMatchObject([
      { action: 'launch', count: 1 },
      { action: 'drain', subject: id },
    ]);
    expect(actions[0]?.minute).toBeGreaterThanOrEqual(10);
    expect(
      actions
        .slice(2)
        .map(({ action }) => action)
        .sort(),
    ).toEqual(['deregister', 'terminate']);
    expect(runningElsewhere).toBe(12);
    expect(cluster.instances.size).toBe(3);
  });

  it('that stays away keeps its instance while that has a standalone task', async () => {
    const { cluster, run, history } = await story({ services: [web(6)] });
    const [id] = cluster.instances.keys();
    cluster.runTask({ cpu: 256, memory: 256, on: id });
    await run(1);
    cluster.disconnectAgent(id);
    await run(16);
    expect(await history('drain', 'launch')).toEqual([]);
  });

  it('of every instance disconnecting at once removes nothing, and raises the metric', async () => {
    const { cluster, run, result, history, metric } = await story({
      groups: [{ desired: 6 }],
      services: [web(6)],
      incidents: [{ kind: 'agentsDisconnect', atMinute: 1, minutes: 25 }],
      settings: { headroomTasks: 1 },
    });
    const before = [...cluster.instances.keys()];
    await run(25);
    expect([...cluster.instances.keys()]).toEqual(expect.arrayContaining(before));
    expect(await history('drain', 'terminate', 'deregister')).toEqual([]);
    expect(new Set(metric('DisconnectedInstances'))).toEqual(new Set([6]));
    expect((await result()).launches).toBeLessThanOrEqual(3);
  });
});
