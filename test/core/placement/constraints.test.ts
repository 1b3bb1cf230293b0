import { describe, expect, it } from 'vitest';
import { NOW, planWithoutHeadroom as plan, service, times, web } from '../../support/clusters';

const only = (expression, desired = 8, more = {}) => web(desired, { memberOf: [expression], ...more });
const complaint = {
  at: NOW - 1000,
  message: `(service web) was unable to place a task because no container instance met all of its requirements. The closest matching (container-instance 1) has insufficient CPU units available.`,
};

describe('distinctInstance', () => {
  const distinct = (name, desired, more = {}) => service(name, desired, { distinctInstance: true, cpu: 128, ...more });

  it('lets two such services share their instances', () => {
    expect(plan({ services: [distinct('a', 5), distinct('b', 3), web(9)] }).launched).toEqual({ main: 5 });
  });

  it('keeps a new revision off the instances of the old one', () => {
    const services = [distinct('a', 2, { deployments: [{ rollout: 'IN_PROGRESS' }, {}] })];
    expect(plan({ instances: times(2, { runs: { 'a#1': 1 } }), services }).launched).toEqual({ main: 2 });
  });
});

describe('memberOf', () => {
  const groups = [{}, { name: 'memory', types: ['r5.xlarge'] }];

  it.each([
    'attribute:ecs.instance-type == r5.xlarge',
    'attribute:ecs.instance-type =~ r5.*',
    'attribute:ecs.instance-type in [r5.xlarge, r5.2xlarge]',
    'not(attribute:ecs.instance-type matches m5.*)',
    'attribute:ecs.instance-type != m5.xlarge and attribute:ecs.cpu-architecture == x86_64',
  ])('buys the dearer group for %s', (expression) => {
    expect(plan({ groups, services: [only(expression)] }).launched).toEqual({ memory: 2 });
  });

  it('joins the constraints of the service and of its task definition', () => {
    const definition = { memberOf: ['attribute:ecs.instance-type == m5.xlarge'] };
    const { launched, unplaceable } = plan({
      groups,
      services: [only('attribute:ecs.instance-type =~ r5.*', 1, { definition })],
    });
    expect(launched).toEqual({});
    expect(unplaceable[0].reason).toBe(
      'No group can run it: a new instance of group main would not match "attribute:ecs.instance-type =~ r5.*"; ' +
        'a new instance of group memory would not match "attribute:ecs.instance-type == m5.xlarge"',
    );
  });

  it("expects the custom attributes and the agent of a group's instances", () => {
    const instances = [{}, { group: 'memory', attributes: { role: 'cache' }, agentVersion: '1.90.0' }];
    for (const expression of ['attribute:role == cache', 'agentVersion >= 1.80.0']) {
      expect(plan({ groups, instances, services: [only(expression, 12)] }).launched).toEqual({ memory: 2 });
    }
  });

  it('buys nothing for a task that is tied to one instance', () => {
    const { launched, unplaceable } = plan({ instances: [{}], services: [only('ec2InstanceId == i-1', 6)] });
    expect(launched).toEqual({});
    expect(unplaceable).toMatchObject([{ service: 'web', count: 2 }]);
  });

  it('keeps a service away from another', () => {
    const services = [only('not(task:group == service:db)', 2), service('db', 1)];
    expect(plan({ instances: [{ runs: { db: 1 } }], services }).launched).toEqual({ main: 1 });
  });

  it('buys nothing for a task that must join another whose instance is full', () => {
    const services = [only('task:group == service:db', 4), service('db', 1)];
    expect(plan({ instances: [{ runs: { db: 1, web: 3 } }], services }).launched).toEqual({});
  });

  it('counts the tasks that it places against a limit on their number', () => {
    expect(plan({ services: [only('runningTasksCount < 2')] }).launched).toEqual({ main: 4 });
  });

  it.each([
    { types: ['m5.xlarge', 'm5.2xlarge'], launched: { main: 2 } },
    { types: ['m5.xlarge', 'r5.xlarge'], launched: {} },
  ])('buys from a Spot group of $types only if every type matches', ({ types, launched }) => {
    const mixed = [{ types, mix: { onDemandBase: 0, onDemandPercent: 0, prioritized: true } }];
    expect(plan({ groups: mixed, services: [only('attribute:ecs.instance-type =~ m5.*')] }).launched).toEqual(launched);
  });
});

describe('a constraint that cannot be evaluated', () => {
  const lone = [{ registeredAt: 1 }, { registeredAt: 2, attributes: { role: 'web' }, runs: { web: 4 } }];

  it.each([
    { why: 'it does not parse', expression: 'colour is blue', instances: [] },
    { why: 'the group has had no instance', expression: 'attribute:role == web', instances: [] },
    { why: 'only the newest instance has the attribute', expression: 'attribute:role == web', instances: lone },
  ])("is bought for on ECS's word alone, one instance at a time, when $why", ({ expression, instances }) => {
    const silent = plan({ instances, services: [only(expression, 40)] });
    expect(silent.launched).toEqual({});
    expect(silent.unplaceable[0].reason).toMatch(/cannot be evaluated/);
    expect(plan({ instances, services: [only(expression, 40, { events: [complaint] })] }).launched).toEqual({
      main: 1,
    });
  });

  it('is reported, and its tasks stay where they are', () => {
    const instances = [{ runs: { web: 1 } }, { runs: { web: 1 } }, {}];
    const { removed, whyKept, warnings } = plan({
      groups: [{ zones: ['us-east-1a'] }],
      instances,
      services: [only('colour is blue', 2)],
    });
    expect(removed).toEqual(['i-3']);
    expect(whyKept['i-1']).toMatch(/A constraint of web cannot be evaluated/);
    expect(warnings).toEqual([expect.stringContaining('"colour is blue" cannot be evaluated')]);
  });
});

describe('capacity provider strategies', () => {
  const behind = (name) => ({
    name,
    provider: { name: `${name}-cp`, managedScaling: false, managedProtection: false },
  });
  const groups = [behind('steady'), behind('spot')];
  const using = (desired, ...shares) => {
    const capacityProviders = shares.map(([name, weight, base = 0]) => ({ name: `${name}-cp`, weight, base }));
    return [web(desired, { deployments: [{ capacityProviders }] })];
  };

  it('finds no room on the instances of another provider', () => {
    expect(plan({ groups, instances: [{}], services: using(4, ['spot', 1]) }).launched).toEqual({ spot: 1 });
  });

  it('fills the base, and splits the rest by weight', () => {
    const services = using(40, ['steady', 1, 8], ['spot', 3]);
    expect(plan({ groups, services }).launched).toEqual({ steady: 4, spot: 6 });
  });

  it('gives a provider of weight 0 its base and no more', () => {
    const services = using(20, ['steady', 0, 4], ['spot', 1]);
    expect(plan({ groups, services }).launched).toEqual({ steady: 1, spot: 4 });
  });

  it('sends new tasks to the provider that is behind its share', () => {
    const services = using(16, ['steady', 1], ['spot', 1]);
    expect(plan({ groups, instances: times(2, { runs: { web: 4 } }), services }).launched).toEqual({ spot: 2 });
  });

  it("takes a group's provider from its instances when the providers could not be listed", () => {
    const instances = [{ capacityProvider: 'spot-cp', runs: { web: 4 } }];
    expect(plan({ instances, services: using(8, ['spot', 1]) }).launched).toEqual({ main: 1 });
  });

  it('says when no tagged group is behind the provider', () => {
    expect(plan({ services: using(1, ['spot', 1]) }).unplaceable[0].reason).toBe(
      'No group can run it: group main is not behind capacity provider spot-cp',
    );
  });

  it("moves no task to another provider's instances", () => {
    const instances = [{ runs: { web: 1 } }, { group: 'spot', member: { protectedFromScaleIn: true } }];
    expect(plan({ groups, instances, services: using(1, ['steady', 1]) }).removed).toEqual([]);
  });
});
