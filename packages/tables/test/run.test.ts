import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, expect, test } from 'vitest';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { needs } from '../../../test/support/paths';
import { tinyModels } from '../../../test/support/tiny-models';
import { writeNpy } from '../../formats/src/arrays/npy';
import { workspace } from './command';

/** Looks a price up by its index, which fails past the end. It also tells how many rows came with each. */
function lookUp() {
  const graph = new GraphBuilder();
  const index = graph.input('index', ['n'], 'int64');
  graph.output('price', graph.op('Gather', [graph.constant(Float32Array.of(0.1, 2.5), [2]), index]), ['n']);
  const shape = graph.op('Shape', [index]);
  graph.output('rows', graph.op('Expand', [shape, shape]), ['n'], 'int64');
  return graph.finish().bytes;
}

const models = tinyModels();
const own = (inputs, step, wiring) => ({
  modules: ['./steps.js'],
  inputs,
  steps: { s: { use: step, in: wiring } },
  outputs: { out: 's.out' },
});
const modelStep = (input) => ({ use: 'model.run', with: { model: 'm' }, in: { input } });
const { folder, write, run } = workspace({
  'affine.onnx': models['affine.onnx'],
  'means.onnx': models['means.onnx'],
  'look-up.onnx': lookUp(),
  'good.csv': 'id,a,b,c\n7,1,2,3\n8,0.5,-1,0\n',
  'steps.js': `import { serveSteps } from 'inferloom/worker';
    const run = ({ value }) => value === 'exit' ? process.exit(1) : { out: value };
    serveSteps([{ name: 'echo', inputs: { value: 'json' }, outputs: { out: 'json' }, run }]);`,
  'text.json': own({ text: 'string' }, 'echo', { value: 'text' }),
  'record.json': own({ row: 'json' }, 'echo', { value: 'row' }),
  'typed.json': own({ row: { zip: 'string', age: 'number', 'paid?': 'boolean' } }, 'echo', { value: 'row' }),
  'apart.json': {
    inputs: { index: 'tensor' },
    models: { m: './look-up.onnx' },
    steps: { group: { steps: { run: modelStep('index') }, outputs: { price: 'run.price', rows: 'run.rows' } } },
    outputs: { price: 'group.price', rows: 'group.rows' },
  },
  'best.json': {
    inputs: { row: 'json' },
    models: { m: './affine.onnx' },
    steps: {
      x: { use: 'table.toTensor', with: { columns: ['a', 'b', 'c'] }, in: { rows: 'row' } },
      run: modelStep('x.tensor'),
      best: { use: 'tensor.argmax', with: { labels: ['A', 'B', 'C'] }, in: { tensor: 'run.y' } },
      named: { use: 'table.fromTensor', with: { columns: ['p', 'q', 'r'] }, in: { tensor: 'run.y' } },
    },
    outputs: { label: 'best.label', y: 'named.rows' },
  },
  'colours.json': {
    inputs: { image: 'image' },
    models: { m: './means.onnx' },
    steps: {
      t: { use: 'image.toTensor', with: { size: [4, 4] }, in: { image: 'image' } },
      run: modelStep('t.tensor'),
      top: { use: 'tensor.argmax', in: { tensor: 'run.means' } },
    },
    outputs: { colour: 'top.index' },
  },
});
afterAll(() => rmSync(folder, { recursive: true }));
const read = (name) => readFileSync(join(folder, name), 'utf8');
const linesOf = (text) => text.trimEnd().split('\n');
/** Each run starts a process, so all but the first few tests are for the full suite. */
const slow = (name, body) => test(name, (context) => needs(context, 'slow') ?? body());

test('every format gives the same results, in order, with the ids kept', async () => {
  write('a.jsonl', '{"id":7,"x":[1,2,3]}\n\n{"id":9007199254740993,"x":[0.5,-1,0]}');
  write(
    'a.tsv',
    Buffer.from('\ufeffReport\r\n\r\n ID \tA\tB\tC\r\n7\t1\t2\t3\r\n\t\t\t\r\n8\t0,5\t-1\t0\r\n', 'utf16le'),
  );
  const { status, stdout } = await run(
    'affine.onnx good.csv a.tsv - a.jsonl --keep id',
    'id;a;b;c\n7;1;2;3\n8;0,5;-1;0',
  );
  const rows = '7,3,5,7,\n8,2,-1,1,\n';
  expect(stdout).toBe(`id,y_0,y_1,y_2,error\n${rows.repeat(3)}${rows.replace('8', '9007199254740993')}`);
  expect(status).toBe(0);
});

test('a bad row gets an error with its line, and stops no other', async () => {
  write('bad.csv', 'note,index\n"two\nlines",1\nb,x\n"open,0\nd,9\ne\n=f(),0\n');
  const { status, stdout, stderr } = await run('look-up.onnx bad.csv --keep note --to jsonl');
  const rows = linesOf(stdout).map((line) => JSON.parse(line));
  expect(rows.map(({ price, error }) => price ?? error.line)).toEqual([2.5, 4, 5, 6, 7, 0.1]);
  expect(rows.map(({ error }) => error?.message)).toEqual([
    undefined,
    ...['Column "index" is "x"', 'not closed', 'model "model"', 'has 1 cell'].map((part) =>
      expect.stringContaining(part),
    ),
    undefined,
  ]);
  expect(stderr).toMatch(/^bad\.csv:4: error \(invalid-input\).*4 of 6 rows failed\.\n$/s);
  expect(status).toBe(1);
});

slow('rows reach the model in batches, and a bad one changes no other result', async () => {
  const indices = Array.from({ length: 5000 }, (_, row) => row % 2);
  write('many.csv', `index\n${indices.join('\n')}\n`);
  const column = ({ stdout }, place) =>
    linesOf(stdout)
      .slice(1)
      .map((line) => line.split(',')[place]);
  expect(new Set(column(await run('look-up.onnx many.csv'), 1))).toEqual(new Set(['2048', '904']));
  expect(new Set(column(await run('apart.json many.csv'), 1))).toEqual(new Set(['16', '8']));
  write('many.csv', `index\n${indices.with(3000, 5).join('\n')}`);
  for (const target of ['look-up.onnx', 'apart.json'])
    expect(column(await run(`${target} many.csv`), 0)).toEqual(
      indices.map((index) => ['0.1', '2.5'][index]).with(3000, ''),
    );
});

slow('a .npy file is scored in either order, and --json keeps its form', async () => {
  const file = writeNpy({ type: 'float64', shape: [2, 3], data: Float64Array.of(1, 2, 3, 4, 5, 6) });
  write('c.npy', file);
  write('f.npy', Buffer.from(Buffer.from(file).toString('latin1').replace('False', 'True '), 'latin1'));
  const lines = linesOf((await run('affine.onnx c.npy f.npy --json')).stdout).map((line) => JSON.parse(line));
  expect(lines[0]).toEqual({
    input: 'c.npy',
    line: 1,
    outputs: { y: { type: 'float32', shape: [1, 3], data: [3, 5, 7] } },
    ms: expect.any(Number),
  });
  expect(lines.slice(1).map(({ outputs }) => outputs.y.data)).toEqual([
    [9, 11, 13],
    [3, 7, 11],
    [5, 9, 13],
  ]);
});

slow('a record takes the row, and text stays text', async () => {
  write('people.csv', 'Zip,age,paid\n007,1.5,yes\n12,2,\n');
  const outs = async (config) =>
    linesOf((await run(`${config} people.csv --to jsonl`)).stdout).map((line) => JSON.parse(line).out);
  expect(await outs('record.json')).toEqual([
    { Zip: '007', age: 1.5, paid: 'yes' },
    { Zip: 12, age: 2, paid: null },
  ]);
  expect(await outs('typed.json')).toEqual([
    { zip: '007', age: 1.5, paid: true },
    { zip: '12', age: 2 },
  ]);
  expect((await run('best.json good.csv')).stdout).toBe('label,y.p,y.q,y.r,error\nC,3,5,7,\nA,2,-1,1,\n');
});

slow('text never becomes a formula, and a row that ends the worker costs only itself', async () => {
  const { stdout } = await run('text.json -', 'text,n\n=1+1,0\n @x,0\n-5,0\nexit,0\na;=b,0\n-2+3,0\n');
  expect(linesOf(stdout)).toEqual([
    'out,error',
    "'=1+1,",
    "' @x,",
    '-5,',
    expect.stringContaining('line 5 (worker-failed)'),
    '"a;=b",',
    "'-2+3,",
  ]);
});

slow("pictures' paths start from the table", async () => {
  for (const background of ['lime', 'blue'])
    write(
      `photos/${background}.png`,
      await sharp({ create: { width: 4, height: 4, channels: 3, background } })
        .png()
        .toBuffer(),
    );
  write('photos/list.csv', 'name,file\na,lime.png\nb,gone.png\nc,blue.png\n');
  const { stdout } = await run('colours.json photos/list.csv');
  expect(linesOf(stdout)).toEqual(['colour,error', '1,', expect.stringContaining('gone.png does not exist'), '2,']);
});

slow('a file is never its own input, and a failed run leaves it as it was', async () => {
  write('out/kept.csv', 'earlier');
  write('cut.npy', writeNpy({ type: 'float32', shape: [50_000, 3], data: new Float32Array(150_000) }).slice(0, -4));
  symlinkSync('good.csv', join(folder, 'link.csv'));
  expect((await run('affine.onnx good.csv -o link.csv')).stderr).toContain('written over good.csv');
  expect((await run('affine.onnx cut.npy -o out/kept.csv')).stderr).toMatch(/cut\.npy: .* cut off/);
  expect((await run('affine.onnx good.csv -o out/kept.csv')).stderr).toContain(
    'a row has 4 values: "id", "a", "b", "c"',
  );
  expect([readdirSync(join(folder, 'out')), read('out/kept.csv')]).toEqual([['kept.csv'], 'earlier']);
  await run('affine.onnx - --columns c,b,a --missing 0 -o out/kept.csv', 'a,b,c\n1,,3\n');
  expect(read('out/kept.csv')).toBe('y_0,y_1,y_2,error\n7,1,3,\n');
});
