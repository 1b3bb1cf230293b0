import { expect } from 'vitest';
import { assess } from '../../../lambdas/core/assess';
import { candidateOf } from '../../../lambdas/core/disruption/candidates';
import { select } from '../../../lambdas/core/disruption/select';
import { MINUTE } from '../../../lambdas/core/util/time';
import { decisionOn, inputsOf, NOW, web, ZONES } from '../../support/clusters';

export const ago = (minutes: number) => NOW - minutes * MINUTE;
export const backoff = (minutesLeft = 1, more = {}) => ({
  failures: 1,
  until: ago(-minutesLeft),
  reason: 'Why',
  ...more,
});
export const running = (...counts: number[]) => counts.map((count) => ({ runs: { web: count } }));
export const inZone = (letter: string, runs = {}, more = {}) => ({ zone: `us-east-1${letter}`, runs, ...more });

/**
 * By default one zone, no headroom, and a service `web` that wants the tasks that it runs.
 * `group` changes the group `main`, and `remembered` is what is remembered of it.
 */
function split({ group, remembered, settings, memory, notes, trigger, failures, ...sketch }) {
  const tasks = (sketch.instances ?? []).reduce((sum, { runs }) => sum + (runs?.web ?? 0), 0);
  return [
    { groups: [{ zones: ZONES.slice(0, 1), ...group }], services: [web(tasks)], ...sketch },
    {
      ...{ notes, failures, settings: { headroomTasks: 0, ...settings }, trigger: trigger ?? { poll: true } },
      memory: { groups: [{ name: 'main', ...remembered }], ...memory },
    },
  ];
}

export const assessed = (story) => assess(inputsOf(...split(story)));

/** One decision, in short. */
export function decided(story) {
  const { plan, memory } = decisionOn(...split(story));
  return {
    ...{ plan, memory, remembered: memory.groups?.[0], answer: plan.waitLoops.down.answer },
    drained: plan.drains.map(({ instanceId }) => instanceId),
    launched: plan.launches.reduce((sum, { count }) => sum + count, 0),
    warned: plan.warnings.join('\n'),
  };
}

/** Which of these instances of the first group could go together, and why the others stay. */
export function selected({ ids = ['i-1'], proposal, options, ...story }) {
  const assessment = assessed(story);
  const [managed] = assessment.groups;
  const proposals = ids.map((id) => {
    const member = managed.group.members.find((one) => one.id === id);
    const candidate = { ...candidateOf(assessment, member, managed.name), managed, member };
    return { candidate, cause: 'scaleIn', reason: 'It is spare', ...proposal };
  });
  const { chosen, kept } = select(assessment, proposals, options);
  return { going: chosen.map(({ candidate }) => candidate.id), whyKept: Object.fromEntries(kept) };
}

/** Why i-1 stays, or "goes". */
export const verdictOn = (story): string => selected(story).whyKept['i-1'] ?? 'goes';

export const check = (_what, story, outcome) => expect(decided(story)).toMatchObject(outcome);
export const saying = (words) => expect.stringContaining(words);
export const NOTHING = { launched: 0, drained: [] };
export const LAUNCHES = { launched: 1, drained: [] };
export const DRAINS = { launched: 0, drained: ['i-1'] };
export const full = (more = {}) => ({ runs: { web: 4 }, ...more });
export const underWay = (method, more = {}) => ({
  replacing: { method, since: ago(3), count: 1, retries: 0, ...more },
});
