import { DescribePoliciesCommand } from '@aws-sdk/client-auto-scaling';
import { autoScalingClient } from '../../lambdas/aws/clients';
import { allPages } from '../../lambdas/aws/read/paging';
import type { Runtime } from '../../lambdas/aws/runtime';
import { describeSlowBoot } from '../../lambdas/core/assess/groups/arrivals';
import type { Group } from '../../lambdas/core/model/cluster';
import { isProtected } from '../../lambdas/core/model/groups';
import { ALARM_PROCESS, ECS_POLICY } from '../../lambdas/core/names';
import { commandsToUnprotect } from '../../lambdas/core/preview';
import { mapConcurrently } from '../../lambdas/core/util/concurrently';
import type { LiveAssessment } from '../assessment';
import { type Finding, onGroup, problem, quoted, warning } from './finding';

export async function checkPolicies({ cluster }: LiveAssessment, runtime: Runtime): Promise<Finding[]> {
  const client = autoScalingClient(runtime);
  const findings = await mapConcurrently(cluster.groups, async ({ name, provider }) => {
    const policies = await allPages(async (NextToken) => {
      const page = await client.send(new DescribePoliciesCommand({ AutoScalingGroupName: name, NextToken }));
      return [page.ScalingPolicies, page.NextToken];
    });
    return policies.flatMap(({ PolicyName: policy = '', PolicyType, Enabled = true }) => {
      if (!Enabled || (provider?.managedScaling && policy.startsWith(ECS_POLICY))) return [];
      // A predictive policy needs no alarm, and so goes on.
      if (provider?.managedScaling && PolicyType !== 'PredictiveScaling') {
        return warning(
          `Suspending ${ALARM_PROCESS} for a takeover also stops the scaling policy ${policy} of group ${name}.`,
          'ecs-headroom sizes the group by its tasks alone. If the policy keeps more instances than that, set a headroom.',
        );
      }
      return problem(
        `The scaling policy ${policy} also steers group ${name}, so each would undo what the other does.`,
        'Delete the policy when ecs-headroom takes over.',
        onGroup('delete-policy', name, `--policy-name ${quoted(policy)}`),
      );
    });
  });
  return findings.flat();
}

export function* checkProtection({ cluster }: LiveAssessment): Iterable<Finding> {
  for (const group of cluster.groups) {
    if (group.members.length === 0 || !group.members.every((member) => isProtected(group, member))) continue;
    const message = `Every instance of group ${group.name} is protected from scale-in, so none can go.`;
    yield problem(message, 'Clear the protection, for new instances too.', ...commandsToUnprotect(group));
  }
}

export function* checkLimits({ cluster, groups }: LiveAssessment): Iterable<Finding> {
  for (const group of cluster.groups) yield* limitsOf(group);
  for (const { name, memory } of groups) {
    if (memory.slowBootMs) {
      const message = `${describeSlowBoot(name, memory.slowBootMs)}.`;
      yield warning(message, 'Raise launchTimeoutMinutes, or make them boot faster.');
    }
    if (!memory.launchBackoff) continue;
    const fix = "Read the group's activity history. If instances start but never register, read their ECS agent's log.";
    yield problem(`The last launches in group ${name} failed: ${memory.launchBackoff.reason}`, fix);
  }
}

function* limitsOf({ name, min, max, desired, countsInstances, suspendedProcesses }: Group): Iterable<Finding> {
  if (min === max) {
    const message = `Group ${name} has a minimum and a maximum of ${max}, so it can neither grow nor shrink.`;
    yield problem(message, 'Lower its minimum or raise its maximum. ecs-headroom changes neither.');
  } else if (desired >= max) {
    yield warning(`Group ${name} is at its maximum of ${max}, so it cannot grow.`, 'Raise its maximum.');
  }
  if (!countsInstances) {
    const message = `Group ${name} counts its capacity in weights, vCPUs or memory, so it is left alone.`;
    yield problem(message, 'Make it count instances: remove the weights, and set its desired capacity type to units.');
  }
  for (const process of ['Launch', 'Terminate'].filter((each) => suspendedProcesses.includes(each))) {
    const command = onGroup('resume-processes', name, `--scaling-processes ${process}`);
    yield problem(`Group ${name} has its ${process} process suspended.`, 'Resume it.', command);
  }
}
