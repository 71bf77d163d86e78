import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { adder } from './support';

/** A folder that lasts as long as the test file, with twins of OVMS's two test models in it. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-ovms-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  function write(name, content) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content.constructor === Object ? JSON.stringify(content, null, 2) : content);
    return path;
  }
  write('dummy/1/dummy.onnx', adder('b', 'a', [1, 10]));
  write('inc/1/inc.onnx', adder('input', 'output', [1, 3, 4, 5]));
  return { folder, write };
}
