import { expect, it } from 'vitest';
import { planOf, times, web } from '../support/clusters';

it('gives every member that stays its own reason', () => {
  const instances = [
    { runs: { web: 4 } },
    { unregistered: true, member: { lifecycleState: 'Pending' } },
    { status: 'DRAINING' },
    { member: { lifecycleState: 'Terminating:Wait' } },
  ];
  for (const desired of [4, 40]) {
    expect(planOf({ instances, services: [web(desired)] }, { headroomTasks: 0 }).whyKept).toEqual({
      'i-1': desired === 4 ? 'Group main has instances on their way' : 'The cluster is growing',
      'i-2': 'It has not registered',
      'i-3': 'It is already draining',
      'i-4': 'It is already leaving its group',
    });
  }
});

it('prints the commands that clear scale-in protection, fifty instances to a call', () => {
  const instances = times(51, { member: { protectedFromScaleIn: true } });
  const [warning] = planOf({ groups: [{ name: "ann's" }], instances }).warnings;
  const commands = warning.split(' && ');
  expect(commands).toHaveLength(3);
  expect(commands[0]).toContain(`--auto-scaling-group-name 'ann'\\''s' --no-new-instances-protected-from-scale-in`);
  expect(commands[2]).toMatch(/--no-protected-from-scale-in --instance-ids i-51$/);
});

it('does not advise against protection that was given to some instances only', () => {
  expect(planOf({ instances: [{ member: { protectedFromScaleIn: true } }, {}] }).warnings).toEqual([]);
});
