import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|notice|copying)/i;

/** The licences and notices of the packages that these files belong to. Packages with the same text share it. */
export function licencesOf(files: readonly string[]): string {
  const packagesByText = new Map<string, string[]>();
  for (const folder of [...new Set(files.flatMap((file) => file.match(PACKAGE_FOLDER)?.[0] ?? []))].sort()) {
    const read = (file: string) => readFileSync(join(folder, file), 'utf8').trim();
    const { name, version, license } = JSON.parse(read('package.json'));
    const texts = readdirSync(folder)
      .filter((file) => LEGAL_FILE.test(file))
      .map(read);
    const text = texts.join('\n\n') || `Licensed under ${license}.`;
    packagesByText.set(text, [...(packagesByText.get(text) ?? []), `${name} ${version}`]);
  }
  return [...packagesByText].map(([text, packages]) => `${packages.join('\n')}\n\n${text}\n`).join('\n----------\n\n');
}
