import { describe, expect, it } from 'vitest';
import { localDataOf } from '../../../lambdas/aws/translate/local-data';
import { decisionOn, NOW, planWithoutHeadroom, service, web, ZONES } from '../../support/clusters';

const zones = ZONES.slice(0, 1);
const pinned = service('pinned', 1, { tags: { 'ecs-headroom:do-not-move': 'true' } });

describe('of two instances that cannot both go', () => {
  const groups = [{ zones }, { name: 'other', zones, types: ['r5.xlarge'] }];
  const pair = { groups, instances: [{ runs: { web: 2 } }, { group: 'other', runs: { web: 2 } }], services: [web(4)] };

  it('the larger goes, where no price is known', () => {
    expect(planWithoutHeadroom(pair).removed).toEqual(['i-2']);
  });

  it('the dearer goes', () => {
    const prices = { onDemand: { 'm5.xlarge': 0.3, 'r5.xlarge': 0.2 }, spot: {} };
    expect(planWithoutHeadroom({ ...pair, prices }).removed).toEqual(['i-1']);
  });

  it('the On-Demand one goes before the Spot one', () => {
    const instances = ['spot', 'on-demand'].map((purchase) => ({ runs: { web: 2 }, member: { purchase } }));
    expect(planWithoutHeadroom({ ...pair, instances }).removed).toEqual(['i-2']);
  });
});

describe('a task is not moved', () => {
  const ontoFirst = (first, more = {}) => ({
    groups: [{ zones }],
    instances: [{ runs: { pinned: 1 }, ...first }, { runs: { web: 1 } }],
    services: [pinned, web(1, more)],
  });

  it('unless it could be', () => {
    expect(planWithoutHeadroom(ontoFirst({})).removed).toEqual(['i-2']);
  });

  it('to a platform on which it has never run', () => {
    expect(planWithoutHeadroom(ontoFirst({ type: 'm6g.xlarge' })).whyKept['i-2']).toContain('never run on linux/arm64');
  });

  it('to an instance that a launch hook still holds', () => {
    expect(planWithoutHeadroom(ontoFirst({ member: { lifecycleState: 'Pending:Wait' } })).removed).toEqual([]);
  });

  it('while ECS says that it cannot start another', () => {
    const events = [{ at: NOW, message: '(service web) is unable to consistently start tasks successfully.' }];
    expect(planWithoutHeadroom(ontoFirst({}, { desired: 2, events })).whyKept['i-2']).toContain('failing to start');
  });

  it('under a tag whose value means nothing, which is reported', () => {
    const { removed, warnings } = planWithoutHeadroom(ontoFirst({}, { tags: { 'ecs-headroom:do-not-move': 'yes' } }));
    expect(removed).toEqual([]);
    expect(warnings.join()).toContain('"ecs-headroom:do-not-move=yes", which is read as true');
  });
});

it('buys a new platform when no group offers the old one any more', () => {
  const groups = [{ zones, types: ['m6g.xlarge'] }];
  const instances = [{ type: 'm5.xlarge', runs: { web: 4 } }];
  expect(planWithoutHeadroom({ groups, instances, services: [web(8)] }).launched).toEqual({ main: 1 });
});

describe('data on the instance', () => {
  const dataIn = (volume, readOnly = false) =>
    localDataOf({
      volumes: [{ name: 'v', ...volume }],
      containerDefinitions: [{ mountPoints: [{ sourceVolume: 'v', readOnly }] }],
    });
  const atPath = (sourcePath) => dataIn({ host: { sourcePath } });
  const docker = (dockerVolumeConfiguration) => dataIn({ dockerVolumeConfiguration });

  it.each([
    '/data',
    '/usr/share/elasticsearch/data',
    '/var/lib/docker/volumes/x',
    '/tmp/../srv',
    '/etcd',
    'D:\\db',
    '/',
  ])('may be in %s', (path) => expect(atPath(path)).toBe(`volume "v" (${path})`));

  it.each([
    '/opt/x/agent.sock',
    '/sys/fs/cgroup',
    '/var/log/app/',
    '/tmp',
    '/lib/modules',
    '\\\\.\\pipe\\docker_engine',
  ])('is not in %s', (path) => expect(atPath(path)).toBeUndefined());

  it('is not in what is read-only, ends with the task, or is kept elsewhere', () => {
    expect(docker({ scope: 'shared' })).toBeDefined();
    expect(dataIn({ host: { sourcePath: '/data' } }, true)).toBeUndefined();
    expect(docker({ scope: 'task' })).toBeUndefined();
    expect(docker({ scope: 'shared', driver: 'rexray/ebs' })).toBeUndefined();
    expect(docker({ scope: 'shared', driverOpts: { type: 'nfs' } })).toBeUndefined();
  });
});

it('moves no task while ECS has yet to try a new instance for tasks that have long waited', () => {
  const spareWith = ({ waited, registered }) => {
    const instances = [
      { runs: { web: 1 } },
      { runs: { web: 1 } },
      { registeredAt: NOW - registered * 60_000, member: { protectedFromScaleIn: true } },
    ];
    const { memory } = decisionOn(
      { groups: [{ zones: ['us-east-1a'] }], instances, services: [web(2), service('big', 1, { cpu: 3584 })] },
      {
        settings: { headroomTasks: 0 },
        memory: { services: [{ name: 'big', waitingSince: NOW - waited * 60_000 }] },
      },
    );
    return memory.pending?.down?.spare ?? [];
  };
  expect(spareWith({ waited: 8, registered: 4 })).toEqual([]);
  expect(spareWith({ waited: 1, registered: 4 })).toHaveLength(1);
  // ECS has tried by now, so something other than room keeps them waiting.
  expect(spareWith({ waited: 60, registered: 40 })).toHaveLength(1);
});
