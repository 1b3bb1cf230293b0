import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Left alone, Chromium calls Google at every start. */
const OFFLINE_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** The headless Chromium that `CHROMIUM` names, or else the one on the PATH. */
export function launchBrowser(): Promise<Browser> {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const executablePath = process.env.CHROMIUM ?? onPath;
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to its path.');
  return chromium.launch({ executablePath, args: OFFLINE_FLAGS });
}
