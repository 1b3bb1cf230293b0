import { describe, expect, it } from 'vitest';
import { decisionOn, drain, NOW, planOf, service, times, web } from '../../support/clusters';

const settings = { headroomTasks: 0 };
const plan = (sketch) => planOf(sketch, settings);
const full = { runs: { web: 4 } };
const booting = { unregistered: true, member: { lifecycleState: 'Pending' } };

describe('room', () => {
  it('is bought in one step for three full instances and forty waiting tasks', () => {
    expect(plan({ instances: times(3, full), services: [web(52)] }).launch).toEqual([
      { group: 'main', count: 10, reason: 'no room for 40 waiting tasks of web' },
    ]);
  });

  it.each([
    { what: 'desired capacity that is not launched', sketch: { groups: [{ desired: 1 }] } },
    { what: 'a booting instance', sketch: { instances: [booting] } },
    { what: 'an instance that is still registering', sketch: { instances: [{ status: 'REGISTERING' }] } },
    { what: 'an instance outside the tagged groups', sketch: { instances: [{ group: 'other' }] } },
  ])('includes $what', ({ sketch }) => {
    expect(plan({ ...sketch, services: [web(12)] }).launched).toEqual({ main: 2 });
  });

  it.each([{ status: 'DRAINING' }, { agentConnected: false }, { member: { lifecycleState: 'Terminating:Wait' } }])(
    'does not include an instance with %j',
    (instance) => {
      expect(plan({ instances: [instance], services: [web(12)] }).launched).toEqual({ main: 3 });
    },
  );

  it('is bought up to the maximum, and the rest is reported', () => {
    expect(plan({ groups: [{ max: 3 }], instances: [full], services: [web(20)] })).toMatchObject({
      launched: { main: 2 },
      unplaceable: [{ service: 'web', count: 8, reason: 'Group main is at its maximum of 3' }],
    });
  });

  it('is packed tighter than largest-first, and not bought again while it boots', () => {
    const sized = (name, desired, cpu) => service(name, desired, { cpu, memoryMiB: 128 });
    const services = [sized('a', 6, 2089), sized('b', 6, 1106), sized('c', 6, 1065), sized('d', 12, 901)];
    expect(plan({ services }).launched).toEqual({ main: 9 });
    expect(plan({ services, instances: times(9, booting) }).launched).toEqual({});
    expect(plan({ services, groups: [{ desired: 9 }], instances: times(4, booting) }).launched).toEqual({});
  });

  it('comes from one of our own drains before it is bought', () => {
    const instances = [full, { status: 'DRAINING' }, { status: 'DRAINING' }];
    const notes = { drains: [drain('i-2'), drain('i-3')] };
    const decided = (desired) => decisionOn({ instances, services: [web(desired)] }, { notes, settings }).plan;
    expect(decided(8)).toMatchObject({ takeBacks: [{ instanceId: 'i-2' }], launches: [] });
    expect(decided(16)).toMatchObject({ takeBacks: [{}, {}], launches: [{ count: 1 }] });
  });

  it('is not bought for tasks that an old listing shows on an instance which ECS says is empty', () => {
    const drained = (taskCount) =>
      plan({ instances: [{ ...full, status: 'DRAINING', taskCount }], services: [web(4)] });
    expect(drained(4).launched).toEqual({ main: 1 });
    expect(drained(0).launch).toEqual([]);
  });

  it('is not bought without a tagged group', () => {
    expect(plan({ groups: [], services: [web(2)] })).toMatchObject({
      unplaceable: [{ count: 2, reason: 'No group has the tag Cluster=prod' }],
      warnings: [expect.stringContaining('Cluster=prod')],
    });
  });
});

it('a new member that is first seen in Standby still has to register in time once it is back', () => {
  const withNew = (lifecycleState) => ({
    groups: [{ zones: ['us-east-1a'] }],
    instances: [{ runs: { web: 1 } }, ...(lifecycleState ? [{ unregistered: true, member: { lifecycleState } }] : [])],
    services: [web(1)],
  });
  let last: ReturnType<typeof decisionOn> | undefined;
  for (const [minute, state] of [[0], [1, 'Standby'], [2, 'InService'], [15, 'InService']] as const) {
    last = decisionOn(withNew(state), { memory: last?.memory ?? {}, now: NOW + minute * 60_000 });
  }
  expect(last?.plan.drains).toMatchObject([{ instanceId: 'i-2', reason: expect.stringContaining('did not register') }]);
});
