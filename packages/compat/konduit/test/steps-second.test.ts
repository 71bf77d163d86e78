import { describe, expect, it, vi } from 'vitest';
import { floats, picture } from '../../../../test/oracles/vision/tools';
import { needs } from '../../../../test/support/paths';
import { echo, second, seen, workplace } from './steps-support';

const { write, open, serve } = workplace();
write('row.onnx', echo({ x: ['float32', 'n', 3] }));
write('pair.onnx', echo({ a: ['float32', 'n', 1], b: ['float32', 'n', 2] }));
const step = (type, keys = {}) => ({ '@type': type, ...keys });

it('K1: a bare pipeline that only logs gives back what it is sent', async () => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  const data = { a: 1n, b: [2.5], secret: 'x' };
  const bare = { steps: [step('LOGGING', { log: 'KEYS_AND_VALUES', keyFilterRegex: 'sec.*' })] };
  expect(await (await serve(bare))(data)).toEqual(data);
  expect(await (await open({ steps: [step('LOGGING')] })).run({ data: { a: 1 } })).toEqual({ data: { a: 1 } });
  expect(log.mock.calls).toEqual([['INFO "a": 1, "b": a list'], ['INFO "a"']]);
  log.mockRestore();
});

describe('a model step', () => {
  it('goes by name for ONNX, and gives only its own outputs', async () => {
    const send = await serve(
      second(step('ONNX', { modelUri: 'pair.onnx', inputNames: ['b', 'a'], outputNames: ['b_out'] })),
    );
    const { b_out, ...rest } = await send({ a: [1n], b: [2, 3], other: 'x' });
    expect([seen(b_out), rest]).toEqual([['float32', [1, 2], [2, 3]], {}]);
    await expect(send({ a: [1], B: [2, 3] })).rejects.toThrow('There is no value "b". Did you mean "B"?');
    await expect(open(second(step('ONNX', { modelUri: 'pair.onnx', outputNames: ['c_out'] })))).rejects.toThrow(
      'has no output "c_out"',
    );
  });

  it('goes by position for Keras, and gives a lone input the lone tensor', async () => {
    const pair = await open(
      second(step('KERAS', { modelUri: 'pair.onnx', inputNames: ['b', 'a'], outputNames: ['b_out'] })),
    );
    expect([...(await pair.run({ b: [1], a: [2, 3] })).b_out.data]).toEqual([1]);
    const send = await serve(second(step('KERAS', { model_uri: 'row.onnx' })));
    expect(seen((await send({ any: floats([1, 1, 3], [1, 2, 3]), id: 7 })).default)).toEqual([
      'float32',
      [1, 3],
      [1, 2, 3],
    ]);
  });
});

describe('output steps', () => {
  const [one, two] = [floats([3], [1, 4, 2]), floats([2, 3], [1, 4, 2, 9, 0, 3])];

  it('CLASSIFIER_OUTPUT adds the maximum with no softmax, and lists for a batch', async () => {
    const send = await serve(second(step('CLASSIFIER_OUTPUT', { labels: ['a', 'b', 3], probName: 'p.max' })));
    expect(await send({ scores: one, id: 1n })).toEqual({ scores: one, id: 1n, 'p.max': 4, index: 1n, label: 'b' });
    expect(await send({ scores: two })).toMatchObject({ 'p.max': [4, 9], index: [1n, 0n], label: ['b', 'a'] });
    await expect(send({ a: one, b: one })).rejects.toThrow('One tensor is needed, and there are "a", "b"');
    await expect(send({ a: floats([1, 1, 1], [1]) })).rejects.toMatchObject({ code: 'tensor-mismatch' });
  });

  it('CLASSIFIER_OUTPUT gives the best N, and all the scores', async () => {
    const { run } = await open(
      second(step('CLASSIFIER_OUTPUT', { topN: 2, returnProb: false, allProbabilities: true })),
    );
    const { allProbabilities, ...best } = await run({ input: one });
    expect([best, seen(allProbabilities)]).toEqual([{ index: [1, 2], label: ['1', '2'] }, ['float64', [3], [1, 4, 2]]]);
    expect((await run({ input: two })).index).toEqual([
      [1, 2],
      [0, 2],
    ]);
  });

  it('REGRESSION_OUTPUT copies columns out', async () => {
    const { run } = await open(second(step('REGRESSION_OUTPUT', { inputName: 'y', names: { 'far end': 2, near: 0 } })));
    expect([await run({ y: one }), await run({ y: two })]).toEqual([
      { far_end: 2, near: 1 },
      { far_end: [2, 3], near: [1, 9] },
    ]);
  });
});

describe('IMAGE_TO_NDARRAY', () => {
  const convert = (config, keys = {}) => serve(second(step('IMAGE_TO_NDARRAY', { config, ...keys })));
  const dot = picture([[[51, 102, 255]]]);

  it.each([
    [undefined, 'RGB', [-0.6, -0.2, 1]],
    [{ type: 'SCALE_01', maxValue: 510 }, 'BGR', [0.5, 0.2, 0.1]],
    [{ type: 'STANDARDIZE', meanRgb: [1, 2, 5], stdRgb: [50, 10, 125] }, 'BGR', [2, 10, 1]],
    [{ type: 'SUBTRACT_MEAN', mean_rgb: [1, 2, 5] }, 'GRAYSCALE', [250]],
    [{ type: 'VGG_SUBTRACT_MEAN' }, 'RGB', [-72.68, -14.779, 151.061]],
    [{ type: 'IMAGE_NET' }, 'RGB', [(0.2 - 0.485) / 0.229, (0.4 - 0.456) / 0.224, (1 - 0.406) / 0.225]],
  ])('normalises with %j in %s', async (normalization, channelLayout, expected) => {
    const { image } = await (await convert({ normalization, channelLayout }))({ image: dot });
    expect([...image.data]).toEqual(expected.map((value) => expect.closeTo(value, 4)));
  });

  it('crops the centre, renames, and tells the crop in the metadata', async () => {
    const config = {
      width: 2,
      height: 1,
      format: 'CHANNELS_LAST',
      channelLayout: 'GRAYSCALE',
      dataType: 'UINT8',
      includeMinibatchDim: false,
      normalization: { type: 'NONE' },
    };
    const send = await convert(config, {
      keys: ['a'],
      outputNames: ['b'],
      keepOtherValues: false,
      metadata: true,
      metadataKey: 'm',
    });
    const { b, ...rest } = await send({ a: picture([[1, 2, 3, 4, 5]]), other: dot });
    expect(seen(b)).toEqual(['uint8', [1, 2, 1], [2, 3]]);
    const crop_region = { '@x1': 0.2, '@x2': 0.6, '@y1': 0, '@y2': 1 };
    expect(rest).toEqual({
      '@Metadata': { m: { in_key: 'a', out_key: 'b', image_height: 1n, image_width: 5n, crop_region } },
    });
  });

  it('handles lists as it is told', async () => {
    const given = async (listHandling, list) =>
      (await (await convert({ width: 1, height: 1, listHandling }, { keys: ['list'] }))({ list })).list;
    expect((await given('BATCH', [dot, dot])).shape).toEqual([2, 3, 1, 1]);
    expect((await given('BATCH', [])).shape).toEqual([0, 3, 1, 1]);
    expect((await given('FIRST', [dot, dot])).shape).toEqual([1, 3, 1, 1]);
    expect(await given('LIST_OUT', [dot, dot])).toMatchObject([{ shape: [1, 3, 1, 1] }, { shape: [1, 3, 1, 1] }]);
    await expect(given('NONE', [dot])).rejects.toThrow('listHandling');
  });
});

describe('a graph', () => {
  const column = (input, names) => step('REGRESSION_OUTPUT', { '@input': input, inputName: 'x', names });
  const branches = (switchFn, outputStep = 'either') => ({
    pipeline: {
      outputStep,
      steps: {
        either: step('ANY', { '@input': ['low', 'high'] }),
        choice: step('SWITCH', { '@input': 'input', switchFn: { numOutputs: 2, fieldName: 'side', ...switchFn } }),
        left: step('SWITCH_OUTPUT', { '@input': 'choice', outputNum: 0 }),
        right: step('SWITCH_OUTPUT', { '@input': 'choice', outputNum: 1 }),
        low: column('left', { value: 0 }),
        high: column('right', { value: 1 }),
      },
    },
  });

  it('runs only the branch that a switch takes', async () => {
    const byNumber = await open(branches({ '@type': 'INT_SWITCH' }));
    expect(await byNumber.run({ side: 0, x: [5] })).toEqual({ value: 5 });
    expect(await byNumber.run({ side: 1, x: [5, 6] })).toEqual({ value: 6 });
    await expect(byNumber.run({ side: 2, x: [5] })).rejects.toThrow('from 0 to 1');
    const byText = await serve(branches({ '@type': 'STRING_SWITCH', map: { a_b: 1, c: 0 } }, 'high'));
    expect(await byText({ side: 'a_b', x: [5, 6] })).toMatchObject({ value: 6 });
    await expect(byText({ side: 'c', x: [5, 6] })).rejects.toThrow('Join the branches with an ANY step');
    await expect(byText({ side: 'toString', x: [5, 6] })).rejects.toThrow('The choices are "a_b", "c"');
  });

  it('merges values, and refuses two under one key', async () => {
    const merged = (name) => {
      const steps = {
        a: column('input', { p: 0 }),
        b: column('input', { [name]: 1 }),
        both: step('MERGE', { '@input': ['a', 'b'] }),
      };
      return open({ steps, outputStep: 'both' });
    };
    expect(await (await merged('q')).run({ x: [5, 6] })).toEqual({ p: 5, q: 6 });
    await expect((await merged('p')).run({ x: [5, 6] })).rejects.toThrow('Two of the merged steps give "p"');
  });
});

it('PYTHON binds by name, with the types that are declared', async (context) => {
  needs(context, 'python');
  const pythonConfig = {
    importCode: 'import math',
    pythonCode:
      'kinds = [type(v).__name__ for v in (x, data)]; counts = [len(data), photo.shape[2]]; root = math.sqrt(x)',
    ioInputs: {
      x: { pythonType: 'float' },
      data: { type: 'BYTES' },
      photo: { pythonType: 'numpy.ndarray', type: 'IMAGE' },
    },
    ioOutputs: {
      kinds: { type: 'LIST', secondaryType: 'STRING' },
      counts: { type: 'LIST', secondaryType: 'INT64' },
      root: { type: 'DOUBLE' },
    },
  };
  const send = await serve(second(step('PYTHON', { pythonConfig })));
  const given = { x: 9n, data: Uint8Array.of(1, 2), photo: picture([[0]]), other: 1 };
  expect(await send(given)).toEqual({ kinds: ['float', 'bytes'], counts: [2n, 3n], root: 3 });
});
