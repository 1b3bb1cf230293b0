import { describe, expect, test } from 'vitest';
import type { Unattached } from '../../../lambdas/core/model/cluster';
import type { Memory } from '../../../lambdas/core/model/memory';
import { isOfferingsOwn, offeringsToAvoid } from '../../../lambdas/core/model/offerings';
import type { FleetCall, FleetError } from '../../../lambdas/core/ports/actions';
import { MINUTE } from '../../../lambdas/core/util/time';
import { decisionOn, drain, NOW, type Sketch, times, web } from '../../support/clusters';

const tags = { Cluster: 'prod', 'ecs-headroom:launch': 'direct' };
const decide = (sketch: Sketch, more = {}) =>
  decisionOn({ groups: [{ tags }], ...sketch }, { settings: { directLaunch: true, headroomTasks: 0 }, ...more });
const zonesAsked = ({ plan }: ReturnType<typeof decide>) =>
  plan.launches[0]?.requests?.map(({ zone }) => zone.slice(-1));
const outside = (minutesOld: number, more = {}): Unattached => ({
  ...{ id: 'i-new', group: 'main', zone: 'us-east-1a', type: 'm5.xlarge', purchase: 'on-demand', state: 'running' },
  ...{ launchedAt: NOW - minutesOld * MINUTE, ...more },
});

describe('zones', () => {
  test('the emptiest are filled first', () => {
    const instances = times(2, { zone: 'us-east-1a', runs: { web: 4 } });
    expect(zonesAsked(decide({ instances, services: [web(24)] }))?.sort()).toEqual(['b', 'b', 'c', 'c']);
  });

  test('an interrupted instance is replaced in its own', () => {
    const notes = { drains: [drain('i-2', { cause: 'spotInterruption' })] };
    expect(zonesAsked(decide({ instances: times(3, { runs: { web: 4 } }), services: [web(12)] }, { notes }))).toEqual([
      'b',
    ]);
  });
});

describe('an instance of ours that is in no group', () => {
  test('is adopted although nothing remembers it, and is room', () => {
    const { plan } = decide({ unattached: [outside(6)], services: [web(4)] });
    expect(plan).toMatchObject({ attachments: [{ group: 'main', instanceIds: ['i-new'] }], launches: [] });
  });

  test('is not attached before it runs', () => {
    expect(decide({ unattached: [outside(0, { state: 'pending' })] }).plan).toMatchObject({
      attachments: [],
      drains: [],
    });
  });

  test('is left alone once someone has detached it', () => {
    const launched = decide({ unattached: [outside(1)] });
    const joined = decide({ instances: [{ id: 'i-new' }] }, { memory: launched.memory, now: NOW + MINUTE });
    const detached = decide({ unattached: [outside(1)] }, { memory: joined.memory, now: NOW + 20 * MINUTE });
    expect(detached.plan).toMatchObject({ attachments: [], drains: [] });
  });

  test('is given up when its time is over, but not after a partial read or during a pause', () => {
    const sketch = { unattached: [outside(11, { state: 'stopped' })] };
    expect(decide(sketch).plan.drains).toMatchObject([{ instanceId: 'i-new', cause: 'stray' }]);
    expect(decide({ ...sketch, failedReads: ['The tasks could not be listed'] }).plan.drains).toEqual([]);
    expect(decide(sketch, { notes: { switches: { paused: 'scaleIn' } } }).plan.drains).toEqual([]);
  });

  test.each(['running', 'stopped'])('is left alone if it is %s, and first seen after an hour', (state) => {
    expect(decide({ unattached: [outside(61, { state })] }).plan).toMatchObject({ attachments: [], drains: [] });
  });

  test('is not forgotten, however long something keeps it', () => {
    const sketch = { unattached: [outside(11, { state: 'stopped' })] };
    const { memory } = decide(sketch, { notes: { switches: { paused: 'scaleIn' } } });
    expect(decide(sketch, { memory, now: NOW + 180 * MINUTE }).plan.drains).toMatchObject([{ cause: 'stray' }]);
  });

  test('is tried again every quarter of an hour while a task keeps it', () => {
    const sketch = { unattached: [outside(11)], instances: [{ id: 'i-new', group: 'none', runs: { job: 1 } }] };
    const { memory } = decide(sketch);
    const triesAfter = (minutes: number) => decide(sketch, { memory, now: NOW + minutes * MINUTE }).plan.attachments;
    expect([triesAfter(14).length, triesAfter(16).length]).toEqual([0, 1]);
  });

  test('is not attached after we have begun to drain it', () => {
    const instances = [{ id: 'i-new', group: 'none', status: 'DRAINING' }];
    expect(decide({ unattached: [outside(11)], instances }).plan).toMatchObject({
      attachments: [],
      drains: [{ instanceId: 'i-new' }],
    });
  });

  test('is room while EC2 does not list it yet, and is bought again when it never shows', () => {
    const memory: Memory = { groups: [{ name: 'main', direct: { launched: [{ ...outside(0), at: NOW }] } }] };
    const launchesAfter = (minutes: number) =>
      decide({ services: [web(4)] }, { memory, now: NOW + minutes * MINUTE }).plan.launches;
    expect([launchesAfter(1).length, launchesAfter(3).length]).toEqual([0, 1]);
  });
});

describe('what a reply says to avoid', () => {
  const offers = ['m5.xlarge', 'c5.xlarge'].map((type) => ({ type, template: { id: 'lt-1', version: '1' } }));
  const call: FleetCall = { token: 't', count: 2, purchase: 'spot', zone: 'us-east-1e', offers, tags: {} };
  const error = (fault: FleetError['fault'], message = ''): FleetError => ({
    fault,
    code: '',
    message,
    type: 'm5.xlarge',
  });
  const unsupported = error(
    'configuration',
    'm5.xlarge is not supported in your requested Availability Zone (us-east-1e)',
  );

  test.each([
    ['every type, when it fell short for want of capacity', 1, error('capacity'), ['m5.xlarge', 'c5.xlarge']],
    ['the type that was short, when another made up for it', 2, error('capacity'), ['m5.xlarge']],
    ['a type that the zone does not sell', 2, unsupported, ['m5.xlarge']],
    ['nothing after a quota error', 0, error('quota'), []],
    ['nothing when the template is broken', 0, error('configuration', 'The security group does not exist'), []],
  ])('%s', (_, given, fault, types) => {
    const reply = { instances: times(given, { id: 'i-1', type: 'c5.xlarge' }), errors: [fault] };
    expect(offeringsToAvoid(call, reply, NOW).map(({ type }) => type)).toEqual(types);
    expect(isOfferingsOwn(fault)).toBe(types.length > 0);
  });
});
