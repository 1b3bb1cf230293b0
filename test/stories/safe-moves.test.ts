// Managed scaling never moves a task. What survives under it must survive a scale-in.
import { describe, expect, it } from 'vitest';
import { report } from '../support/cli';
import { web } from '../support/simulation';
import { A, B, C, endings, NO_HEADROOM, oneZone, rewriteReplies, story } from '../support/story';

/** A scale-in begins within two minutes. */
const settings = { ...NO_HEADROOM, downCooldownMinutes: 0, downPeriods: 1 };
const small = (name, desired, more = {}) => ({ name, cpu: 256, memory: 256, desired, ...more });
const onBoth = (service, group = {}) => ({
  settings,
  groups: oneZone([A, B], group),
  services: [web(3, { tasksOn: [A, A, A] }), { tasksOn: [B], ...service }],
});
/** A has the room for B's task, and a task that cannot leave. */
const pinnedToA = small('pinned', 1, { tasksOn: [A], tags: { 'ecs-headroom:do-not-move': 'true' } });
const onlyOntoA = (service = {}, group = {}) => ({
  settings,
  groups: oneZone([A, B], group),
  services: [pinnedToA, small('api', 1, { tasksOn: [B], ...service })],
});
const idsIn = ({ instances }) => [...instances.keys()];
const percentIn = (input) => input.MixedInstancesPolicy?.InstancesDistribution.OnDemandPercentageAboveBaseCapacity;

describe('data on the instance', () => {
  it.each(['host', 'docker'])('keeps it: %s', async (volume) => {
    const { run, cluster } = await story(onlyOntoA({ volume }));
    await run(6);
    expect(idsIn(cluster)).toEqual([A, B]);
  });

  it('is named by plan and doctor, with the tag that lets it go', async () => {
    const account = await story({ cluster: 'prod', ...onlyOntoA({ volume: 'host' }) }, { policy: 'ecs-deploy' });
    const { kept } = await report(['plan', '--cluster', 'prod'], account);
    expect(kept.find(({ instanceId }) => instanceId === B).reason).toMatch(/volume "volume-0".*do-not-move=false/);
    const { findings } = await report(['doctor', '--cluster', 'prod'], account);
    const { commands } = findings.find(({ message }) => message.includes('volume "volume-0"'));
    expect(commands[0]).toContain('key=ecs-headroom:do-not-move,value=false');
  });

  it('goes with that tag', async () => {
    const { until, cluster } = await story(
      onlyOntoA({ volume: 'host', tags: { 'ecs-headroom:do-not-move': 'false' } }),
    );
    await until(() => !cluster.instances.has(B), 6);
  });
});

describe('an image that can no longer be pulled', () => {
  const imageGone = (more = {}) => ({
    settings: { ...settings, ...more },
    groups: oneZone([A, B, C]),
    services: [small('api', 3, { minimumHealthyPercent: 0 })],
    incidents: [{ kind: 'tasksFail', service: 'api', fails: 'start', atMinute: 0 }],
  });

  it('costs one task, whose drain is undone, and no other is moved', async () => {
    const { run, cluster, drains, figures } = await story(imageGone());
    await run(10);
    expect(endings(drains())).toEqual(['Undone']);
    expect(drains()[0].output.reason).toBe('A replacement task of api failed to start');
    expect([...cluster.instances.values()].map(({ status }) => status)).toEqual(['ACTIVE', 'ACTIVE', 'ACTIVE']);
    expect((await figures()).tasksMoved).toBe(1);
  });

  it('does so without the events of failed tasks too', async () => {
    const { run, cluster, drains, figures } = await story(imageGone({ stormAction: 'off' }));
    await run(12);
    expect(endings(drains())).toEqual(['Undone']);
    expect(cluster.instances.size).toBe(3);
    expect((await figures()).tasksMoved).toBe(1);
  });

  const wideWave = (more = {}) => ({
    ...imageGone({ disruptionBudgetPercent: 100 }),
    groups: [{ zones: 1, desired: 6 }],
    services: [small('api', 6, { minimumHealthyPercent: 50 })],
    ...more,
  });

  it('costs one task where the budget would let many instances drain together', async () => {
    const { run, cluster } = await story(wideWave());
    await run(8);
    expect(cluster.services.get('api').running).toBe(5);
  });

  it('is ruled out by one drain, after which the others go together', async () => {
    const { until, cluster } = await story(wideWave({ incidents: [] }));
    await until(() => [...cluster.instances.values()].filter(({ status }) => status === 'DRAINING').length > 2, 8);
    await until(() => cluster.instances.size === 1, 5);
  });

  it('costs none once a task is missing', async () => {
    const { run, cluster, drains } = await story(imageGone());
    cluster.stopTask([...cluster.tasks.keys()][0]);
    await run(6);
    expect(cluster.services.get('api').running).toBe(2);
    expect(drains().filter(({ checks }) => checks[0]?.output.figures.tasksLeft > 0)).toEqual([]);
  });
});

it("does not restart a service's only task while it is starting", async () => {
  const { run, cluster, figures } = await story(
    onBoth(small('model', 0, { tasksOn: [], cpu: 2048, startSeconds: 600 })),
  );
  cluster.protectInstance(A);
  cluster.protectInstance(B);
  cluster.setDesired('model', 1);
  await run(1);
  cluster.setDesired('web', 1);
  cluster.protectInstance(B, false);
  await run(6);
  expect([...cluster.services.get('model').tasks].map(({ instance }) => instance.id)).toEqual([B]);
  expect((await figures()).tasksMoved).toBe(0);
});

describe('a sound instance is not emptied onto one that', () => {
  it.each([
    ['is in Standby', ({ cluster }) => cluster.enterStandby(A)],
    ['is IMPAIRED', ({ cluster }) => cluster.impairInstance(A)],
    ['is Unhealthy', ({ cluster }) => cluster.markUnhealthy(A)],
  ])('%s', async (_, spoil) => {
    const told = await story(onlyOntoA());
    spoil(told);
    await told.run(5);
    expect(told.drains()).toEqual([]);
  });

  it('lacks the daemon that its task must sit beside', async () => {
    const parts = onlyOntoA({ memberOf: ['task:group == service:mesh'] });
    const services = [...parts.services, small('mesh', undefined, { daemon: true })];
    const incidents = [{ kind: 'tasksFail', service: 'mesh', fails: 'start', atMinute: 0 }];
    const { run, cluster, drains } = await story({
      ...parts,
      settings: { ...settings, downPeriods: 2 },
      services,
      incidents,
    });
    await run(0.1);
    cluster.stopTask([...cluster.instances.get(A).tasks].find(({ daemon }) => daemon).arn);
    await run(8);
    expect(drains()).toEqual([]);
  });
});

it('replaces an instance that stays IMPAIRED, successor first', async () => {
  const { run, until, cluster, drains, figures } = await story({ settings, groups: oneZone([A]), services: [web(3)] });
  cluster.impairInstance(A);
  await run(9);
  expect(idsIn(cluster)).toEqual([A]);
  await until(() => drains().length > 0, 8);
  expect([...cluster.instances.values()].filter(({ status }) => status)).toHaveLength(2);
  await until(() => !cluster.instances.has(A), 5);
  expect(cluster.services.get('web').running).toBe(3);
  expect(await figures()).toMatchObject({ tasksKilled: 0, launches: 1 });
});

describe('the On-Demand base', () => {
  const bought = (id, purchase) => ({ id, zone: 'us-east-1a', purchase });
  const mixed = (onDemandBase) => ({
    settings,
    groups: [{ zones: 1, onDemandBase, onDemandPercent: 0, instances: [bought(A, 'on-demand'), bought(B, 'spot')] }],
    services: [web(2, { tasksOn: [B, B] })],
  });

  it('stays, although it is the empty instance', async () => {
    const { until, cluster } = await story(mixed(1));
    await until(() => cluster.instances.size === 1, 8);
    expect(idsIn(cluster)).toEqual([A]);
  });

  it('stays when it is raised during the drain', async () => {
    const told = await story(mixed(0));
    await told.until(() => told.statusOf(A) === 'DRAINING', 5);
    rewriteReplies(told, 'autoscaling', 'DescribeAutoScalingGroups', (reply) => {
      reply.AutoScalingGroups[0].MixedInstancesPolicy.InstancesDistribution.OnDemandBaseCapacity = 1;
      return reply;
    });
    await told.run(3);
    expect(told.drains()[0].output.reason).toBe('Its group is at its On-Demand base');
    expect(told.statusOf(A)).toBe('ACTIVE');
  });
});

it('buys only the platform that a service has run on, also after it has been at zero', async () => {
  const groups = [...oneZone([A]), { name: 'arm', instanceTypes: ['m6g.xlarge'], zones: 1, desired: 0 }];
  const { run, cluster } = await story({ settings: NO_HEADROOM, groups, services: [web(4)] });
  await run(2);
  cluster.setDesired('web', 0);
  await run(2);
  cluster.setDesired('web', 8);
  await run(4);
  expect([...cluster.instances.values()].map(({ type }) => type.name)).toEqual(['m5.xlarge', 'm5.xlarge']);
});

it('buys no platform that is new to the cluster, for a new service or for the next job', async () => {
  const groups = [...oneZone([A]), { name: 'arm', instanceTypes: ['m6g.xlarge'], zones: 1, desired: 0 }];
  const { run, cluster } = await story({ groups, services: [web(3), { ...web(0), name: 'new' }] });
  const types = () => [...cluster.instances.values()].map(({ type }) => type.name);
  cluster.runTask({ cpu: 1024, memory: 128, runSeconds: 70 });
  await run(4);
  cluster.setDesired('new', 9);
  await run(4);
  expect(new Set(types())).toEqual(new Set(['m5.xlarge']));
  expect(cluster.services.get('new').running).toBe(9);
});

it('removes an instance that falls empty while a slow drain goes on', async () => {
  const services = [
    web(4, { tasksOn: [A, A, A, B], deregistrationSeconds: 900 }),
    { name: 'batch', cpu: 4096, memory: 256, desired: 1, tasksOn: [C] },
  ];
  const { until, cluster, statusOf } = await story({ settings, groups: oneZone([A, B, C]), services });
  await until(() => statusOf(B) === 'DRAINING', 5);
  cluster.setDesired('batch', 0);
  await until(() => !cluster.instances.has(C), 6);
  expect(statusOf(B)).toBe('DRAINING');
});

it('terminates an IMPAIRED instance whose tasks never stop, once they have had the longest time to', async () => {
  const services = [web(3, { deregistrationSeconds: 86_400 })];
  const { run, until, cluster } = await story({ settings, groups: oneZone([A]), services });
  cluster.impairInstance(A);
  await run(125);
  expect(cluster.instances.has(A)).toBe(true);
  await until(() => !cluster.instances.has(A), 15);
  expect(cluster.services.get('web').running).toBe(3);
});

it('does not have a full group swap to Spot while the agent of an instance with data is away', async () => {
  const { run, cluster, writes } = await story({
    settings: NO_HEADROOM,
    groups: oneZone([A, B], { max: 2, tags: { 'ecs-headroom:spot': 'use-spot' } }),
    services: [small('store', 1, { volume: 'host', tasksOn: [A] }), web(4, { tasksOn: [B, B, B, B] })],
  });
  cluster.disconnectAgent(A);
  await run(8);
  expect(idsIn(cluster)).toEqual([A, B]);
  expect(writes('UpdateAutoScalingGroup').filter(({ input }) => percentIn(input) <= 50)).toEqual([]);
});

it('reads do-not-move=yes as true, and doctor reports it', async () => {
  const parts = { cluster: 'prod', ...onlyOntoA({ tags: { 'ecs-headroom:do-not-move': 'yes' } }) };
  const told = await story(parts);
  await told.run(5);
  expect(told.drains()).toEqual([]);
  const { findings } = await report(['doctor', '--cluster', 'prod'], told);
  expect(findings.map(({ message }) => message)).toContain(
    'Service api has the tag "ecs-headroom:do-not-move=yes", which is read as true.',
  );
});
