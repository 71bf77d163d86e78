import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseRecords } from '../../../../test/oracles/openvino/oracle';
import { PYTHON } from '../../../../test/support/paths';

const SCRIPT = fileURLToPath(new URL('oracle.py', import.meta.url));

/** Makes calls in one Python process. Each is a function of oracle.py, its params and its tensors. */
export function ask(calls: [name: string, params: object, inputs: object][]) {
  const input = JSON.stringify(calls, (_, value) =>
    value instanceof Float32Array ? Buffer.from(value.buffer).toString('base64') : value,
  );
  const output = execFileSync(PYTHON, [SCRIPT], { input, encoding: 'utf8', maxBuffer: 2 ** 28, stdio: 'pipe' });
  return parseRecords(output);
}
