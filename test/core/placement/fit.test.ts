import { describe, expect, it } from 'vitest';
import { planWithoutHeadroom as plan, planOf, service, times, web } from '../../support/clusters';

const small = (name, desired, definition = {}, more = {}) =>
  service(name, desired, { cpu: 128, memoryMiB: 256, definition, ...more });
const daemon = (name, more = {}) => service(name, 0, { daemon: true, cpu: 512, memoryMiB: 512, ...more });

describe('CPU and memory', () => {
  it.each([
    { cpu: 4096, memoryMiB: 15564, launched: {} },
    { cpu: 2048, memoryMiB: 1, launched: {} },
    { cpu: 0, memoryMiB: 15564, launched: {} },
  ])('counts $cpu units and $memoryMiB MiB as fitting an empty instance', ({ launched, ...size }) => {
    expect(plan({ instances: [{}], services: [web(1, size)] })).toMatchObject({ launched, unplaceable: [] });
  });

  it('does not add up room that is split between instances', () => {
    const services = [web(9), service('big', 1, { cpu: 2048 })];
    expect(plan({ instances: times(3, { runs: { web: 3 } }), services }).launched).toEqual({ main: 1 });
  });

  it('sizes by memory alone where tasks reserve no CPU', () => {
    expect(plan({ services: [web(15, { cpu: 0 })] }).launched).toEqual({ main: 3 });
  });
});

describe('host ports', () => {
  it('puts one task of a fixed port on each instance', () => {
    const services = [small('proxy', 5, { ports: ['tcp/443'] })];
    expect(plan({ instances: times(3, { runs: { proxy: 1 } }), services }).launched).toEqual({ main: 2 });
  });

  it.each([
    { port: 'udp/53', launched: { main: 2 } },
    { port: 'tcp/53', launched: { main: 4 } },
  ])('sets tcp/53 against $port', ({ port, launched }) => {
    const services = [small('a', 2, { ports: ['tcp/53'] }), small('b', 2, { ports: [port] })];
    expect(plan({ services }).launched).toEqual(launched);
  });

  it.each([
    { holder: 'the agent', port: 'tcp/51678', sketch: {} },
    { holder: 'the operating system', port: 'tcp/80', sketch: { instances: [{ reservedPorts: ['tcp/80'] }] } },
    { holder: 'a daemon', port: 'udp/8125', others: [daemon('statsd', { definition: { ports: ['udp/8125'] } })] },
  ])('buys nothing for a port that $holder holds on every instance', ({ port, sketch, others = [] }) => {
    const { launched, unplaceable } = plan({ ...sketch, services: [small('app', 2, { ports: [port] }), ...others] });
    expect(launched).toEqual({});
    expect(unplaceable).toEqual([{ service: 'app', count: 2, reason: expect.stringContaining(`keeps port ${port}`) }]);
  });

  it('stops at 100 reserved ports', () => {
    const range = (from) => Array.from({ length: 60 }, (_, offset) => `tcp/${from + offset}`);
    const services = [small('a', 1, { ports: range(1000) }), small('b', 1, { ports: range(2000) })];
    expect(plan({ instances: [{ runs: { a: 1 } }], services }).launched).toEqual({ main: 1 });
    expect(plan({ services }).launched).toEqual({ main: 2 });
  });
});

describe('network interfaces', () => {
  const api = (desired) => small('api', desired, { awsvpc: true });
  const trunked = { attributes: { 'ecs.awsvpc-trunk-id': 'eni-1' } };

  it.each([
    { type: 'm5.large', tasks: 2 },
    { type: 'm5.xlarge', tasks: 3 },
    { type: 'm5.4xlarge', tasks: 7 },
  ])('gives an $type $tasks awsvpc tasks, whether or not its type could be read', ({ type, tasks }) => {
    for (const known of [{}, { instanceTypes: {} }]) {
      const sketch = { groups: [{ types: [type] }], instances: [{}], ...known };
      expect(plan({ ...sketch, services: [api(tasks)] }).launched).toEqual({});
      expect(plan({ ...sketch, services: [api(2 * tasks + 1)] }).launched).toEqual({ main: 2 });
    }
  });

  it('expects a trunk on the next instance when the newest has one', () => {
    const instances = [{ runs: { api: 3 }, registeredAt: 1 }, trunked];
    expect(plan({ instances, services: [api(3 + 20 + 21)] }).launched).toEqual({ main: 2 });
  });

  it('counts the interface of an awsvpc daemon', () => {
    const services = [api(6), daemon('mesh', { definition: { awsvpc: true } })];
    expect(plan({ services }).launched).toEqual({ main: 3 });
  });
});

describe('GPUs', () => {
  const groups = [{}, { name: 'gpu', types: ['g4dn.12xlarge'] }];

  it.each([
    { gpus: 1, launches: 2 },
    { gpus: 3, launches: 5 },
    { gpus: 'all', launches: 5 },
  ])('buys $launches instances of four GPUs for five tasks of $gpus', ({ gpus, launches }) => {
    expect(plan({ groups, services: [small('train', 5, { gpus })] }).launched).toEqual({ gpu: launches });
  });

  it('counts the GPUs in use when ECS reports none', () => {
    const instances = [{ group: 'gpu', runs: { train: 4 } }];
    expect(plan({ groups, instances, services: [small('train', 5, { gpus: 1 })] }).launched).toEqual({ gpu: 1 });
  });

  it('puts plain tasks beside the GPU tasks, and the rest on plain instances', () => {
    const services = [small('train', 1, { gpus: 1 }), web(47 + 4)];
    expect(plan({ groups, services }).launched).toEqual({ gpu: 1, main: 1 });
  });

  it('says which group has too few', () => {
    expect(plan({ groups, services: [small('train', 1, { gpus: 8 })] }).unplaceable[0].reason).toBe(
      'No group can run it: an instance of group main has no GPU; an instance of group gpu has 4 GPUs free, and the task needs 8',
    );
  });

  it('keeps no headroom for them', () => {
    const instances = [{ group: 'gpu', runs: { train: 4 } }];
    expect(planOf({ groups, instances, services: [small('train', 4, { gpus: 1 })] }).launched).toEqual({});
  });
});

describe('platforms', () => {
  it.each([
    { architecture: 'arm64', launched: { arm: 1 } },
    { architecture: 'x86_64', launched: { main: 1 } },
  ])('buys $architecture for a task that asks for it', ({ architecture, launched }) => {
    const groups = [{}, { name: 'arm', types: ['m6g.xlarge'] }];
    expect(plan({ groups, services: [small('app', 1, { architecture })] }).launched).toEqual(launched);
  });

  it.each([
    { os: 'windows', launched: { windows: 1 } },
    { os: 'linux', launched: { main: 1 } },
  ])('keeps $os tasks to their own instances', ({ os, launched }) => {
    const instances = [{}, { group: 'windows', attributes: { 'ecs.os-type': 'windows' } }];
    const services = [web(8, { definition: { os } })];
    expect(plan({ groups: [{}, { name: 'windows' }], instances, services }).launched).toEqual(launched);
  });

  it('buys nothing for a capability that the group is known to lack', () => {
    const services = [web(1, { definition: { requiredAttributes: ['ecs.capability.efs'] } })];
    expect(plan({ instances: [{}], services }).unplaceable[0].reason).toBe(
      'No group can run it: group main lacks the attribute ecs.capability.efs',
    );
  });

  it('does not insist on a capability that ECS has placed the task without', () => {
    const services = [web(12, { definition: { requiredAttributes: ['ecs.capability.efs'] } })];
    expect(plan({ instances: [{ runs: { web: 4 } }], services }).launched).toEqual({ main: 2 });
  });

  it('expects the capabilities of the newest image', () => {
    const instances = [{ registeredAt: 1 }, { registeredAt: 2 }, { attributes: { 'ecs.capability.efs': '' } }];
    const services = [web(12, { definition: { requiredAttributes: ['ecs.capability.efs'] } })];
    expect(plan({ instances, services }).launched).toEqual({ main: 2 });
  });
});

describe('daemons', () => {
  it('takes their share only of the instances that they are meant for', () => {
    const groups = [{}, { name: 'gpu', types: ['g4dn.xlarge'] }];
    const monitor = daemon('monitor', { memberOf: ['attribute:ecs.instance-type =~ g4dn.*'] });
    expect(plan({ groups, services: [web(12), monitor] }).launched).toEqual({ main: 3 });
    expect(plan({ groups, services: [web(12), daemon('logs')] }).launched).toEqual({ main: 4 });
  });

  it('holds their share back on an instance where they have not started yet', () => {
    expect(plan({ instances: [{}], services: [web(4), daemon('logs')] }).launched).toEqual({ main: 1 });
  });

  it.each([false, true])('takes their share once, also while one is being replaced (%s)', (stopping) => {
    const instances = [{ runs: { logs: 1 }, eachTask: { stopping } }];
    expect(plan({ instances, services: [web(3), daemon('logs', { cpu: 1024 })] }).launched).toEqual({});
  });

  it('buys nothing for a daemon that is short of tasks', () => {
    const services = [web(4), daemon('logs', { desired: 1 })];
    expect(plan({ instances: [{ runs: { web: 4 } }], services })).toMatchObject({ launched: {}, unplaceable: [] });
  });

  it('says when they are what leaves too little', () => {
    expect(plan({ services: [web(1, { cpu: 4000 }), daemon('logs')] }).unplaceable[0].reason).toBe(
      'No group can run it: an instance of group main has 3584 CPU units beside its daemons, and the task needs 4000',
    );
  });
});
