// What one check reads of i-1, which has been draining since NOW.
import { nextStep } from '../../../lambdas/core/drain/next-step';
import { MINUTE } from '../../../lambdas/core/util/time';
import { cluster, drain, NOW, service, settings, web } from '../../support/clusters';

export const shipper = service('shipper', 2, { daemon: true, cpu: 128 });
export const at = (minutes: number) => NOW + minutes * MINUTE;

/**
 * By default, two minutes on: i-1 is empty, and i-2 runs both tasks of `web`. Drains time out after 20 minutes.
 * `instance: null` is not registered, and `member: null` is in no group.
 */
export function factsOf(story) {
  const { minutes = 2, record, runs, eachTask, elsewhere = { web: 2 }, instance, member, ...rest } = story;
  const { services = [web(2), shipper], holdHours = 24, readAt = minutes, ...more } = rest;
  const read = cluster({
    instances: [{ status: 'DRAINING', runs, eachTask, member, ...instance }, { runs: elsewhere }],
    services,
  });
  const seen = {
    instance: instance === null ? undefined : read.instances[0],
    tasks: read.tasks.filter(({ instanceArn }) => instanceArn === 'instance/i-1'),
    services: read.services,
    at: at(readAt),
  };
  return {
    ...{ drain: drain('i-1', record), seen, member: member === null ? undefined : read.groups[0].members[0] },
    ...{ failures: [], switches: {}, isHooked: false, now: at(minutes) },
    settings: settings({ drainTimeoutMinutes: 20, terminationHoldHours: holdHours }),
    ...more,
  };
}

/** The next step in words: what is done first, how the drain goes on or ends, and why. */
export function nextStepIn(story): string {
  const step = nextStep(factsOf(story));
  const { ending, result, reason } = { ...step, ...step.undo, ...step.earlyRelease };
  const outcome = [ending ?? step.verdict ?? step.kind, result, step.toWarmPool && 'to a warm pool'];
  const first = [step.setStatus, step.completeHook].filter(Boolean).map((action) => `${action}, then `);
  return `${first.join('')}${outcome.filter(Boolean).join(' ')}${reason ? `: ${reason}` : ''}`;
}
