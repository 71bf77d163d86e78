import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { CLI } from '../../../test/support/paths';

/** A new folder with these files, and a way to run the command in it. */
export function workspace(files: Record<string, string | Uint8Array | object>) {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-tables-'));
  function write(name, content) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content.constructor === Object ? JSON.stringify(content) : content);
  }
  for (const [name, content] of Object.entries(files)) write(name, content);
  const run = (line: string, input = '') =>
    new Promise((resolve) => {
      const child = execFile(
        process.execPath,
        [CLI, 'run', ...line.split(' ')],
        { cwd: folder, maxBuffer: 2 ** 26 },
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin.end(input);
    });
  return { folder, write, run };
}
