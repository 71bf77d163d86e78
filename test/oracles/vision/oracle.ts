import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { PYTHON } from '../../support/paths';

const SCRIPT = fileURLToPath(new URL('oracle.py', import.meta.url));

/** Makes calls, each a function of oracle.py with its arguments, in one Python process. */
export function ask(calls: unknown[][]) {
  const input = JSON.stringify(calls, (_, value) =>
    value instanceof Uint8ClampedArray ? Buffer.from(value).toString('base64') : value,
  );
  const output = execFileSync(PYTHON, [SCRIPT], { input, encoding: 'utf8', maxBuffer: 2 ** 28, stdio: 'pipe' });
  return JSON.parse(output, (key, value) =>
    key === 'data' ? new Uint8ClampedArray(Buffer.from(value, 'base64')) : value,
  );
}
