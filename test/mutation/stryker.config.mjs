export default {
  mutate: [
    'lambdas/core/disruption/**',
    'lambdas/core/drain/**',
    'lambdas/control/drain/**',
    'lambdas/control/act/{drains,resize,direct}.ts',
    'lambdas/core/plan/resize.ts',
    'lambdas/aws/write/{capacity,instances}.ts',
  ],
  // Most strings are the wording of a reason.
  mutator: { excludedMutations: ['StringLiteral'] },
  // The runner loads the code once, so it cannot change what is computed on loading.
  ignoreStatic: true,
  plugins: ['./test/mutation/runner.mjs'],
  testRunner: 'warm',
  concurrency: 1,
  // A timeout counts as a kill, so a busy machine must not cause one.
  timeoutMS: 60_000,
  dryRunTimeoutMinutes: 30,
  // Stryker would read tsconfig.json with the compiler's JavaScript API, which TypeScript 7 lacks.
  ignorePatterns: ['/tsconfig.json', '/dist'],
  disableTypeChecks: false,
  tempDirName: 'coverage/stryker',
  reporters: ['progress-append-only', 'clear-text', 'html', 'json'],
  clearTextReporter: { reportMutants: false, reportTests: false },
  htmlReporter: { fileName: 'coverage/mutation.html' },
  jsonReporter: { fileName: 'coverage/mutation.json' },
};
