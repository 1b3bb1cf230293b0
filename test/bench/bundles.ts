// Each function's cold start, beside that of a bundle that only creates the same SDK clients.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, buildSync } from 'esbuild';
import { ENVIRONMENT } from '../../lambdas/core/names';
import { FUNCTION_NAMES } from '../../lib/grants';
import { BUNDLE, FOR_LAMBDA } from '../../scripts/bundling';
import { inTemporaryFolder, ROOT, runNode } from './isolated';
import { atMost, percentile, type Row } from './rows';

const LOADS = 15;

const environment = {
  ...Object.fromEntries(Object.values(ENVIRONMENT).map((name) => [name, 'bench'])),
  [ENVIRONMENT.settings]: JSON.stringify({ clusters: ['bench'] }),
  AWS_REGION: 'us-east-1',
};

/** Loads the bundle and builds its handler, which creates the clients and calls nothing. */
const LOAD = `const before = process.cpuUsage();
  require(process.argv[1]).createHandler({ environment: ${JSON.stringify(environment)}, connect: (client) => client });
  const { user, system } = process.cpuUsage(before);
  console.log((user + system) / 1000);`;

/** Returns the files that left something in the bundle. */
function bundle(outfile: string, source: BuildOptions): string[] {
  const { metafile } = buildSync({ ...BUNDLE, ...FOR_LAMBDA, ...source, outfile, metafile: true });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  return inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0).map(([path]) => path);
}

function onlyClientsOf(files: readonly string[]): string {
  const clients = files.flatMap((path) => {
    const [, from, name] = /(@aws-sdk\/client-[\w-]+)\/dist-es\/(\w+Client)\.js$/.exec(path) ?? [];
    return name ? { from, name } : [];
  });
  const created = clients.map(({ name }) => `new ${name}({ region: 'us-east-1' })`);
  const imports = clients.map(({ from, name }) => `import { ${name} } from '${from}';`);
  return [...imports, `export const createHandler = () => [${created}];`].join('\n');
}

export const measureBundles = (): Row[] =>
  inTemporaryFolder((folder) =>
    FUNCTION_NAMES.map((name) => {
      const [ours, bare] = [join(folder, `${name}.js`), join(folder, `${name}-clients.js`)];
      const files = bundle(ours, { entryPoints: [join(ROOT, 'lambdas', `${name}.ts`)] });
      bundle(bare, { stdin: { contents: onlyClientsOf(files), resolveDir: ROOT } });
      // In turns, so that both meet the same load on the machine.
      const pairs = Array.from({ length: LOADS }, () => [ours, bare].map((file) => runNode<number>('-e', LOAD, file)));
      const median = (side: number) =>
        percentile(
          pairs.flatMap((pair) => pair[side] ?? []),
          50,
        );
      const size = `${Math.round(statSync(ours).size / 1000)} kB`;
      const times = `${Math.round(median(0))} ms against ${Math.round(median(1))} ms`;
      return atMost(`${name} (${size}): ${times}`, median(0) / median(1), 1.5, 'times');
    }),
  );
