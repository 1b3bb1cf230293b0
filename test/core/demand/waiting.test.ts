import { describe, expect, it } from 'vitest';
import { decisionOn, NOW, service, times, web } from '../../support/clusters';

/** With no room anywhere, every task that wants an instance is left waiting. */
const waiting = (sketch) => {
  const instances = sketch.instances?.map((one) => ({ remaining: { cpu: 0, memoryMiB: 0 }, ...one }));
  return decisionOn({ ...sketch, instances }).plan.waitingTasks;
};
const rollingOut = { rollout: 'IN_PROGRESS' };
const old = (count, more = {}) => [{ runs: { 'web#1': count }, ...more }];

describe('a service', () => {
  it('waits for what is neither running nor pending', () => {
    expect(waiting({ services: [web(10, { deployments: [{ running: 4, pending: 2 }] })] })).toBe(4);
  });

  it('waits for nothing while it scales in, or on Fargate', () => {
    expect(waiting({ instances: [{ runs: { web: 4 } }], services: [web(2)] })).toBe(0);
    expect(waiting({ services: [web(5, { deployments: [{ onEc2: false }] })] })).toBe(0);
  });
});

describe('a task that has long been queued', () => {
  const waitingSince = NOW - 30 * 60_000;
  const decisionWith = (instances, since = waitingSince) => {
    const deployments = [{ running: 0, pending: 1, capacityProviders: [{ name: 'cp', base: 0, weight: 1 }] }];
    const memory = { decidedAt: NOW - 60_000, services: [{ name: 'web', waitingSince: since }] };
    return decisionOn({ instances, services: [web(1, { deployments })] }, { memory, settings: { headroomTasks: 0 } });
  };

  it('waits on while ECS replaces it and no listing shows either, and nothing is bought on that guess', () => {
    const { plan, memory } = decisionWith([{}]);
    expect(plan).toMatchObject({ waitingTasks: 1, launches: [] });
    expect(memory.services).toMatchObject([{ waitingSince }]);
  });

  it('raises no new alarm, since it may just have been placed', () => {
    expect(decisionWith([{}], NOW - 5 * 60_000).plan).toMatchObject({ waitingTasks: 0, notices: [] });
  });

  it('waits no more once it is on an instance', () => {
    const { plan, memory } = decisionWith([{ runs: { web: 1 } }]);
    expect(plan.waitingTasks).toBe(0);
    expect(memory.services?.[0]?.waitingSince).toBeUndefined();
  });
});

describe('a rolling deployment', () => {
  it.each([
    { maximumPercent: 200, tasks: 10 },
    { maximumPercent: 150, tasks: 5 },
    { maximumPercent: 119, tasks: 1 },
    { maximumPercent: 100, tasks: 0 },
  ])('of ten tasks at $maximumPercent% waits for $tasks', ({ maximumPercent, tasks }) => {
    const services = [web(10, { maximumPercent, deployments: [rollingOut, {}] })];
    expect(waiting({ instances: old(10), services })).toBe(tasks);
  });

  it('is sized by its new revision', () => {
    const services = [web(4, { deployments: [{ ...rollingOut, definition: { cpu: 4096 } }, {}] })];
    const { plan } = decisionOn({ instances: old(4), services }, { settings: { headroomTasks: 0 } });
    expect(plan.launches).toMatchObject([{ count: 4 }]);
  });

  it('counts tasks in PROVISIONING against its ceiling', () => {
    const services = [web(10, { maximumPercent: 150, deployments: [rollingOut, {}] })];
    expect(waiting({ instances: old(10), services, provisioning: { web: 5 } })).toBe(5);
  });

  it('waits for nothing once it has failed', () => {
    expect(waiting({ instances: old(4), services: [web(4, { deployments: [{ rollout: 'FAILED' }, {}] })] })).toBe(0);
  });

  it('waits for the tasks of a rollback', () => {
    const deployments = [rollingOut, { rollout: 'FAILED', desired: 4 }];
    expect(waiting({ instances: [{ runs: { web: 1, 'web#1': 1 } }], services: [web(4, { deployments })] })).toBe(3);
  });

  it('waits for the whole green revision of a blue/green strategy', () => {
    const services = [web(10, { maximumPercent: 100, keepsBothRevisions: true, deployments: [rollingOut, {}] })];
    expect(waiting({ instances: old(10), services })).toBe(10);
  });
});

describe('task sets', () => {
  const set = (status, desired) => ({ kind: 'taskSet', status, desired });

  it('each wait for their own count, unless they are draining', () => {
    const deployments = [set('PRIMARY', 6), set('ACTIVE', 6), set('ACTIVE', 2), set('DRAINING', 6)];
    expect(waiting({ instances: [{ runs: { web: 4 } }], services: [web(6, { deployments })] })).toBe(2 + 6 + 2);
  });
});

describe('tasks on a draining instance', () => {
  const draining = { status: 'DRAINING' };

  it.each([
    { replacements: 0, tasks: 4 },
    { replacements: 3, tasks: 1 },
    { replacements: 4, tasks: 0 },
  ])('wait until they are replaced: $replacements of four', ({ replacements, tasks }) => {
    const instances = [{ ...draining, runs: { web: 4 } }, { runs: { web: replacements } }];
    expect(waiting({ instances, services: [web(4)] })).toBe(tasks);
  });

  it.each(['Terminating:Wait', 'Warmed:Pending:Wait'])('wait as soon as it is in %s', (lifecycleState) => {
    const instances = [{ runs: { web: 4 }, member: { lifecycleState } }];
    expect(waiting({ instances, services: [web(4)] })).toBe(4);
  });

  it('are counted once when ECS has already stopped them', () => {
    const instances = [{ ...draining, runs: { web: 4 }, eachTask: { stopping: true } }];
    expect(waiting({ instances, services: [web(4)] })).toBe(4);
  });

  it.each([
    { taskCount: 0, tasks: 0 },
    { taskCount: 1, tasks: 0 },
    { taskCount: 3, tasks: 2 },
  ])('by an old listing of three and a daemon: $tasks wait if ECS counts $taskCount', ({ taskCount, tasks }) => {
    const instances = [{ ...draining, runs: { web: 3, logs: 1 }, taskCount }];
    const services = [web(3), service('logs', 1, { daemon: true })];
    expect(waiting({ instances, services, unlistedInstances: ['i-1'] })).toBe(tasks);
  });

  it('by an old listing are taken to be the largest', () => {
    const instances = [{ ...draining, runs: { small: 1, large: 1 }, taskCount: 1 }, { runs: { small: 1, job: 8 } }];
    const services = [service('small', 1, { deployments: [{ running: 1 }] }), service('large', 1, { cpu: 3072 })];
    expect(decisionOn({ instances, services, unlistedInstances: ['i-1'] }).plan.launches[0].reason).toMatch(
      '1 waiting task of large',
    );
  });

  it('wait although ECS does not count them yet, by a fresh listing', () => {
    const instances = [{ ...draining, runs: { web: 3 }, eachTask: { lastStatus: 'ACTIVATING' }, taskCount: 1 }];
    expect(waiting({ instances, services: [web(3)] })).toBe(3);
  });

  it('do not wait when they are daemons or standalone tasks', () => {
    const instances = [{ ...draining, runs: { web: 1, job: 2 } }];
    expect(waiting({ instances, services: [web(1, { daemon: true })] })).toBe(0);
  });

  it.each([
    { primary: 'in progress', changes: rollingOut, tasks: 4 },
    { primary: 'failed', changes: { rollout: 'FAILED' }, tasks: 4 },
    { primary: 'on Fargate', changes: { onEc2: false }, tasks: 0 },
  ])('of an old revision make $tasks wait when the new one is $primary', ({ changes, tasks }) => {
    expect(waiting({ instances: old(4, draining), services: [web(4, { deployments: [changes, {}] })] })).toBe(tasks);
  });
});

describe('tasks in PROVISIONING', () => {
  it.each([0, 6])('are counted once when ECS reports %i of six as pending', (pending) => {
    expect(waiting({ services: [web(8, { deployments: [{ pending }] })], provisioning: { web: 6 } })).toBe(8);
  });

  it('are bought for without a service', () => {
    const { plan } = decisionOn({ provisioning: { job: 20 } });
    expect(plan.launches).toMatchObject([{ count: 2, reason: 'no room for 20 waiting tasks of family:job' }]);
  });

  it('do not wait once they have an instance', () => {
    expect(waiting({ instances: times(2, { runs: { job: 1 }, eachTask: { lastStatus: 'PROVISIONING' } }) })).toBe(0);
  });
});
