import { describe, expect, it } from 'vitest';
import { instanceType } from '../../../sim/world';
import { stage } from './stage';

const small = { cpu: 128, memory: 128, desired: 100 };

describe('one instance', () => {
  it.each([
    ['CPU, an exact fit included', {}, { cpu: 1024 }, 4, 'insufficient CPU'],
    ['memory', {}, { memory: 4096 }, 3, 'insufficient memory'],
    ['GPUs', { instanceTypes: ['g4dn.12xlarge'] }, { gpus: 2 }, 2, 'insufficient GPU'],
    ['a host port', {}, { ports: ['udp/53'] }, 1, 'already using a port'],
    ["the agent's port", {}, { ports: ['tcp/22'] }, 0, 'already using a port'],
    ['interfaces', {}, { awsvpc: true }, 3, 'RESOURCE:ENI'],
    ['trunked interfaces', { trunking: true }, { awsvpc: true }, 20, 'RESOURCE:ENI'],
    ['subnets', {}, { awsvpc: true, zones: ['us-east-1b'] }, 0, 'missing an attribute'],
    ['architecture', { instanceTypes: ['m6g.xlarge'] }, { architecture: 'x86_64' }, 0, 'missing an attribute'],
    ['OS', {}, { os: 'windows' }, 0, 'missing an attribute'],
    ['distinctInstance', {}, { distinctInstance: true }, 1, 'DistinctInstance'],
    ['memberOf', {}, { memberOf: ['not(task:group == service:web)'] }, 1, 'MemberOf'],
    ['a capacity provider', {}, { capacityProviders: [{ name: 'other' }] }, 0, 'in your capacity provider'],
  ])('holds tasks up to its limit in %s', async (_limit, group, service, held, words) => {
    const { web, pass } = stage({ group: { desired: 1, ...group }, services: [{ ...small, ...service }] });
    await pass(1);
    expect(web.running).toBe(held);
    expect(web.events[0].message).toContain(words);
  });

  it.each([
    ['attribute:ecs.instance-type =~ m5.*', 3],
    ['attribute:ecs.instance-type =~ m5', 0],
    ['(attribute:ecs.instance-type matches (m5|c5).xlarge)', 3],
    ["attribute:ecs.availability-zone in [us-east-1a, 'us-east-1b']", 2],
    ['attribute:ecs.availability-zone !in [us-east-1a] && agentConnected==true', 2],
    ['attribute:stack !exists and attribute:stack != prod', 3],
    ['attribute:ecs.availability-zone == us-east-1a or attribute:stack exists and runningTasksCount > 5', 1],
    ['agentVersion >= 1.99.0 and registeredAt less_than 2030-01-01', 3],
  ])('is matched by %s', (filter, count) => {
    expect(stage().ecs('ListContainerInstances', { filter }).containerInstanceArns).toHaveLength(count);
  });
});

describe('a service', () => {
  const counts = (instances) => instances.map((instance) => instance.tasks.size).sort();

  it('spreads over zones, then instances', () => {
    const { instances } = stage({ group: { desired: 4 }, services: [{ desired: 12 }] });
    expect(counts(instances)).toEqual([2, 2, 4, 4]);
  });

  it('packs within each zone', () => {
    const { instances } = stage({ group: { desired: 6 }, services: [{ desired: 12, placement: 'binpack' }] });
    expect(counts(instances)).toEqual([0, 0, 0, 4, 4, 4]);
  });

  it('breaks ties by the seed', () => {
    const host = (seed) => stage({ seed, services: [{ desired: 1 }] }).instances.findIndex((each) => each.tasks.size);
    const hosts = [1, 2, 3, 4, 5, 6, 7, 8].map(host);
    expect(new Set(hosts).size).toBeGreaterThan(1);
    expect([1, 2, 3, 4, 5, 6, 7, 8].map(host)).toEqual(hosts);
  });

  it('starts where a snapshot says', () => {
    const instances = [
      { id: 'i-a', zone: 'us-east-1a', memory: 9000 },
      { id: 'i-b', zone: 'us-east-1b' },
    ];
    const { cluster } = stage({ group: { instances, desired: 2 }, services: [{ tasksOn: ['i-a', 'i-a'] }] });
    expect(cluster.instances.get('i-a').remaining).toMatchObject({ cpu: 3072, memory: 6952 });
  });

  it('waits in PROVISIONING under managed scaling, 500 tasks at most', async () => {
    const { cluster, web, pass } = stage({
      group: { desired: 0, provider: { name: 'asg', managedScaling: true } },
      services: [{ desired: 600, capacityProviders: [{ name: 'asg' }] }],
    });
    await pass(120);
    expect(cluster.provisioning.size).toBe(500);
    cluster.resizeGroup('main', { desired: 75 });
    await pass(300);
    expect(web.running).toBe(600);
  });
});

it('names an instance type or an expression that it does not know', () => {
  expect(instanceType('m5.xlarge').registers).toEqual({ cpu: 4096, memory: 15576 });
  expect(() => instanceType('z9.huge')).toThrow('does not know instance type "z9.huge"');
  expect(() => stage({ services: [{ memberOf: ['attribute:a ~~ b'] }] })).toThrow('expected an operator');
});
