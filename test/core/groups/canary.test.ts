import { describe, expect, it } from 'vitest';
import { assess } from '../../../lambdas/core/assess';
import { HOUR, MINUTE } from '../../../lambdas/core/util/time';
import { inputsOf, NOW, planOf, service, web, ZONES } from '../../support/clusters';

const version = (number: number) => ({ id: 'lt-1', version: String(number) });
const launching = (number: number, image: string, more = {}) => [
  { zones: [ZONES[0]], template: version(number), spec: { source: version(number), image }, ...more },
];
const OLD = { runs: { web: 3 }, member: { source: version(1) } };
const NEW = { member: { source: version(2) }, registeredAt: NOW - 30 * MINUTE };
const BEGUN = { launchKey: 'version 2 of lt-1 ami-2', since: NOW - HOUR };

function rotationOf(sketch, canary, { services = [], failures = [], settings = { replaceOutdated: true } } = {}) {
  const memory = { groups: [{ name: 'main', canary }], services };
  const inputs = inputsOf({ groups: launching(2, 'ami-2'), ...sketch }, { settings, memory, failures });
  return assess(inputs).rotations.get('main');
}

describe('a service that fails on the canary', () => {
  const failures = [{ id: '1', service: 'broken', kind: 'failedToStart', instanceArn: 'instance/i-2', at: NOW }];
  const sketch = { instances: [OLD, NEW], services: [web(3), service('broken', 1)] };
  const quarantined = [{ name: 'broken', quarantine: { since: NOW - 2 * HOUR, reason: 'Its image is gone' } }];

  it('halts the rotation', () => {
    expect(rotationOf(sketch, BEGUN, { failures }).whyHalted).toMatch('does not run the tasks of broken');
  });

  it('does not if it was quarantined for failing elsewhere', () => {
    expect(rotationOf(sketch, BEGUN, { failures, services: quarantined }).whyHalted).toBeUndefined();
  });

  it('nor then does its task that hangs there', () => {
    const instances = [OLD, { ...NEW, runs: { broken: 1 }, eachTask: { lastStatus: 'PENDING' } }];
    const busy = { ...BEGUN, busySince: NOW - HOUR, startingSince: NOW - HOUR };
    expect(rotationOf({ ...sketch, instances }, busy).whyHalted).toMatch('has started no task');
    expect(rotationOf({ ...sketch, instances }, busy, { services: quarantined }).whyHalted).toBeUndefined();
  });
});

it('gives a slow task its time, although others were on the canary long before', () => {
  const instances = [OLD, { ...NEW, runs: { web: 1 }, eachTask: { lastStatus: 'PENDING' } }];
  const rotation = rotationOf({ instances, services: [web(4)] }, { ...BEGUN, busySince: NOW - HOUR });
  expect(rotation.whyHalted).toBeUndefined();
  expect(rotation.canary.startingSince).toBe(NOW);
});

it('waits for other tasks when a service has scaled in from the canary', () => {
  const rotation = rotationOf({ instances: [OLD, NEW], services: [web(3)] }, { ...BEGUN, busySince: NOW - HOUR });
  expect(rotation.whyHalted).toBeUndefined();
  expect(rotation.canary.busySince).toBeUndefined();
});

describe('a halt in a group whose image is a parameter', () => {
  const PARAMETER = 'resolve:ssm:/images/ecs';
  const sketchAt = (number) => ({ groups: launching(number, PARAMETER), instances: [OLD], services: [web(3)] });
  const halt = { until: NOW + HOUR, failures: 1, reason: 'An instance did not register' };

  it('ends with the next version of the template, where only age rotates instances', () => {
    const settings = { maxInstanceAgeHours: 1 };
    const halted = { ...rotationOf(sketchAt(2), undefined, { settings }).canary, halt };
    expect(rotationOf(sketchAt(2), halted, { settings }).whyHalted).toMatch('did not register');
    expect(rotationOf(sketchAt(3), halted, { settings }).whyHalted).toBeUndefined();
  });

  it('does not end because the parameter could not be read', () => {
    expect(rotationOf(sketchAt(2), { ...BEGUN, halt }).whyHalted).toMatch('did not register');
  });
});

it('replaces an instance that AWS will retire in a group with a warm pool, and none that is only outdated', () => {
  const launchedFor = (member) => {
    const groups = launching(2, 'ami-2', { hasWarmPool: true });
    return planOf({ groups, instances: [{ ...OLD, member }], services: [web(3)] }, { replaceOutdated: true }).launched;
  };
  expect(launchedFor(OLD.member)).toEqual({});
  expect(launchedFor({ retiresAt: NOW + 48 * HOUR })).toEqual({ main: 1 });
});

it.each([
  ['halts when its successor comes outdated', NOW - 40 * MINUTE, true],
  ['goes on past one that was launched before the template changed', NOW - 2 * HOUR, false],
  ['goes on past one that was there before', NOW - 20 * MINUTE, false],
])('a rotation %s', (_, since, halts) => {
  const sketch = {
    groups: launching(2, 'ami-2'),
    instances: [OLD, { ...NEW, member: OLD.member }],
    services: [web(3)],
  };
  const groups = [{ name: 'main', canary: BEGUN, replacing: { method: 'outdated', since, count: 1, retries: 0 } }];
  const { rotations } = assess(inputsOf(sketch, { settings: { replaceOutdated: true }, memory: { groups } }));
  expect(/another version or image/.test(rotations.get('main').whyHalted)).toBe(halts);
});
