// Rows a second and peak memory of `inferloom run` on a table, beside pandas with onnxruntime. Flags: --rows N, --rounds N.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CLI, PYTHON, ROOT } from '../test/support/paths';
import { printTable } from './table';

const { values } = parseArgs({
  options: { rows: { type: 'string', default: '1000000' }, rounds: { type: 'string', default: '3' } },
});
const rows = Math.ceil(Number(values.rows) / 50_000) * 50_000;
const folder = mkdtempSync(join(tmpdir(), 'inferloom-bench-'));
const SCRIPT = join(ROOT, 'bench/tables.py');
const env = { ...process.env, ORT_DISABLE_TELEMETRY: '1' };
const python = (...args) => execFileSync(PYTHON, [SCRIPT, ...args], { cwd: folder, env, encoding: 'utf8' });
const ours = (table, ...flags) => [process.execPath, CLI, 'run', 'model.onnx', table, '-o', 'ours.csv', ...flags];
const pandas = (table, ...chunk) => [PYTHON, SCRIPT, 'score', 'model.onnx', table, 'theirs.csv', ...chunk];

const RACES = {
  CSV: {
    pandas: pandas('table.csv'),
    'pandas, in chunks': pandas('table.csv', '50000'),
    inferloom: ours('table.csv', '--keep', 'id'),
  },
  '.npy': { pandas: pandas('table.npy'), inferloom: ours('table.npy') },
};

try {
  python('make', folder, String(rows));
  const lines = Object.entries(RACES).flatMap(([input, contenders]) => {
    const rounds = Array.from({ length: Number(values.rounds) }, () =>
      Object.values(contenders).map((command) => JSON.parse(python('measure', ...command))),
    );
    const difference = Number(python('compare', 'ours.csv', 'theirs.csv'));
    if (!(difference < 1e-5)) throw new Error(`The results differ by ${difference}.`);
    const median = (index, key) => rounds.map((round) => round[index][key]).sort((a, b) => a - b)[rounds.length >> 1];
    return Object.keys(contenders).map((name, index) => [
      input,
      name,
      Math.round(rows / median(index, 'seconds')).toLocaleString('en'),
      (median(0, 'seconds') / median(index, 'seconds')).toFixed(2),
      median(index, 'cpu').toFixed(1),
      (median(index, 'cpu') / median(0, 'cpu')).toFixed(2),
      Math.round(median(index, 'bytes') / 1e6),
      (median(index, 'bytes') / median(0, 'bytes')).toFixed(2),
    ]);
  });
  printTable(['Input', 'Scored by', 'Rows a second', 'Ratio', 'CPU seconds', 'Ratio', 'Peak MB', 'Ratio'], lines);
} finally {
  rmSync(folder, { recursive: true });
}
