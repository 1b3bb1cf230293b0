// The tests as plain functions. Vitest would load the CDK and the SDK again for each mutant, which takes seconds.
import { globSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { install } from '@sinonjs/fake-timers';
import { build } from 'esbuild';
import { expect } from 'vitest';

const FILES = ['test/{core,control,stories}/**/*.test.ts', 'test/aws/write/*.test.ts'];
const BUNDLE = resolve('test/suite.cjs');

const tests = [];
const titles = [];
let file;
let cleanUps = [];

/** Adds `each`, which spreads a row that is an array. */
function withEach(declare) {
  const each = (rows) => (title, body) => {
    for (const [index, row] of rows.entries()) {
      declare(`${title} [${index}]`, () => (rows.every(Array.isArray) ? body(...row) : body(row)));
    }
  };
  return Object.assign(declare, { each });
}

const describe = withEach((title, body) => {
  titles.push(title);
  body();
  titles.pop();
});

const it = withEach((title, body) => {
  const { name, setUps } = file;
  const run = async () => {
    try {
      for (const setUp of setUps) await setUp();
      await body();
    } finally {
      for (const cleanUp of cleanUps) await cleanUp();
      cleanUps = [];
    }
  };
  tests.push({ id: [name, ...titles, title].join(' > '), run });
});

const onTestFinished = (cleanUp) => cleanUps.unshift(cleanUp);

expect.soft = expect;
// Some matchers ask for the state of Vitest's worker.
globalThis.__vitest_worker__ = { config: {} };

let clock;
const vi = {
  stubEnv(name, value) {
    const before = process.env[name];
    process.env[name] = value;
    onTestFinished(() => Object.assign(process.env, { [name]: before }));
  },
  unstubAllEnvs() {},
  dynamicImportSettled: () => new Promise(setImmediate),
  useFakeTimers(options) {
    clock = install({ ...options, shouldClearNativeTimers: true });
  },
  advanceTimersByTime: (ms) => clock.tick(ms),
  useRealTimers: () => clock.uninstall(),
};

export async function loadTests() {
  // The packing's tests load a solver with a top-level await, and reach none of the mutants.
  const names = globSync(FILES, { exclude: ['test/core/packing/**'] }).sort();
  const loaders = names.map((name) => `'${name}': () => require('./${name}')`);
  const contents = `require('./test/support/offline'); module.exports = { ${loaders} };`;
  const stdin = { contents, resolveDir: '.' };
  await build({ stdin, bundle: true, platform: 'node', packages: 'external', outfile: BUNDLE });

  const beforeAll = (setUp) => file.setUps.push(setUp);
  const require = createRequire(BUNDLE);
  const exports = { describe, it, test: it, expect, beforeAll, onTestFinished, vi };
  require.cache[require.resolve('vitest')] = { loaded: true, exports };
  for (const [name, load] of Object.entries(require(BUNDLE))) {
    file = { name, setUps: [] };
    load();
  }
  return tests;
}
