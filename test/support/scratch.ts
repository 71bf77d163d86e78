import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder that goes when the test ends. */
export function scratchFolder(context) {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-test-'));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}
