import type { BuildOptions } from 'esbuild';

export const BUNDLE: BuildOptions = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  // The SDK's CommonJS build cannot be tree-shaken.
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

/** Names are kept because errors are told apart by them, and stack traces are read. */
export const SMALL: BuildOptions = { minify: true, keepNames: true };

export const FOR_LAMBDA: BuildOptions = { ...SMALL, target: 'node24' };
