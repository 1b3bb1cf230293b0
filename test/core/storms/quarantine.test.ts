import { describe, expect, it } from 'vitest';
import { areFailuresDue } from '../../../lambdas/core/assess/storms/evidence';
import { isExempt } from '../../../lambdas/core/assess/storms/exempt';
import { cluster, NOW, service, settings, times, web } from '../../support/clusters';
import { failures, second, timeline } from './timeline';

const STOP = { stormAction: 'stop' };
const running = (tasks: number, startedAt = -3600) => ({
  runs: { web: tasks },
  eachTask: { startedAt: second(startedAt) },
});
const down = { instances: [{}], services: [web(4)] };
const healthy = { instances: [running(4)], services: [web(4)] };

describe('judging', () => {
  it('happens at most every 30 s, and never when it is off', () => {
    const due = (ms: number, changes = {}) => areFailuresDue({ stormsJudgedAt: NOW }, settings(changes), NOW + ms);
    expect([due(29_999), due(30_000), due(60_000, { stormAction: 'off' })]).toEqual([false, true, false]);
  });

  it.each([
    ['the threshold within the window', failures(30, -170, 0), 3, true],
    ['one failure fewer', failures(29, -170, 0), 3, false],
    ['the threshold over a longer time', failures(30, -190, 0), 3, false],
    ['any number while it holds its tasks', failures(300, -170, 0), 4, false],
  ])('takes %s', (_, seen, tasks, storms) => {
    const { said } = timeline(seen)(0, { instances: [running(tasks)], services: [web(4)] });
    expect(said).toEqual(storms ? ['quarantine'] : []);
  });

  it('does not take ten tasks that fail together for ten failures in a row', () => {
    const decide = timeline(failures(12, 10, 12));
    decide(0, { instances: times(3, running(4)), services: [web(12)] });
    expect(decide(30, { instances: times(3, running(4, 20)), services: [web(12)] }).said).toEqual([]);
  });

  it("does not hold a revision's failures against the one that replaced it before it was judged", () => {
    const deployedAt = (seconds: number) => {
      const services = [web(4, { deployments: [{ createdAt: second(seconds) }] })];
      return timeline(failures(40, -170, -20))(0, { ...down, services }).said;
    };
    expect([deployedAt(-175), deployedAt(-15)]).toEqual([['quarantine'], []]);
  });

  it('blames an IMPAIRED instance for failures that are all on it, also once it has recovered', () => {
    const saidOf = (...ids: string[]) => {
      const seen = ids.flatMap((id) => failures(40, -100, 0).map((one) => ({ ...one, instanceArn: `instance/${id}` })));
      const decide = timeline(seen);
      const whileImpaired = decide(0, { ...down, instances: [{ impaired: true }, {}] });
      return [...whileImpaired.said, ...decide(30, { ...down, instances: [{}, {}] }).said];
    };
    expect([saidOf('i-1'), saidOf('i-1', 'i-2')]).toEqual([[], ['quarantine']]);
  });

  it('does not stop a service for what failed before it was deployed again', () => {
    const decide = timeline([...failures(1, 125, 125), ...failures(40, 1, 100)], STOP);
    decide(0, down);
    expect(decide(100, down).said).toEqual(['quarantine']);
    const redeployed = { ...down, services: [web(4, { deployments: [{ createdAt: second(110) }] })] };
    expect(decide(140, redeployed).stop).toBeUndefined();
  });

  it('sees a failing task set beside a healthy one, and releases it when it is replaced', () => {
    const sets = (arn: string) => ({
      instances: [running(2)],
      services: [
        web(2, { deployments: [{ kind: 'taskSet' }, { kind: 'taskSet', desired: 2, taskDefinitionArn: arn }] }),
      ],
    });
    const decide = timeline(failures(10, 1, 100));
    decide(0, sets('web#1'));
    expect(decide(100, sets('web#1')).said).toEqual(['quarantine']);
    expect(decide(130, sets('mended')).said).toEqual(['release']);
  });

  it.each([
    ['could not be read', { failedReads: ['The tasks could not be read.'] }],
    ['are not listed yet', { unlistedInstances: ['i-1'] }],
  ])('gives the benefit of the doubt to tasks that %s', (_, partly) => {
    expect(timeline(failures(50, -100, 0))(0, { ...healthy, tasks: [], ...partly }).said).toEqual([]);
  });

  it('does not hold an old wait for room against a service that is starting tasks', () => {
    const starting = { instances: [running(4, -10)], services: [web(4)] };
    expect(timeline(failures(50, -100, -20, 'placement'))(0, starting).said).toEqual([]);
  });

  it.each([
    ['a full group, although we see room', { groups: [{ max: 1 }], ...down }, []],
    [
      'a full instance of a group that is not ours',
      {
        instances: [{ group: 'other', type: 'm5.4xlarge', runs: { web: 2 } }],
        services: [web(3, { cpu: 8192 })],
      },
      [],
    ],
    ['an instance larger than any', { instances: [{}], services: [web(3, { cpu: 8192 })] }, ['quarantine']],
  ])('weighs placement failures of a service that waits for %s', (_, sketch, said) => {
    expect(timeline(failures(50, -100, 0, 'placement'))(0, sketch).said).toEqual(said);
  });

  it('scales on when it throws', () => {
    const unreadable = [null];
    const { plan } = timeline()(0, { services: [web(4)] }, { failures: unreadable });
    expect([...plan.warnings].join()).toContain('Storms could not be judged');
    expect(plan.launches).toHaveLength(1);
  });

  it.each([
    ['dns', 'dns-2', false],
    ['*-db-*', 'shop-db-1', true],
    ['a*a', 'a', false],
    ['a.c', 'abc', false],
  ])('matches the pattern %s against %s', (pattern, name, exempt) => {
    const [one] = cluster({ services: [service(name, 1)] }).services;
    expect(isExempt(one, settings({ coreServices: [pattern] }))).toBe(exempt);
  });
});

describe('a held service', () => {
  const burst = failures(30, -30, 0);

  it('stays held past its back-off while the attempts that ECS makes still fail', () => {
    const decide = timeline([...burst, ...failures(1, 200)]);
    decide(0, down);
    expect(decide(600, down)).toMatchObject({ said: [], backoff: { until: second(600 + 1200) } });
    expect(decide(1800, down).backoff?.until).toBe(second(1800 + 2400));
    expect(decide(4200, down).said).toEqual(['release']);
  });

  it.each([
    [0, 3],
    [4, 2],
    [5, 1],
    [12, 0],
  ])('keeps the room of the %i tasks that it had when it was last stable, so that %i instances go', (had, spare) => {
    const groups = [{ zones: ['us-east-1a'] }];
    const decide = timeline(burst, { headroomTasks: 0 });
    decide(-90, { groups, instances: times(had, { runs: { web: 1 } }), services: [web(had)] });
    const sketch = { groups, instances: [running(4, -5), running(2, -5), {}], services: [web(30)] };
    decide(0, sketch);
    const { plan } = decide(30, sketch, { trigger: { preview: true } });
    expect([plan.surplus.length, plan.launches]).toEqual([spare, []]);
  });

  it('is not released by an old listing of tasks that have failed since', () => {
    const listed = cluster(healthy).tasks.map(({ arn }) => ({ ...failures(1, 20)[0], id: arn }));
    const decide = timeline([...burst, ...listed]);
    decide(0, down);
    expect(decide(90, { ...healthy, unlistedInstances: ['i-1'] }).said).toEqual([]);
  });

  it("is not blamed for the old revision's last failures", () => {
    const decide = timeline([...burst, ...failures(100, 31, 60)]);
    const mended = { instances: [{}], services: [web(4, { deployments: [{ taskDefinitionArn: 'mended' }] })] };
    decide(0, down);
    expect([decide(30, mended).said, decide(60, mended).said]).toEqual([['release'], []]);
  });

  it.each([
    ['it is deleted', { instances: [{}] }, {}],
    ['stormAction is turned off', down, { settings: { stormAction: 'off' }, failures: undefined }],
  ])('is released, and in time forgotten, when %s', (_, sketch, more) => {
    const decide = timeline(burst);
    decide(0, down);
    expect(decide(30, sketch, more).plan.notices).toMatchObject([{ action: 'release', count: 30 }]);
    expect(decide(600, sketch, more).memory.services?.filter(({ judgedFrom }) => judgedFrom)).toEqual([]);
  });
});

describe('a stop', () => {
  const endless = failures(600, 0, 600);
  const toTheBrink = () => {
    const decide = timeline(endless, STOP);
    decide(0, down);
    expect(decide(60, down)).toMatchObject({ said: ['quarantine'], stop: undefined });
    return decide;
  };
  const stopped = () => {
    const decide = toTheBrink();
    decide(150, down).stop.phase = 'stopped';
    return decide;
  };

  it('waits until tasks have kept failing for two minutes', () => {
    expect(toTheBrink()(150, down).stop).toMatchObject({ phase: 'stopping', count: 4 });
  });

  it('never follows one burst, however slowly the replacements start', () => {
    const decide = timeline(failures(40, 0, 5), STOP);
    const pulling = { instances: [{ runs: { web: 4 }, eachTask: { lastStatus: 'PENDING' } }], services: [web(4)] };
    expect(decide(30, pulling).said).toEqual(['quarantine']);
    expect([90, 170, 400].map((at) => decide(at, pulling).stop)).toEqual([undefined, undefined, undefined]);
  });

  it.each([
    ['a read failed', { ...down, failedReads: ['The subnets could not be read.'] }, {}],
    [
      'its old revision runs on Fargate',
      { ...down, services: [web(4, { deployments: [{}, { onEc2: false, running: 2 }] })] },
      {},
    ],
    ['scaling is paused', down, { notes: { switches: { paused: 'all' } } }],
  ])('is withheld while %s', (_, sketch, more) => {
    expect(toTheBrink()(150, sketch, more)).toMatchObject({ said: [], stop: undefined });
  });

  it('is called off when a task becomes stable before the call', () => {
    const decide = toTheBrink();
    decide(150, down);
    expect(decide(180, { ...healthy, instances: [running(1)] }).stop?.phase).toBe('restoring');
  });

  it('outlasts a cached view of the count from before it', () => {
    expect(stopped()(150 + 240, down).stop?.phase).toBe('stopped');
  });

  it('is undone, not forgotten, when the service is no longer listed', () => {
    expect(stopped()(200, { instances: [{}] }).stop).toMatchObject({ phase: 'restoring', count: 4 });
  });
});
