import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** All that reads a model, compiles it, or stores and loads the result. */
const PACKAGES = ['core', 'graph', 'formats', 'compiler', 'engines', 'store', 'runtime'];

/** Names this build to the cache of compiled models, whose entries are right only for the code that wrote them. */
export function buildHash(): string {
  const sources = PACKAGES.flatMap((name) => {
    const folder = join('packages', name, 'src');
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    return files.filter((file) => /(?<!\.test)\.ts$/.test(file)).map((file) => join(folder, file));
  });
  const hash = createHash('sha256');
  // The manifest has the versions of the libraries that are bundled.
  for (const file of ['package.json', ...sources.sort()]) hash.update(readFileSync(file));
  return hash.digest('hex').slice(0, 16);
}
