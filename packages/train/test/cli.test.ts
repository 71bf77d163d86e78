// The built package: the command, `train()`, and their models in a pipeline.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline, InferloomError } from 'inferloom';
import { train } from 'inferloom/train';
import { expect, test } from 'vitest';
import { run } from '../../../test/support/commands';
import { CLI } from '../../../test/support/paths';
import { scratchFolder } from '../../../test/support/scratch';
import { homes, toCsv } from './support';

const [HOMES, FRESH] = [homes(300), homes(20, 2)];
const BANDS = { label: 'band', ignore: ['price'] };

function folderWith(context, files) {
  const folder = scratchFolder(context);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const inferloom = (line) => run(folder, process.execPath, CLI, ...line.split(' '));
  return { folder, inferloom, read: (name) => readFileSync(join(folder, name)) };
}

test('the command and train() give the same file, which scores records in a pipeline', async (context) => {
  const { inferloom, read } = folderWith(context, { 'homes.csv': toCsv(HOMES) });
  const flags = '--hidden 16,8 --dropout 0.1 --learning-rate 0.01 --class-weights top=2 --epochs 30 --seed 3';
  const options = { hidden: [16, 8], dropout: 0.1, learningRate: 0.01, classWeights: { top: 2 }, epochs: 30, seed: 3 };
  const epochs = [];
  const [{ stdout, stderr }, { model, heldOut, labels }] = await Promise.all([
    inferloom(`train homes.csv --label band --ignore price -o homes.onnx ${flags}`),
    train(HOMES, { ...BANDS, ...options, onProgress: ({ epoch }) => epochs.push(epoch) }),
  ]);
  expect(read('homes.onnx').equals(model)).toBe(true);
  expect(stdout).toContain(`On ${heldOut.rows} held-out rows: accuracy ${(heldOut.accuracy * 100).toFixed(1)}%.`);
  expect(stderr).toContain('notice: Column "id" is left out as an id.');
  expect(epochs).toEqual(Array.from({ length: 30 }, (_, index) => index + 1));

  const pipeline = await createPipeline({
    inputs: { rows: 'json' },
    models: { homes: { source: model } },
    steps: { score: { use: 'table.score', with: { model: 'homes' }, in: { rows: 'rows' } } },
    outputs: { rows: 'score.rows' },
  });
  context.onTestFinished(() => pipeline.dispose());
  const { rows } = await pipeline.run({ rows: [...FRESH, { ...FRESH[0], area: null }] });
  expect(rows.pop()).toEqual({ label: null, probabilities: labels.map(() => null) });
  expect(rows.filter(({ label }, row) => label === FRESH[row].band).length).toBeGreaterThan(16);
});

test('`run` takes the columns by name, in any order, and gives a value', async (context) => {
  // A feature may have the name of the output.
  const files = {
    'homes.jsonl': HOMES.map(({ area, town, listed, price }) =>
      JSON.stringify({ value: area, town, listed, price }),
    ).join('\n'),
    'fresh.csv': toCsv(FRESH.map(({ id, area, town, listed }) => ({ listed, id, town, value: area }))),
  };
  const { inferloom } = folderWith(context, files);
  const report = JSON.parse((await inferloom('train homes.jsonl --label price -o homes.onnx --json')).stdout);
  expect(report).toMatchObject({
    output: 'homes.onnx',
    task: 'regression',
    rows: 300,
    heldOut: { r2: expect.closeTo(1, 2) },
  });
  const [header, ...lines] = (await inferloom('run homes.onnx fresh.csv')).stdout.trim().split('\n');
  expect(header).toBe('value,error');
  expect(lines.map((line, row) => Number.parseFloat(line) / FRESH[row].price)).toEqual(
    FRESH.map(() => expect.closeTo(1, 1)),
  );
});

test("`run` fills gaps as training did, names each class's probability, and guesses no column", async (context) => {
  const rated = HOMES.map(({ area }, row) => ({ area: row % 9 ? area : '', stars: 1 + Math.floor((area - 40) / 54) }));
  const known = rated.flatMap(({ area }) => area || []);
  const mean = known.reduce((sum, area) => sum + area) / known.length;
  const files = {
    'rated.csv': toCsv(rated),
    'new.csv': `stars,area\n1,\n1,${mean}\n1,199\n`,
    'bare.csv': 'stars\n3\n',
  };
  const { inferloom } = folderWith(context, files);
  await inferloom('train rated.csv --label stars --missing mean -o stars.onnx');
  const [{ stdout }] = await Promise.all([
    inferloom('run stars.onnx new.csv'),
    expect(inferloom('run stars.onnx bare.csv')).rejects.toThrow('No column fills the input "area"'),
  ]);
  const [header, empty, average, large] = stdout.split('\n');
  expect(header).toBe('label,probabilities_1,probabilities_2,probabilities_3,error');
  const numbersIn = (line) => line.split(',').map(Number);
  expect(numbersIn(empty)).toEqual(numbersIn(average).map((each) => expect.closeTo(each, 5)));
  expect(large).toMatch(/^3,/);
});

test('an error names the line, the column and the flag, and no file changes', async (context) => {
  const files = { 'homes.csv': toCsv(homes(700).with(650, { ...HOMES[0], area: '' })), 'old.onnx': 'old' };
  const { folder, inferloom, read } = folderWith(context, files);
  symlinkSync('homes.csv', join(folder, 'link.onnx'));
  const cases = {
    '-o old.onnx': /homes.csv: In line 652, column "area" is missing\..* set --missing to mean/,
    '-o old.onnx --missing 0 --learning-rate 1e9': /diverged.*Lower --learning-rate/,
    '-o old.onnx --batch-size 9999': /--batch-size: This is 9999/,
    '-o link.onnx': /written over homes.csv/,
  };
  const check = ([flags, wanted]) => expect(inferloom(`train homes.csv --label band ${flags}`)).rejects.toThrow(wanted);
  await Promise.all(Object.entries(cases).map(check));
  expect(readdirSync(folder).sort()).toEqual(['homes.csv', 'link.onnx', 'old.onnx']);
  expect([String(read('homes.csv')), String(read('old.onnx'))]).toEqual(Object.values(files));
});

test('Ctrl-C leaves no file', async (context) => {
  const { folder } = folderWith(context, {});
  const line = 'train - --label band -o homes.onnx --patience 0 --epochs 1000000000';
  const child = spawn(process.execPath, [CLI, ...line.split(' ')], { cwd: folder });
  context.onTestFinished(() => void child.kill('SIGKILL'));
  // More than a pipe holds, so the command has started to read when this is written.
  await new Promise((resolve) => child.stdin.end(toCsv(homes(10_000)), resolve));
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
  expect(readdirSync(folder)).toEqual([]);
});

test('train() ends on its signal, passes errors on, and leaves its vectors as they were', async () => {
  const stop = new AbortController();
  const data = { vectors: [0, 1, 2, 3].map((x) => Float32Array.of(x, 1)), labels: [0, 0, 1, 1] };
  const endless = { patience: 0, epochs: 1e9, signal: stop.signal, onProgress: () => stop.abort('enough') };
  await expect(train(data, endless)).rejects.toBe('enough');
  expect([...data.vectors[3]]).toEqual([3, 1]);
  const error = await train({ ...data, labels: [1, 1, 1, 1] }).catch((thrown) => thrown);
  expect([error instanceof InferloomError, error.code]).toEqual([true, 'invalid-input']);
  await expect(train(data, { epoch: 3 })).rejects.toThrow('Did you mean "epochs"?');
});
