import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/external/**/*.test.ts'],
    setupFiles: ['test/support/offline.ts'],
    isolate: false,
    // Several files reset and deploy into the one moto.
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
