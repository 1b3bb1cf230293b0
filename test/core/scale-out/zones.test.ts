import { describe, expect, it } from 'vitest';
import {
  decisionOn,
  drain,
  NOW,
  planWithoutHeadroom as plan,
  planOf as planWith,
  service,
  times,
  web,
} from '../../support/clusters';

const planOf = (sketch, changes = {}) => planWith(sketch, { headroomTasks: 1, ...changes });
const full = (letter) => ({ zone: `us-east-1${letter}`, runs: { web: 4 } });
const api = (desired, ...subnets) =>
  service('api', desired, { definition: { awsvpc: true }, deployments: [{ subnets }] });

describe('a service whose subnets are in one zone', () => {
  it('finds no room in the others', () => {
    const instances = [{ zone: 'us-east-1a' }, { zone: 'us-east-1b' }];
    expect(plan({ instances, services: [api(3, 'subnet-c')] }).launched).toEqual({ main: 1 });
  });

  it('pays for the launches that the emptier zones get first', () => {
    const services = [web(8), api(1, 'subnet-a')];
    expect(plan({ instances: [full('a'), full('b')], services }).launched).toEqual({ main: 2 });
  });

  it('lets other tasks have those instances', () => {
    const services = [web(12), api(1, 'subnet-a')];
    expect(plan({ instances: [full('a'), full('b')], services }).launched).toEqual({ main: 2 });
  });

  it('does not buy again before the group has launched', () => {
    const services = [api(3, 'subnet-c')];
    expect(plan({ services }).launched).toEqual({ main: 1 });
    expect(plan({ groups: [{ desired: 1 }], services }).launched).toEqual({});
  });

  it('buys again when the launch lands elsewhere', () => {
    const instances = [{ zone: 'us-east-1a', unregistered: true, member: { lifecycleState: 'Pending' } }];
    expect(plan({ instances, services: [api(3, 'subnet-c')] }).launched).toEqual({ main: 1 });
  });

  it('buys nothing when the maximum comes before its zone', () => {
    const sketch = { groups: [{ max: 3 }], instances: [full('a'), full('b')], services: [web(8), api(1, 'subnet-a')] };
    expect(plan(sketch)).toMatchObject({ launch: [], unplaceable: [{ reason: expect.stringContaining('zone') }] });
  });

  it('buys nothing when no group reaches that zone', () => {
    expect(plan({ services: [api(1, 'subnet-f')] }).unplaceable[0].reason).toMatch(/in no zone of its subnets/);
  });

  it('is taken to run anywhere while the zone of a subnet is unknown', () => {
    expect(plan({ instances: [{}], services: [api(1, 'subnet-c', 'subnet-unread')] }).launched).toEqual({});
  });
});

describe('headroom', () => {
  it('is launched for each zone that has an instance and no slot', () => {
    expect(planOf({ instances: [full('a'), full('b'), full('c')], services: [web(12)] }).launch).toEqual([
      {
        group: 'main',
        count: 3,
        reason: expect.stringMatching(
          /headroom for 1 task of web \(1024 CPU units, 2048 MiB\) in us-east-1a, us-east-1b, us-east-1c/,
        ),
      },
    ]);
  });

  it('counts an exact fit, and as many slots as asked for', () => {
    const sketch = { instances: times(3, { runs: { web: 3 } }), services: [web(9)] };
    expect(planOf(sketch).launched).toEqual({});
    expect(planOf(sketch, { headroomTasks: 5 }).launched).toEqual({ main: 3 });
    expect(planOf(sketch, { headroomTasks: 6 }).launched).toEqual({ main: 6 });
  });

  it('is judged after the waiting tasks are placed', () => {
    expect(planOf({ instances: times(3, { runs: { web: 3 } }), services: [web(10)] }).launched).toEqual({ main: 1 });
  });

  it('foresees that the group launches into its emptiest zone first', () => {
    const roomy = (letter) => ({ zone: `us-east-1${letter}`, runs: { web: 3 } });
    const instances = [full('a'), full('a'), roomy('b'), roomy('c')];
    expect(planOf({ instances, services: [web(14)] }).launched).toEqual({ main: 3 });
  });

  it('takes a slot in a zone without tasks for each zone that lacks one', () => {
    const slots = { headroomTasks: 1 };
    const [services, large] = [[web(2, { cpu: 3072 })], { runs: { web: 1 } }];
    expect(planOf({ instances: [large, large], services }, slots).launched).toEqual({ main: 2 });
    const settled = planOf({ instances: [large, large, {}, {}], services }, slots);
    expect(settled).toMatchObject({ launch: [], remove: [] });
    const atMostTwo = { groups: [{ max: 2 }], instances: [large], services: [web(1, { cpu: 3072 })] };
    expect(planOf(atMostTwo, slots).launched).toEqual({ main: 1 });
  });

  describe('for one service that is largest in CPU and another in memory', () => {
    const groups = [{ zones: ['us-east-1a'] }];
    const services = [
      service('cpu', 1, { cpu: 3000, memoryMiB: 1000 }),
      service('memory', 1, { cpu: 500, memoryMiB: 12000 }),
    ];

    it('needs no instance that holds both at once', () => {
      const instances = [{ runs: { cpu: 1 } }, { runs: { memory: 1 } }];
      expect(planOf({ groups, instances, services }).launched).toEqual({});
    });

    it('lets them share one', () => {
      expect(planOf({ groups, instances: [{ runs: { cpu: 1, memory: 1 } }], services }).launched).toEqual({ main: 1 });
    });
  });

  it('ignores services that want no task or fit no group', () => {
    const services = [web(9), service('idle', 0, { cpu: 4000 }), service('giant', 1, { cpu: 9000 })];
    expect(planOf({ instances: times(3, { runs: { web: 3 } }), services }).launched).toEqual({});
  });

  it('is not launched for a zone whose last instance its group is terminating', () => {
    const withDraining = (lifecycleState) =>
      planOf({
        groups: [{ desired: lifecycleState === 'InService' ? 2 : 1 }],
        instances: [
          { zone: 'us-east-1a', runs: { web: 1 } },
          { zone: 'us-east-1b', status: 'DRAINING', member: { lifecycleState } },
        ],
        services: [web(1)],
      }).launched;
    expect(withDraining('InService')).toEqual({ main: 1 });
    expect(withDraining('Terminating:Proceed')).toEqual({});
  });

  it('is not launched for an agent that has just disconnected', () => {
    const instances = [{ runs: { web: 3 }, agentConnected: false }, ...times(2, { runs: { web: 3 } })];
    expect(planOf({ instances, services: [web(9)] }).launched).toEqual({});
  });

  describe('of a fixed size', () => {
    const fixed = { headroomCpu: 2048, headroomMemory: 4096 };

    it('is launched from zero, once', () => {
      expect(planOf({}, fixed).launched).toEqual({ main: 1 });
      expect(planOf({ groups: [{ desired: 1 }] }, fixed).launched).toEqual({});
    });

    it('keeps an instance when nothing runs', () => {
      const { removed, kept } = planOf({ instances: times(3, {}) }, fixed);
      expect(removed).toHaveLength(2);
      expect(kept).toMatchObject([{ reason: expect.stringContaining('headroom') }]);
    });

    it('takes the place of the largest task', () => {
      const sketch = { instances: times(3, { runs: { web: 3 } }), services: [web(9)] };
      expect(planOf(sketch, fixed).launched).toEqual({ main: 3 });
      expect(planOf({ ...sketch, instances: times(3, { runs: { web: 4 } }) }, { headroomMemory: 512 }).launch).toEqual(
        [],
      );
    });

    it('is reported when no instance could hold it', () => {
      expect(planOf({}, { headroomCpu: 9000 })).toMatchObject({
        launch: [],
        warnings: [expect.stringContaining('headroomCpu')],
      });
    });
  });
});

describe('headroom that zone a lacks', () => {
  it.each([
    ['waits for a scale-in', 'b', {}, false],
    ['waits for a replacement in that zone', 'a', { cause: 'replace' }, false],
    ['does not wait for one in another zone', 'b', { cause: 'replace' }, true],
    ['does not wait for one in another group', 'a', { cause: 'replace', group: 'other' }, true],
    ['does not wait for a slow one', 'a', { cause: 'replace', startedAt: NOW - 180_000 }, true],
    ['does not wait for an interrupted instance', 'a', { cause: 'spotInterruption' }, true],
  ])('%s', (_, letter, record, isBought) => {
    const zones = ['us-east-1b', 'us-east-1c'].map((zone) => ({ zone, runs: { web: 1 } }));
    const instances = [{ zone: `us-east-1${letter}`, status: 'DRAINING' }, full('a'), ...zones];
    const notes = { drains: [drain('i-1', { startedAt: NOW, ...record })] };
    const settings = { headroomTasks: 1, upStrategy: 'immediately' };
    const { launches } = decisionOn({ instances, services: [web(6)] }, { notes, settings }).plan;
    expect(launches.length > 0).toBe(isBought);
  });
});
