// Every kind of text file that a user gives, as Windows and other programs save it.
import { rmSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { workspace } from '../../../packages/tables/test/command';
import { needs } from '../../../test/support/paths';
import { tinyModels } from '../../../test/support/tiny-models';

const models = tinyModels();
const { folder, write, run } = workspace({
  'affine.onnx': models['affine.onnx'],
  'int64.onnx': models['echo-int64.onnx'],
  'net/1/model.onnx': models['affine.onnx'],
  'x.json': { x: [[3, 2, 1]] },
  'text.json': { text: ['crème'] },
  'echo.json': { inputs: { text: 'string' }, steps: {}, outputs: { text: 'text' } },
  'ids.json': {
    inputs: { x: 'tensor' },
    models: { net: 'int64.onnx' },
    steps: { net: { use: 'model.run', with: { model: 'net' }, in: { input: 'x' } } },
    outputs: { y: 'net.output' },
  },
  'labelled.json': {
    inputs: { x: 'tensor' },
    models: { net: { source: 'affine.onnx', labels: 'labels.txt' } },
    steps: {
      net: { use: 'model.run', with: { model: 'net' }, in: { input: 'x' } },
      best: { use: 'tensor.topK', with: { model: 'net', k: 1 }, in: { tensor: 'net.output' } },
    },
    outputs: { labels: 'best.labels' },
  },
  'tokens.json': {
    inputs: { text: 'string[]' },
    models: { words: 'vocab.txt' },
    steps: { t: { use: 'text.tokenise', with: { tokeniser: 'words', lowerCase: false }, in: { text: 'text' } } },
    outputs: { ids: 't.ids' },
  },
  'ovms.json': { model_config_list: [{ config: { name: 'net', base_path: 'net' } }] },
  'konduit.json': {
    steps: [
      { type: 'IMAGE', object_detection_config: { labels_path: 'classes.txt' } },
      { type: 'ONNX', path: 'affine.onnx' },
    ],
  },
});

afterAll(() => rmSync(folder, { recursive: true }));

const outputOf = async (command) => {
  const { status, stdout, stderr } = await run(command);
  return { status, text: stdout + stderr };
};
const slow = (name, body) => test(name, (context) => needs(context, 'slow') ?? body());

for (const [file, text, command, result] of [
  ['own.yaml', 'inputs: { x: tensor }\nsteps: {}\noutputs: { crème: x }\n', 'own.yaml x.json --json', '"crème":{'],
  ['labels.txt', 'crème\ncat\ndog\n', 'labelled.json x.json --json', '{"label":"crème","score":7}'],
  ['vocab.txt', '[UNK]\n[CLS]\n[SEP]\ncrème\n', 'tokens.json text.json --json', '"data":[1,3,2]'],
  ['in.json', '{\n"text": "crème"\n}\n', 'echo.json in.json --json', '{"text":"crème"}'],
  ['net/1/mapping_config.json', '{\n"outputs": { "y": "crème" }\n}\n', 'ovms.json x.json --json', '"crème":{'],
]) {
  slow(`${file} is read as Notepad saves it, and refused in a code page or UTF-16`, async () => {
    write(file, `\uFEFF${text.replaceAll('\n', '\r\n')}`);
    expect(await outputOf(command)).toEqual({ status: 0, text: expect.stringContaining(result) });
    for (const bytes of [Buffer.from(text, 'latin1'), Buffer.from(`\uFEFF${text}`, 'utf16le')]) {
      write(file, bytes);
      expect(await outputOf(command)).toEqual({ status: 1, text: expect.stringContaining('not UTF-8 text') });
    }
  });
}

slow("a Konduit config's labels in a code page are refused, not read with their accents lost", async () => {
  write('classes.txt', Buffer.from('cat\ncrème', 'latin1'));
  expect((await outputOf('konduit.json x.json')).text).toContain('classes.txt is not UTF-8 text: line 2');
});

slow("an OVMS model's names keep their combining marks", async () => {
  write('net/1/mapping_config.json', { inputs: { x: 'चित्र' } });
  write('hindi.json', { चित्र: [[3, 2, 1]] });
  expect((await outputOf('ovms.json hindi.json --json')).text).toContain('"data":[7,5,3]');
});

slow('P14: 2^53 + 1 stays exact from a JSON file', async () => {
  write('long.json', '{ "x": [9007199254740993] }');
  expect((await outputOf('ids.json long.json --json')).text).toContain('"data":[9007199254740993]');
});

slow('in JSON Lines, a missing text and a NaN fail their rows, and one list is told apart', async () => {
  write('rows.jsonl', '{"text":"a"}\n{"txet":"b"}\n{"text":NaN}\n{"text":""}\n');
  const { stdout } = await run('echo.json rows.jsonl --to jsonl');
  const rows = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(rows.map(({ text, error }) => text ?? error.message)).toEqual([
    'a',
    expect.stringContaining('has no "text"'),
    expect.stringContaining('has NaN'),
    '',
  ]);
  for (const indent of [0, 2]) {
    write('rows.jsonl', JSON.stringify([{ text: 'a' }, { text: 'b' }], null, indent));
    expect((await outputOf('echo.json rows.jsonl')).text).toContain('one JSON list');
  }
});
