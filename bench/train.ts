// The time to one accuracy, against scikit-learn's MLPClassifier, each on one thread: npm run bench -- train [--quick]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { train } from '../dist/node/train.js';
import { settingsOf } from '../packages/train/src/settings';
import { contendersIn } from '../packages/train/test/peer';
import { USER_ENV } from '../test/support/commands';
import { printTable } from './table';

Object.assign(USER_ENV, { OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', ORT_DISABLE_TELEMETRY: '1' });
const TABLES = [
  ['digits', 1797],
  ['mixed', process.argv.includes('--quick') ? 100_000 : 1_020_000],
];
/** The goal is this far below the lowest of the trainers' accuracies, so that each reaches it. */
const SLACK = 0.005;

async function timed(work) {
  const start = performance.now();
  return { ...(await work()), seconds: (performance.now() - start) / 1000 };
}

const folder = mkdtempSync(join(tmpdir(), 'inferloom-bench-'));
process.once('exit', () => rmSync(folder, { recursive: true }));
const lines = [];
for (const [name, size] of TABLES) {
  const { python, train: command, score, rowsOf } = contendersIn(folder, name);
  const scored = async (work) => ({ ...(await timed(work)), accuracy: (await score()).accuracy });
  await python('write', size);
  const whole = await scored(command);
  const { hidden, learningRate, batchSize } = settingsOf({}, whole.rows);
  const peers = Object.entries({
    'with our settings': { hidden_layer_sizes: hidden, learning_rate_init: learningRate, batch_size: batchSize },
    'with its defaults': {},
  }).map(([title, settings]) => ({ title, settings: JSON.stringify(settings), curve: [] }));
  for (const peer of peers) peer.curve = await python('curve', peer.settings, whole.accuracy);
  const goal = Math.min(whole.accuracy, ...peers.map(({ curve }) => Math.max(...curve))) - SLACK;
  let enough = { accuracy: 0 };
  for (let epochs = 1; enough.accuracy < goal; epochs = Math.ceil(epochs * 1.5))
    enough = await scored(() => command('--epochs', String(epochs)));
  const rows = rowsOf('train');
  const called = await scored(async () => {
    const trained = await train(rows, { epochs: enough.epochs });
    writeFileSync(join(folder, `${name}.onnx`), trained.model);
    return trained;
  });
  const theirs = {};
  for (const { title, settings, curve } of peers) {
    const epochs = curve.findIndex((accuracy) => accuracy >= goal) + 1;
    const seconds = await python('time', settings, epochs);
    theirs[`MLPClassifier ${title}, from CSV`] = { epochs, accuracy: curve[epochs - 1], seconds };
  }
  const fastest = Math.min(...Object.values(theirs).map(({ seconds }) => seconds));
  const results = {
    ...theirs,
    'The command, with its start': enough,
    'train(), from records': called,
    'The command, until it stops': whole,
  };
  for (const [who, { epochs, accuracy, seconds }] of Object.entries(results)) {
    const figures = [`${(accuracy * 100).toFixed(1)}%`, seconds.toFixed(2), `${(seconds / fastest).toFixed(2)}×`];
    lines.push([`${name}, ${rows.length} rows`, who, epochs, ...figures]);
  }
}
printTable(['Table', 'Trainer', 'Epochs', 'Accuracy', 'Seconds', "Of MLPClassifier's best time"], lines);
