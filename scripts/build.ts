// Builds the package into dist. With the argument `lambdas`, only the functions' bundles, as `cdk` does before a synth.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { FUNCTION_NAMES } from '../lib/grants';
import manifest from '../package.json';
import { BUNDLE, FOR_LAMBDA, SMALL } from './bundling';
import { licencesOf } from './licences';

/** Each bundle has the licences of what went into it beside it. */
async function bundle(entry: string, outfile: string, options: BuildOptions): Promise<void> {
  const { metafile } = await build({
    entryPoints: [entry],
    outfile,
    ...BUNDLE,
    ...options,
    metafile: true,
  });
  const licences = licencesOf(Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs)));
  if (licences) writeFileSync(`${outfile}.LICENSES.txt`, licences);
}

const buildLambdas = () =>
  FUNCTION_NAMES.map((name) => bundle(`lambdas/${name}.ts`, `dist/lambdas/${name}/${name}.js`, FOR_LAMBDA));

function buildPackage(): Promise<void>[] {
  const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  const options: BuildOptions = { target: 'node20', external: installed };
  return [
    bundle('lib/index.ts', manifest.main, options),
    bundle('bin/cli.ts', manifest.bin['ecs-headroom'], { ...options, ...SMALL }).then(() =>
      chmodSync(manifest.bin['ecs-headroom'], 0o755),
    ),
    writeDeclarations(),
  ];
}

async function writeDeclarations(): Promise<void> {
  const tsc = join(dirname(require.resolve('typescript/package.json')), 'bin', 'tsc');
  execFileSync(process.execPath, [tsc, '--project', 'lib'], { stdio: 'inherit' });
}

async function main(part: string | undefined): Promise<void> {
  if (part !== undefined && part !== 'lambdas') throw new Error(`Cannot build "${part}": give lambdas, or nothing`);
  process.chdir(join(__dirname, '..'));
  // Bundles are overwritten in place, but a declaration would outlive its source.
  if (!part) rmSync('dist/types', { recursive: true, force: true });
  const results = await Promise.allSettled([...buildLambdas(), ...(part ? [] : buildPackage())]);
  const failures = results.flatMap((result) => (result.status === 'rejected' ? [String(result.reason)] : []));
  if (failures.length > 0) throw new Error(failures.join('\n'));
}

main(process.argv[2]).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
