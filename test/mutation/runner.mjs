// A test runner for Stryker that stays loaded, and gives each mutant the tests most likely to kill it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { declareValuePlugin, PluginKind } from '@stryker-mutator/api/plugin';

/** A mutant survives once it has passed this much of its tests, as timed without it. More can only raise the score. */
const BUDGET_MS = Number(process.env.SECONDS_PER_MUTANT ?? 5) * 1000;
/** Mutants are numbered in the order of the source, so those this close are in the code around one. */
const NEARBY = 15;
/** Code that runs this many times more often than without the mutant is in an endless loop. */
const ENDLESS = { times: 100, atLeast: 100_000 };
/** Stryker starts a new process after a timeout, and that has not seen the first run. */
const FIRST_RUN = 'first-run.json';

globalThis.__stryker__ ??= {};
const stryker = globalThis.__stryker__;

async function failureOf(test, activeMutant, hitLimit) {
  Object.assign(stryker, { activeMutant, hitLimit, hitCount: hitLimit && 0 });
  try {
    await test.run();
    return undefined;
  } catch (error) {
    return String(error).slice(0, 500);
  }
}

class WarmRunner {
  /** By test, the mutants that it has killed. */
  kills = {};

  capabilities = () => ({ reloadEnvironment: true });

  async init() {
    const { loadTests } = await import('./suite.mjs');
    this.tests = await loadTests();
    if (existsSync(FIRST_RUN)) this.first = JSON.parse(readFileSync(FIRST_RUN, 'utf8'));
  }

  async dryRun() {
    const tests = [];
    this.first = { ms: {}, hits: {}, testCounts: {} };
    for (const test of this.tests) {
      const { id } = test;
      const before = process.cpuUsage();
      stryker.currentTestId = id;
      const failureMessage = await failureOf(test);
      const { user, system } = process.cpuUsage(before);
      const timeSpentMs = 1 + (user + system) / 1000;
      tests.push({ id, name: id, timeSpentMs, failureMessage, status: failureMessage ? 1 : 0 });
      this.first.ms[id] = timeSpentMs;
      this.first.hits[id] = stryker.mutantCoverage.perTest[id] ?? {};
      for (const mutant in this.first.hits[id])
        this.first.testCounts[mutant] = (this.first.testCounts[mutant] ?? 0) + 1;
    }
    stryker.currentTestId = undefined;
    writeFileSync(FIRST_RUN, JSON.stringify(this.first));
    return { status: 'complete', tests, mutantCoverage: stryker.mutantCoverage };
  }

  /** A test is promising if it is quick, and has killed nearby or reaches nearby code that few others do. */
  promiseOf({ id }, mutant) {
    const { ms, hits, testCounts } = this.first;
    let worth = (this.kills[id] ?? []).some((killed) => Math.abs(killed - mutant) <= 3 * NEARBY) ? 1 : 0;
    for (let near = mutant - NEARBY; near <= mutant + NEARBY; near++) if (hits[id][near]) worth += 1 / testCounts[near];
    return worth / ms[id];
  }

  async mutantRun({ activeMutant: { id: mutant }, testFilter }) {
    const covering = new Set(testFilter);
    const ranked = this.tests
      .filter(({ id }) => covering.has(id))
      .map((test) => ({ test, promise: this.promiseOf(test, Number(mutant)) }))
      .sort((a, b) => b.promise - a.promise);
    let [spentMs, nrOfTests] = [0, 0];
    for (const { test } of ranked) {
      if (spentMs >= BUDGET_MS) break;
      spentMs += this.first.ms[test.id];
      nrOfTests++;
      const hitLimit = Math.max(ENDLESS.atLeast, ENDLESS.times * this.first.hits[test.id][mutant]);
      const failureMessage = await failureOf(test, mutant, hitLimit);
      if (!failureMessage) continue;
      // Throwing makes Stryker try again in a new process.
      if (await failureOf(test)) throw new Error(`"${test.id}" also fails without the mutant`);
      this.kills[test.id] = [...(this.kills[test.id] ?? []), Number(mutant)];
      return { status: 'killed', killedBy: [test.id], failureMessage, nrOfTests };
    }
    return { status: 'survived', nrOfTests };
  }
}

export const strykerPlugins = [declareValuePlugin(PluginKind.TestRunner, 'warm', new WarmRunner())];
