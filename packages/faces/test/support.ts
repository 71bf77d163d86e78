import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InferloomError } from 'inferloom/gallery';
import { afterAll, expect } from 'vitest';

export * from './made-faces';

/** A folder that goes when the test file ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-gallery-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function expectError(work, code, ...parts) {
  const error = await (async () => work())().then(
    () => expect.fail('It should have failed.'),
    (thrown) => thrown,
  );
  expect(error, error.stack).toBeInstanceOf(InferloomError);
  expect(error.code, error.message).toBe(code);
  for (const part of parts) expect(error.message).toContain(part);
}
