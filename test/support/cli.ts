import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { runCli } from '../../bin/program';
import type { Simulation } from '../../sim/simulate';

type Account = Pick<Simulation, 'cloud' | 'platform'>;

/** Runs a command line in this process. With a simulation, that is the account which it reaches; without, none is. */
export async function cli(args: string[], account?: Account, { isTTY = false } = {}) {
  const written = { stdout: '', stderr: '' };
  const stream = (name: 'stdout' | 'stderr') => ({ isTTY, write: (text: string) => (written[name] += text) });
  const running = runCli(args, {
    stdout: stream('stdout'),
    stderr: stream('stderr'),
    async connect() {
      if (!account) throw new Error('this command must not reach AWS');
      return account.platform.runtimeFor();
    },
  });
  let code: number | undefined;
  running.then((exitCode) => (code = exitCode));
  // Commands load their modules in real time, during which virtual time has to stand still.
  while (account && code === undefined) {
    await vi.dynamicImportSettled();
    await account.cloud.clock.advance(100);
  }
  return { code: await running, ...written };
}

/** Writes files into a folder that lasts as long as the test, and returns what gives a path in it. */
export function files(contents: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'headroom-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(contents)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return (name: string) => join(folder, name);
}

/** Runs a command that reports, and gives its JSON. */
export async function report(args: string[], account?: Account) {
  const { stdout, stderr } = await cli([...args, '--json'], account);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** From now on the account answers `service:Action` in this way. Returns what puts the usual answer back. */
export function answer({ cloud }: Account, call: string, handle: (input, usual) => unknown) {
  const [service, action] = call.split(':');
  const operation = cloud.services.get(service)[action];
  const usual = operation.handle;
  operation.handle = (input) => handle(input, usual);
  return () => (operation.handle = usual);
}

export const deny = (account: Account, call: string) =>
  answer(account, call, () => {
    throw Object.assign(new Error(`User is not authorized to perform: ${call}`), { name: 'AccessDeniedException' });
  });
