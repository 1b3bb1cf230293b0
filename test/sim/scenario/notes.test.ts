import { expect, it } from 'vitest';
import { builtInDay } from '../../../sim/scenario/built-in';
import { notesOn } from '../../../sim/scenario/notes';
import { parseScenario } from '../../../sim/scenario/parse';

const size = { cpu: 512, memory: 1024 };
const service = (fields) => ({ services: [{ name: 'web', ...size, ...fields }] });

it.each([
  [service({ daemon: true, desired: 3 }), 'services[0].desired'],
  [
    service({
      desired: 3,
      trace: {
        points: [
          [0, 1],
          [120, 1],
        ],
        peakTasks: 5,
      },
    }),
    'services[0].desired',
  ],
  [service({ fargate: true, distinctInstance: true }), 'services[0].distinctInstance'],
  [service({ awsvpc: true, ports: [80] }), 'services[0].ports'],
  [service({ changes: [{ atMinute: 1, deploy: { bakeSeconds: 5 } }] }), 'services[0].changes[0].deploy.bakeSeconds'],
  [{ jobs: [{ ...size, atMinute: 121 }] }, 'jobs[0].atMinute'],
  [{ jobs: [{ ...size, stopSeconds: 5 }] }, 'jobs[0].stopSeconds'],
  [{ groups: [{ suspendedProcesses: ['AlarmNotifications'] }] }, 'groups[0].suspendedProcesses[0]'],
  [{ groups: [{ weights: { 'c5.large': 2 } }] }, 'groups[0].weights.c5.large'],
  [{ groups: [{ instanceTypes: ['t3.large'], trunking: true }] }, 'groups[0].trunking'],
  [{ groups: [{ onDemandPercent: 100, templateAsksForSpot: true }] }, 'groups[0].templateAsksForSpot'],
  [{ incidents: [{ kind: 'zoneOutage', zone: 'us-east-1f' }] }, 'incidents[0].zone'],
  [
    { groups: [{ onDemandPercent: 0 }], incidents: [{ kind: 'spotInterruptions', count: 1, afterMinutes: 5 }] },
    'incidents[0].afterMinutes',
  ],
  [{ incidents: [{ kind: 'spotInterruptions', count: 1 }] }, 'incidents[0].kind'],
  [
    { incidents: [{ kind: 'zoneShortage', zone: 'us-east-1a', instanceType: 'c5.large' }] },
    'incidents[0].instanceType',
  ],
  [{ groups: [{ agentDrainsSpot: true }] }, 'groups[0].agentDrainsSpot'],
  [service({ fargate: true, volume: 'host' }), 'services[0].volume'],
  [service({ fargate: true, daemon: true }), 'services[0].fargate'],
  [service({ trace: { points: [[120, 1]], timeUnit: 'hours' } }), 'services[0].trace.timeUnit'],
  [
    service({ awsvpc: true, changes: [{ atMinute: 1, deploy: { ports: [80] } }] }),
    'services[0].changes[0].deploy.ports',
  ],
  [
    service({
      scaler: { min: 1, max: 9 },
      changes: [
        { atMinute: 1, scalerWants: 8 },
        { atMinute: 9, scalerWants: 2 },
      ],
    }),
    'services[0].changes[1].scalerWants',
  ],
  [{ settings: { clusters: ['prod'] } }, 'settings.clusters'],
])('says what does nothing in %j', (parts, field) => {
  expect(notesOn(parseScenario({ groups: [{}], ...parts }))).toEqual([
    expect.stringContaining(`${field} has no effect: `),
  ]);
});

it('refuses a group that lists fewer instances than its minimum', () => {
  const groups = [{ min: 3, instances: [{ zone: 'us-east-1a' }] }];
  expect(() => parseScenario({ groups })).toThrow('groups[0].desired is 1');
});

it('has nothing to say of a sound scenario', () => expect(notesOn(builtInDay())).toEqual([]));
