import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { normalisedZip, oldGraphZip, sequentialZip } from '../../../../test/oracles/dl4j/tiny-zips';
import { floats, picture } from '../../../../test/oracles/vision/tools';
import { needs } from '../../../../test/support/paths';
import { ImageFile } from '../src/values';
import { echo, first, seen, workplace } from './steps-support';

const { write, open, serve, translate } = workplace();
write('row.onnx', echo({ x: ['float32', 'n', 3] }));
write('ids.onnx', echo({ x: ['int32', 'n', 2] }));
write('pair.onnx', echo({ a: ['float32', 'n', 1], b: ['float32', 'n', 2] }));
write('sequence.onnx', echo({ x: ['float32', 'n', 3, 2] }));
write('colours.onnx', echo({ x: ['float32', 'n', 3, 1, 2] }));
const onnx = (path, more = {}) => ({ type: 'ONNX', path, ...more });
const png = (...bytes) =>
  sharp(Uint8Array.from(bytes), { raw: { width: bytes.length / 3, height: 1, channels: 3 } })
    .png()
    .toBuffer();

describe('a model step', () => {
  it('casts, adds a batch dimension, and stacks rows of numbers or of tensors', async () => {
    const send = await serve(first(onnx('row.onnx')));
    const doubles = { type: 'float64', shape: [3], data: Float64Array.of(1, 2, 3) };
    const two = ['float32', [2, 3], [1, 2, 3, 4, 5, 6]];
    expect(seen((await send([[doubles]]))[0][0])).toEqual(['float32', [1, 3], [1, 2, 3]]);
    expect(
      seen(
        (
          await send([
            [1, 2n, '3'],
            [4, 5, 6],
          ])
        )[0][0],
      ),
    ).toEqual(two);
    expect(seen((await send([[doubles], ['[4, 5, 6]']]))[0][0])).toEqual(two);
    await expect(send([[1, 'x', 3]])).rejects.toMatchObject({ code: 'invalid-input', reason: 'Column 2 is "x".' });
    await expect(send([[[1, 2]]])).rejects.toMatchObject({ code: 'tensor-mismatch' });
    await expect(send([])).rejects.toMatchObject({ code: 'invalid-input' });
  });

  it('truncates floats for a model of integers, and gives the types that the file names', async () => {
    const { run } = await open(
      first(onnx('ids.onnx', { input_names: ['a.b:0'], output_data_types: { 'c/d': 'DOUBLE' } })),
    );
    expect(seen((await run({ 'a_b:0': [1.9, -2.9] }))['c/d'])).toEqual(['float64', [1, 2], [1, -2]]);
  });

  it('binds by position, whatever the names', async () => {
    const { run } = await open(first(onnx('pair.onnx', { input_names: ['b', 'a'], output_names: ['one', 'two'] })));
    const { one, two } = await run({ b: [7], a: [8, 9] });
    expect([[...one.data], [...two.data]]).toEqual([[7], [8, 9]]);
    await expect(open(first(onnx('row.onnx', { output_names: ['a', 'b'] })))).rejects.toThrow('names 2 outputs');
  });

  it("gives Keras's sequences as [batch, features, time], and takes them either way", async () => {
    const { run } = await open(first({ type: 'KERAS', path: 'sequence.onnx' }));
    const transposed = ['float32', [1, 2, 3], [1, 3, 5, 2, 4, 6]];
    expect(seen((await run({ default: floats([3, 2], [1, 2, 3, 4, 5, 6]) })).default)).toEqual(transposed);
    expect(seen((await run({ default: floats([1, 2, 3], [1, 3, 5, 2, 4, 6]) })).default)).toEqual(transposed);
  });

  it('takes a picture where it needs a tensor', async () => {
    const send = await serve(first(onnx('colours.onnx')));
    const [[tensor]] = await send([[new ImageFile(await png(1, 2, 3, 4, 5, 6))]]);
    expect(seen(tensor)).toEqual(['float32', [1, 3, 1, 2], [3, 6, 2, 5, 1, 4]]);
  });
});

describe('a DL4J step', () => {
  const dl4j = (name, bytes) => first({ type: 'DL4J', path: write(name, bytes) });

  it('K5: skips the normaliser as Konduit does, and says so', async () => {
    const { run, notices } = await open(dl4j('normalised.zip', normalisedZip()));
    expect([...(await run({ default: [14] })).default.data]).toEqual([14]);
    expect(notices).toEqual([expect.stringMatching(/normaliser/)]);
  });

  it('K7: loads either kind of network with no hint, and refuses another format at the start', async () => {
    for (const zip of [sequentialZip(), oldGraphZip()]) {
      const { run, notices } = await open(dl4j('network.zip', zip));
      expect([[...(await run({ default: [1, 1] })).default.data], notices]).toEqual([[6], []]);
    }
    await expect(open(first({ type: 'DL4J', path: 'row.onnx' }))).rejects.toThrow('is no DL4J zip');
  });
});

describe('IMAGE', () => {
  it('gives BGR from 0 to 255 in the layout that is asked for, each input at its own size', async () => {
    const sizes = { small: [1, 1, 1], wide: [1, 2, 3] };
    const { run } = await open(
      first({ type: 'IMAGE', dimensions_configs: sizes, image_processing_required_layout: 'nhwc' }),
    );
    const { small, wide } = await run({ small: picture([[10, 30]]), wide: await png(1, 2, 3, 4, 5, 6) });
    expect(seen(small)).toEqual(['float32', [1, 1, 1, 1], [20]]);
    expect(seen(wide)).toEqual(['float32', [1, 1, 2, 3], [3, 2, 1, 6, 5, 4]]);
  });

  it('does not resize a tensor, and reads no path from a request', async () => {
    const send = await serve(first({ type: 'IMAGE', dimensions_configs: { default: [9, 9, 3] } }));
    expect((await send([[floats([1, 1, 1, 2], [1, 2])]]))[0][0].shape).toEqual([1, 1, 1, 2]);
    await expect(send([[write('dot.png', await png(1, 2, 3))]])).rejects.toMatchObject({ code: 'invalid-image' });
  });

  it("finds SSD's objects, with a label map", async () => {
    write(
      'labels.pbtxt',
      'item {\n name: "/m/1"\n id: 1\n display_name: "person"\n}\nitem { id : 18 name : "dog" }\n# item { id: 18 name: "old" }',
    );
    write(
      'ssd.mjs',
      `const of = (shape, ...data) => [{ type: 'float32', shape, data: Float32Array.from(data) }];
      export default () => [of([1, 2, 4], 0, 0, 1, 1, 0.25, 0.5, 0.75, 1), of([1, 2], 0.25, 0.75), of([1, 2], 1, 18)];`,
    );
    const names = ['detection_boxes', 'detection_scores', 'detection_classes'];
    const { run } = await open(
      first(
        { type: 'IMAGE', object_detection_config: { labels_path: 'labels.pbtxt' } },
        { type: 'CUSTOM', custom_udf_clazz: 'ssd.mjs', output_names: names },
      ),
    );
    const { objects } = await run({ image: picture([Array(8).fill(0), Array(8).fill(0)]) });
    const box = { centerX: 6, centerY: 1, width: 4, height: 1 };
    expect(objects).toEqual([{ exampleNumber: 0, ...box, confidence: 0.75, predictedClass: 18, label: 'dog' }]);
  });

  it("finds the objects of YOLO's grid, and keeps the best of those that overlap", async () => {
    write('classes.txt', 'cat\r\ndog\r\n');
    const detection = {
      priors: [
        [1, 1],
        [1, 1.1],
      ],
      labels_path: 'classes.txt',
      input_shape: [3, 32, 64],
    };
    const { run } = await open(first({ type: 'IMAGE', object_detection_config: detection }), undefined, {});
    expect((await run({ image: picture([[0]]) })).objects).toBe(null);
    // Two cells, and for each prior: x, y, width, height, objectness and two classes.
    const prior = (objectness) => [
      [0, 0],
      [0, 0],
      [0, 0],
      [0, 0],
      [-9, objectness],
      [0, 0],
      [0, Math.log(3)],
    ];
    write(
      'grid.mjs',
      `export default () => [[{ type: 'float32', shape: [1, 14, 1, 2], data: Float32Array.of(${[prior(3), prior(2)]}) }]];`,
    );
    const yolo = await open(
      first({ type: 'IMAGE', object_detection_config: detection }, { type: 'CUSTOM', custom_udf_clazz: 'grid.mjs' }),
    );
    const { objects } = await yolo.run({ image: picture([Array(8).fill(0), Array(8).fill(0)]) });
    expect(objects).toMatchObject([{ centerX: 6, centerY: 1, width: 4, height: 2, confidence: 0.75, label: 'dog' }]);
  });
});

describe('steps on records', () => {
  it('ARRAY_CONCAT joins each cell along its own dimension', async () => {
    const send = await serve(first({ type: 'ARRAY_CONCAT', concat_dimensions: { 1: 1 } }));
    const [cells, ...rest] = await send([
      [[[1, 2]], [[5]]],
      [[[3, 4]], [[6]]],
    ]);
    expect([cells.map(seen), rest]).toEqual([
      [
        ['float64', [2, 2], [1, 2, 3, 4]],
        ['float64', [1, 2], [5, 6]],
      ],
      [],
    ]);
  });

  it('JSON_EXPANDER makes a record of each object, and drops other text', async () => {
    const send = await serve(first({ type: 'JSON_EXPANDER' }));
    expect(await send([['{"b":1,"a":"x"}'], ['nothing'], ['[{"c":true},{"c":2.5}]']])).toEqual([
      [1, 'x'],
      [true],
      [2.5],
    ]);
    const { run } = await open(first({ type: 'JSON_EXPANDER', input_names: ['json'] }, onnx('row.onnx')));
    const { default: rows } = await run({ json: '[{"a":1,"b":2,"c":3},{"a":4,"b":5,"c":6}]' });
    expect(seen(rows)).toEqual(['float32', [2, 3], [1, 2, 3, 4, 5, 6]]);
  });

  it('CUSTOM calls an ES module, and names one that will not do', async () => {
    const custom = (name, code) => open(first({ type: 'CUSTOM', custom_udf_clazz: write(name, code) }));
    const { run } = await custom(
      'reverse.mjs',
      'export default async (records) => records.map((r) => r.toReversed());',
    );
    expect(await run({ records: [[1, 'a']] })).toEqual({ records: [['a', 1]] });
    await expect(custom('none.mjs', 'export const x = 1;')).rejects.toThrow('no function as its default export');
    await expect((await custom('flat.mjs', 'export default () => [1];')).run({ records: [] })).rejects.toThrow(
      'did not return records',
    );
    await expect(open(first({ type: 'CUSTOM', custom_udf_clazz: 'com.example.Udf' }))).rejects.toThrow(
      'There is no step "com.example.Udf"',
    );
  });

  it('WORDPIECE_TOKENIZER folds case and accents, pads, and adds no special token', async () => {
    write('vocab.txt', '[PAD]\n[UNK]\n[CLS]\n[SEP]\ncafe\n##s\n!\n');
    const step = { type: 'WORDPIECE_TOKENIZER', vocab_path: 'vocab.txt', sentence_max_len: 5 };
    const { run } = await open(first({ ...step, input_names: ['sentence'], output_names: ['ids'] }));
    expect(seen((await run({ sentence: 'CAFÉS! no' })).ids)).toEqual(['int32', [1, 5], [4, 5, 6, 1, 0]]);
  });

  it('TRANSFORM appends "two" to the column "first", in every row', async () => {
    const datavec = 'org.datavec.api.transform';
    const append = {
      '@class': `${datavec}.transform.string.AppendStringColumnTransform`,
      columnName: 'first',
      toAppend: 'two',
    };
    const columns = [{ '@class': `${datavec}.metadata.StringMetaData`, name: 'first' }];
    const process = {
      actionList: [{ transform: append }],
      initialSchema: { '@class': `${datavec}.schema.Schema`, columns },
    };
    const config = first({ type: 'TRANSFORM', transform_processes: { default: process } });
    expect(await (await open(config)).run({ first: 'value' })).toEqual({ first: 'valuetwo' });
    expect(await (await serve(config))([['a'], ['b']])).toEqual([['atwo'], ['btwo']]);
    const column = [{ name: 'first', type: 'String' }];
    expect(await translate(config)).toMatchObject({ inputColumns: column, outputColumns: column });
  });
});

describe('PYTHON', () => {
  const python = (python_code, python_inputs, python_outputs, more = {}) => ({
    python_code,
    python_inputs,
    python_outputs,
    ...more,
  });

  it('takes every type and every row, keeps shapes, and passes on a record that has no config', async (context) => {
    needs(context, 'python');
    const code = 'rank = array.ndim; half = whole / 2; items = items + [text, truth]';
    const inputs = { array: 'NDARRAY', whole: 'INT', text: 'STR', truth: 'BOOL', items: 'LIST' };
    const config = python(code, inputs, { rank: 'INT', half: 'FLOAT', items: 'LIST' });
    const send = await serve(first({ type: 'PYTHON', input_names: ['a', 'b'], python_configs: { a: config } }));
    const rows = [[33, 3n, 'x', true, '[1]'], ['left'], [floats([1, 2], [1, 2]), '5', 7, 'False', []], ['alone']];
    expect(await send(rows)).toEqual([[0n, 1.5, '[1,"x",true]'], ['left'], [2n, 2.5, '["7",false]'], ['alone']]);
    await expect(send([[1, 2.5, '', true, []]])).rejects.toMatchObject({
      code: 'invalid-input',
      reason: '"whole" is 2.5.',
    });
    await expect(send([[1]])).rejects.toThrow('the step takes "array", "whole"');
  });

  it('calls setup once and run for each record, imports from python_path, and returns its inputs when it has no outputs', async (context) => {
    needs(context, 'python');
    write('lib/offset.py', 'OFFSET = 10');
    const code =
      'from offset import OFFSET\ncalls = []\ndef setup(): calls.append(0)\ndef run(x): return {"y": x + OFFSET + len(calls)}';
    const { run } = await open(
      first(
        {
          type: 'PYTHON',
          ...python(code, { x: 'INT' }, { y: 'INT' }, { setup_and_run: true, python_path: 'absent:lib' }),
        },
        { type: 'PYTHON', ...python('z *= 2', { z: 'INT' }, {}) },
      ),
    );
    expect([await run({ x: 1 }), await run({ x: 2 })]).toEqual([{ z: 24 }, { z: 26 }]);
  });

  it('gives run the variables that it names, as DataVec does, and needs no setup', async (context) => {
    needs(context, 'python');
    const code = 'def run(b, a, scale=10): return {"c": scale * (a - b) + unnamed}';
    const step = python(code, { a: 'INT', b: 'INT', unnamed: 'INT' }, { c: 'INT' }, { setup_and_run: true });
    const { run } = await open(first({ type: 'PYTHON', ...step }));
    expect(await run({ a: 5, b: 2, unnamed: 1 })).toEqual({ c: 31 });
  });
});
