import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // test/external needs moto, a browser or data that a clone does not have; .ci/run runs it.
    exclude: ['test/external/**', '**/node_modules/**'],
    setupFiles: ['test/support/offline.ts'],
    // The CDK and the SDK take seconds to load, so files share a worker's modules.
    isolate: false,
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
