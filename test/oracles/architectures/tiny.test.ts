import * as ort from 'onnxruntime-node';
import { describe, expect, test } from 'vitest';
import { isLayer } from '../../../packages/compiler/src/program/kernels';
import { schedule } from '../../../packages/compiler/src/schedule/schedule';
import { toOnnxFile } from '../../../packages/formats/src/onnx/write';
import { errorOf, fedTo, readFolder, runCompiled } from './run';
import { filesOf, inputsOf, variants } from './tiny';

async function runOnOnnxRuntime(runnable, tensors) {
  const { bytes, externalData } = toOnnxFile(runnable);
  const session = await ort.InferenceSession.create(bytes, { externalData, intraOpNumThreads: 1 });
  const feeds = Object.entries(fedTo(runnable, tensors)).map(([name, { type, data, shape }]) => [
    name,
    new ort.Tensor(type, data, shape),
  ]);
  return session.run(Object.fromEntries(feeds)).finally(() => session.release());
}

describe.for(variants)('$name', (variant) => {
  let reading: ReturnType<typeof readFolder>;
  const read = async () => {
    reading ??= readFolder(filesOf(variant), { embed: variant.embed ?? undefined });
    return (await reading).runnable;
  };

  test.for([
    ['compiled', runCompiled],
    ['on ONNX Runtime', runOnOnnxRuntime],
  ])('gives what its Python library gives, %s', async ([, run]) => {
    const outputs = await run(await read(), inputsOf(variant));
    expect(Object.keys(outputs)).toEqual(Object.keys(variant.outputs));
    for (const [name, items] of Object.entries(variant.outputs))
      expect(errorOf(outputs[name], items), name).toBeLessThan(1e-4);
  });

  test('compiles to one run of layers, with all its attention fused', async () => {
    const runnable = await read();
    const { kernels, batched } = await schedule(runnable);
    const count = (list, key, value) => list.filter((each) => each[key] === value).length;
    expect(batched).toBe(true);
    expect(kernels.map((kernel) => (isLayer(kernel) ? 'L' : '-')).join('')).toMatch(/^-*L+-*$/);
    expect(count(kernels, 'kind', 'attention')).toBe(count(runnable.graph.nodes, 'op', 'Softmax'));
    expect(kernels.filter(({ op }) => /MatMul|Gemm|Conv$|Softmax|Normalization/.test(op))).toEqual([]);
  });
});
