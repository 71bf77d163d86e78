import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** The URL that relative paths start from. */
export function workingFolder(): string {
  return pathToFileURL(join(process.cwd(), '/')).href;
}
