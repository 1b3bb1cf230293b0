import { expect, it } from 'vitest';
import { simulationLines } from '../../bin/output/simulation';
import { renderReport } from '../../sim/report/page';
import { serviceRows } from '../../sim/report/totals';
import { outcome, web } from '../support/simulation';
import { stage } from './world/stage';

const under = (policy, parts) => outcome({ durationMinutes: 20, ...parts }, { policy });
const job = { cpu: 256, memory: 256, runSeconds: 300 };

it.each(['tasks', 'crash'])('says first that jobs were lost to a bad image (%s)', async (fails) => {
  const result = await under('managed-scaling', {
    groups: [{ desired: 0 }],
    jobs: [{ ...job, atMinute: 2, count: 5 }],
    incidents: [{ kind: 'newImage', atMinute: 1, fails }],
  });
  expect(simulationLines([result])[0]).toBe('ECS managed scaling LOST WORK: 5 jobs failed.');
});

it('does not blame the policy for a job that is short, or would fail anywhere', async () => {
  const jobs = [
    { ...job, runSeconds: 5 },
    { ...job, fails: 'start' },
    { ...job, fails: 'crash' },
  ];
  expect(await under('managed-scaling', { jobs })).toMatchObject({ jobsFailed: 0, tasksRefused: 0 });
});

it('counts the tasks of an instance that is deregistered by force as killed', () => {
  const { cluster, ecs, instances } = stage({ services: [{ desired: 6 }] });
  ecs('DeregisterContainerInstance', { containerInstance: instances[0].arn, force: true });
  expect(cluster.meter.figures().tasksKilled).toBe(2);
});

it.each([
  [1, 1],
  [2, 0],
])('shows whether a deployment is stuck in a group of at most %i', async (max, finalDeployments) => {
  const services = [web(4, { changes: [{ atMinute: 1, deploy: {} }] })];
  const result = await under('managed-scaling', { groups: [{ desired: 1, max }], services });
  expect(result).toMatchObject({ finalDeployments, finalWaitingTasks: 0 });
});

it('does not praise the cost or the reaction of a policy that never launches', async () => {
  const parts = { groups: [{ desired: 0 }], services: [web(4)] };
  const page = renderReport([await under('ecs-deploy', parts), await under('managed-scaling', parts)]);
  expect(page).toContain('Cost of instances</th><td class="">$0.00</td>');
  expect(page).toContain('Slowest reaction</th><td class="">never</td><td class="best">');
});

it('lists first the service that waited most under any policy', () => {
  const waits = (...seconds) => ({
    services: seconds.map((waitTaskSeconds, index) => ({ name: `s${index}`, waitTaskSeconds, tasksMoved: 0 })),
  });
  expect(serviceRows([waits(60, 0), waits(0, 600)]).map(([name]) => name)).toEqual(['s1', 's0']);
});

it('has a lower bound below the cost, however the Spot tag is spelled', async () => {
  const groups = [{ desired: 3, tags: { 'ecs-headroom:spot': 'Use-Spot' } }];
  const { costUsd, lowerBoundUsd } = await under('managed-scaling', { groups, services: [web(12)] });
  expect(lowerBoundUsd).toBeCloseTo(costUsd * 0.4);
});

it.each([
  ['managed-scaling', { memberOf: ['attribute:ecs.instance-type =~ c5.*'] }],
  ['managed-scaling', { zones: ['us-east-1b'] }],
  ['managed-scaling', { requiredAttributes: ['licensed'] }],
  ['ecs-deploy', { zones: ['us-east-1b'] }],
])('does not make %s grow a group that %j rules out', async (policy, constraint) => {
  const groups = [
    { name: 'other', desired: 1, zones: ['us-east-1a'] },
    { desired: 1, zones: ['us-east-1b'], instanceTypes: ['c5.xlarge'], registers: { attributes: { licensed: '' } } },
  ];
  const services = [web(2, { ...constraint, memory: 1024, changes: [{ atMinute: 1, desired: 12 }] })];
  const { actions, finalWaitingTasks } = await under(policy, { groups, services });
  expect(actions.filter(({ action, subject }) => action === 'launch' && subject === 'other')).toEqual([]);
  expect(finalWaitingTasks).toBe(0);
});
