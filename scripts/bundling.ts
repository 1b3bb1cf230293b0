import type { BuildOptions } from 'esbuild';

export const BUNDLE: BuildOptions = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  // The SDK's CommonJS build cannot be tree-shaken.
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

/** Names stay, since stack traces are read. `keepNames` would restore them at run time, for every closure made. */
export const SMALL: BuildOptions = { minifyWhitespace: true, minifySyntax: true };

export const FOR_LAMBDA: BuildOptions = { ...SMALL, target: 'node24' };
