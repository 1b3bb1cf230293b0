import { describeMisses, isProbing } from '../../lambdas/core/assess/launches';
import { TO_ALLOW_MOVES, whyDataStays, whyUndrainable } from '../../lambdas/core/drain/blockers';
import { choicesFor } from '../../lambdas/core/launch/choices';
import { Growth } from '../../lambdas/core/launch/growth';
import { activeDeploymentsOf, floorOf } from '../../lambdas/core/model/services';
import { hasProtectingTag } from '../../lambdas/core/model/tags';
import { TAGS } from '../../lambdas/core/names';
import { mightFit } from '../../lambdas/core/placement/host';
import type { Workload } from '../../lambdas/core/placement/workload';
import { unplaceableOf } from '../../lambdas/core/plan/unplaceable';
import { MINUTE } from '../../lambdas/core/util/time';
import { plural } from '../../lambdas/core/util/words';
import type { LiveAssessment } from '../assessment';
import { causeOf, countsOf, pendingSinceOf } from '../shortfall';
import { type Finding, problem, quoted, warning } from './finding';

/** How long a task may be PENDING. */
const STUCK_AFTER_MS = 5 * MINUTE;

export function* checkFit(assessment: LiveAssessment): Iterable<Finding> {
  const { groups, layout } = assessment;
  const unknown = groups.filter(({ blueprints }) => blueprints.length === 0);
  for (const { name } of unknown) {
    const fix = 'List its instance types, or launch one instance, from which the size is learned.';
    yield problem(`The size of group ${name}'s instances is not known, so none is launched for tasks.`, fix);
  }
  if (unknown.length > 0) return;

  const growths = groups.map((managed) => Growth.of(assessment, managed));
  const misfits = workloadsOf(assessment)
    .filter((workload) => choicesFor(growths, workload, mightFit).length === 0)
    .map((workload) => ({ workload, count: 1 }));
  const waiting = new Set(layout.waiting.map(({ workload }) => workload.name));
  for (const { service, reason } of unplaceableOf(assessment, growths, misfits)) {
    // One that runs all the same is pinned to an instance, or lives outside the tagged groups.
    const finding = waiting.has(service) ? problem : warning;
    yield finding(`${service}: ${reason}.`, 'Change what its tasks ask for, or tag a group whose instances offer it.');
  }
}

/** Services that have long been short of tasks, and the groups whose launches have not helped. */
export function* checkWaiting(assessment: LiveAssessment): Iterable<Finding> {
  const { cluster, overdue, launches, services, now } = assessment;
  for (const service of cluster.services) {
    const { name } = service;
    const { running, desired } = countsOf(service);
    const hangs = () => now - (pendingSinceOf(assessment, service) ?? now) >= STUCK_AFTER_MS;
    const isStuck = running < desired && (services.get(name)?.quarantine || hangs());
    if (!overdue.has(name) && !isStuck) continue;
    const why = causeOf(assessment, service)?.reason;
    const fix = `Run ecs-headroom explain ${name} --cluster ${cluster.name}.`;
    yield overdue.has(name)
      ? problem(`Tasks of ${name} have waited for minutes. ${why}`, fix)
      : warning(`${name} runs ${running} of ${plural(desired, 'task')}. ${why}`, fix);
  }
  for (const record of launches.filter(isProbing)) {
    const fix = `Once that is mended, run ecs-headroom release ${quoted(record.group)} --cluster ${cluster.name}.`;
    yield warning(`${describeMisses(record, now)}.`, fix);
  }
}

/** What services run or want to, and the standalone tasks that wait. */
function workloadsOf({ cluster, layout }: LiveAssessment): Workload[] {
  const wanted = cluster.services
    .filter(({ daemon, desired }) => !daemon && desired > 0)
    .flatMap((service) =>
      activeDeploymentsOf(service).flatMap((deployment) => {
        const providers = deployment.capacityProviders.map(({ name }) => name);
        return (providers.length > 0 ? providers : [undefined]).flatMap(
          (provider) => layout.workloads.of(service, deployment, provider) ?? [],
        );
      }),
    );
  return [...wanted, ...layout.leftOver.map(({ workload }) => workload)];
}

export function* checkDraining({ cluster }: LiveAssessment): Iterable<Finding> {
  for (const service of cluster.services) {
    const { name, tags, daemon, desired, minimumHealthyPercent, maximumPercent } = service;
    const reason = whyUndrainable(service);
    const stays = `${reason}, so its instances are never removed by choice.`;
    const [data] = service.deployments.flatMap(
      (one) => whyDataStays(service, cluster.taskDefinitions[one.taskDefinitionArn]) ?? [],
    );
    const roomForOneMore = Math.ceil((100 * (desired + 1)) / desired);
    if (hasProtectingTag(tags, TAGS.doNotMove))
      yield warning(`Service ${stays}`, 'Remove the tag, if its tasks may move.');
    else if (reason) {
      const lower = desired > 1 ? `, or lower its minimumHealthyPercent from ${minimumHealthyPercent}` : '';
      yield problem(
        `Service ${stays}`,
        `Raise its maximumPercent from ${maximumPercent} to ${roomForOneMore}${lower}.`,
      );
    } else if (data) {
      const command = `aws ecs tag-resource --resource-arn ${quoted(service.arn)} --tags key=${TAGS.doNotMove},value=false`;
      yield warning(`Service ${data}, so its instances are never removed by choice.`, `${TO_ALLOW_MOVES}.`, command);
    } else if (!daemon && desired === 1 && floorOf(service) === 0) {
      yield warning(
        `The only task of ${name} would stop before its replacement runs, so its instance is never removed by choice.`,
        'Set its minimumHealthyPercent to 100 and its maximumPercent to 200, if two of its tasks may run at once.',
      );
    }
  }
}
