import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../../test/support/commands';
import { CLI, PYTHON, ROOT } from '../../../test/support/paths';

/** Runs peer.py and the command in a folder, on the tables of one name. */
export function contendersIn(folder: string, name: string) {
  const inferloom = async (...args) => (await run(folder, process.execPath, CLI, ...args)).stdout;
  const rowsOf = (part) => {
    const lines = readFileSync(join(folder, `${name}-${part}.csv`), 'utf8')
      .trim()
      .split('\n');
    const [keys, ...rows] = lines.map((line) => line.split(','));
    const cellOf = (text) => (Number.isNaN(Number(text)) ? text : Number(text));
    return rows.map((cells) => Object.fromEntries(keys.map((key, place) => [key, cellOf(cells[place])])));
  };
  return {
    rowsOf,
    async python(command, ...args) {
      const script = join(ROOT, 'packages/train/test/peer.py');
      return JSON.parse((await run(folder, PYTHON, script, command, name, ...args.map(String))).stdout);
    },
    train: async (...flags) =>
      JSON.parse(
        await inferloom('train', `${name}-train.csv`, '--label', 'label', '-o', `${name}.onnx`, '--json', ...flags),
      ),
    /** The outputs for the test rows, and their accuracy. */
    async score() {
      const lines = await inferloom('run', `${name}.onnx`, `${name}-test.csv`, '--to', 'jsonl');
      const results = lines
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const right = rowsOf('test').filter(({ label }, row) => String(label) === results[row].label);
      return { results, accuracy: right.length / results.length };
    },
  };
}
