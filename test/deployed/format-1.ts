// What the first release stores and saves. Later releases must read it, so after that release it is only added to.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const fixturePath = (name: string) => join('test', 'deployed', 'fixtures', 'format-1', name);

export const readFixture = (name: string) => JSON.parse(readFileSync(fixturePath(name), 'utf8'));
