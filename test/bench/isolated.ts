// Measurements run bundled, as the product ships, and each in a process of its own.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import manifest from '../../package.json';
import { BUNDLE, SMALL } from '../../scripts/bundling';

export const ROOT = join(__dirname, '..', '..');

export function inTemporaryFolder<T>(work: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'ecs-headroom-bench-'));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs Node, and returns the JSON that it printed. */
export function runNode<T>(...args: string[]): T {
  const env = { ...process.env, NODE_PATH: join(ROOT, 'node_modules'), NODE_NO_WARNINGS: '1' };
  return JSON.parse(execFileSync(process.execPath, args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 2] }));
}

/** Calls an export of a file in this folder. Its arguments and its result are JSON. */
export function isolated<T>(file: string, name: string, args: readonly unknown[] = [], flags: string[] = []): T {
  const contents = `import { ${name} as work } from './${file}';
    Promise.resolve(work(...${JSON.stringify(args)})).then((result) => console.log(JSON.stringify(result ?? null)));`;
  return inTemporaryFolder((folder) => {
    const outfile = join(folder, 'work.js');
    const external = Object.keys(manifest.peerDependencies);
    buildSync({ ...BUNDLE, ...SMALL, stdin: { contents, resolveDir: __dirname }, external, outfile });
    return runNode<T>(...flags, outfile);
  });
}
