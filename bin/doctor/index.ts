// What `doctor --json` prints. Its field names, and the names of the checks, are permanent.
import { isAccessDenied } from '../../lambdas/aws/errors';
import { messageOf } from '../../lambdas/core/util/errors';
import { allGroups } from '../all-groups';
import { assessLive, type LiveAssessment, NOTHING_STORED, readLive, readStored, type Stored } from '../assessment';
import { type Deployed, deployedOf, type Target } from '../target';
import { awsFlags, type Checks, type Finding, problem, unchecked } from './finding';
import { checkLimits, checkPolicies, checkProtection } from './groups';
import { checkLeftoverHooks } from './leftover-hooks';
import { checkCircuitBreakers, checkManagedScaling } from './managed-scaling';
import { checkCheaper } from './savings';
import { checkDraining, checkFit, checkWaiting } from './services';
import { checkDeadLetters, checkFunctionsRead, checkHooks, checkMode, checkPoll, checkVersion } from './stack';
import { checkClusterTags, checkForeign, checkOwnTags } from './tags';
import { NEED_WHOLE_CLUSTER, withoutGuesses } from './unread';

export interface Diagnosis {
  readonly cluster: string;
  /** Null before deploying. */
  readonly stack: string | null;
  /** The release that is deployed. */
  readonly version: string | null;
  /** The checks that found nothing. */
  readonly passed: readonly string[];
  readonly findings: readonly (Finding & { readonly check: string })[];
}

const LEVELS: readonly Finding['level'][] = ['problem', 'warning', 'unchecked'];
const ASK_FOR_RIGHT = 'Run doctor as a role that may make that call.';

const couldNotCheck = (error: unknown): Finding =>
  unchecked(messageOf(error), isAccessDenied(error) ? ASK_FOR_RIGHT : 'Run doctor again.');

export async function examine(target: Target, profile: string | undefined): Promise<Diagnosis> {
  const where = awsFlags(target.region, profile);
  const results = await Promise.all(
    Object.entries(await checksFor(target)).map(async ([check, run]) => {
      try {
        return { check, found: [...(await run())] };
      } catch (error) {
        return { check, found: [couldNotCheck(error)] };
      }
    }),
  );
  const clean = results.filter(({ found }) => found.length === 0).map(({ check }) => check);
  return {
    cluster: target.name,
    stack: target.installation?.stack ?? null,
    version: target.installation?.version ?? null,
    passed: clean.filter((check) => clean.includes('reads') || !NEED_WHOLE_CLUSTER.includes(check)),
    findings: results
      .flatMap(({ check, found }) => found.map((finding) => ({ check, ...finding })))
      .map((finding) => ({ ...finding, commands: finding.commands.map((command) => command + where) }))
      .sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level)),
  };
}

/** They are read whatever the settings, to tell what cheaper instances would save. */
const withPrices = (target: Target): Target => ({
  ...target,
  settings: { ...target.settings, replaceWithCheaper: true },
});

async function checksFor(target: Target): Promise<Checks> {
  const { stackDenied } = target;
  const deployed = deployedOf(target);
  const cluster = await readLive(withPrices(target)).catch((error: Error) => {
    if (!isAccessDenied(error)) throw error;
    return error;
  });
  const stored = deployed ? readStored(deployed) : Promise.resolve(NOTHING_STORED);
  // Without the table the cluster can still be judged, and the checks that need it report the error.
  const remembered = await stored.catch(() => NOTHING_STORED);
  const ofStack: Checks = {
    ...(stackDenied && { stack: () => [couldNotCheck(stackDenied)] }),
    ...(deployed && stackChecks(deployed, stored)),
  };
  if (cluster instanceof Error) {
    // A problem, since a doctor that has seen nothing must not exit as if all were well.
    return { reads: () => [problem(`The cluster could not be read: ${cluster.message}`, ASK_FOR_RIGHT)], ...ofStack };
  }
  const assessment = assessLive(target, cluster, remembered);
  // A dry run has no right to add hooks.
  const needsHooks = deployed && !deployed.settings.dryRun;
  return {
    ...withoutGuesses(clusterChecks(target, assessment), cluster.failedReads),
    ...(needsHooks && { hooks: () => checkHooks(deployed, assessment) }),
    ...ofStack,
  };
}

const stackChecks = (deployed: Deployed, stored: Promise<Stored>): Checks => ({
  poll: async () => checkPoll(deployed, await stored),
  mode: async () => checkMode(deployed, await stored),
  'dead-letters': () => checkDeadLetters(deployed),
  version: () => checkVersion(deployed),
  'function-reads': async () => checkFunctionsRead(deployed, await stored),
});

const clusterChecks = (
  { runtime, installation, settings, stackDenied }: Target,
  assessment: LiveAssessment,
): Checks => ({
  reads: () =>
    assessment.cluster.failedReads.map((why) =>
      unchecked(why, 'Run doctor again. If the call was denied, use a role that may make it.'),
    ),
  async tags() {
    const everyGroup = (await allGroups(runtime)).map(({ group }) => group);
    return [...checkClusterTags(assessment, everyGroup), ...checkOwnTags(assessment), ...checkForeign(assessment)];
  },
  ...(!stackDenied && { 'leftover-hooks': () => checkLeftoverHooks(assessment.cluster, runtime) }),
  waiting: () => checkWaiting(assessment),
  draining: () => checkDraining(assessment),
  // With no group to look at, these would pass without having checked anything.
  ...(assessment.groups.length > 0 && {
    'managed-scaling': () =>
      checkManagedScaling(assessment, stackDenied ? undefined : installation !== undefined && !settings.dryRun),
    'circuit-breakers': () => checkCircuitBreakers(assessment),
    policies: () => checkPolicies(assessment, runtime),
    protection: () => checkProtection(assessment),
    limits: () => checkLimits(assessment),
    fit: () => checkFit(assessment),
    ...(!settings.replaceWithCheaper &&
      Object.keys(assessment.cluster.prices.onDemand).length > 0 && { cheaper: () => checkCheaper(assessment) }),
  }),
});
