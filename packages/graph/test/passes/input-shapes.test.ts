import * as ort from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { modelFiles } from '../../../../test/oracles/vision/tools';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { toOnnxFile } from '../../../formats/src/onnx/write';
import { readModel } from '../../../formats/src/read-model';

/** Reshapes its input by `pattern`, and may then sum each row of 4. */
function modelOf(input, pattern, output, isDense = false) {
  const graph = new GraphBuilder();
  const rows = graph.op('Reshape', [graph.input('x', input), graph.integers(pattern)]);
  graph.output(
    'y',
    isDense ? graph.op('MatMul', [rows, graph.constant(new Float32Array(4).fill(1), [4, 1])]) : rows,
    output,
  );
  return graph.finish().bytes;
}

const read = async (bytes, shapes) => (await readModel(modelFiles(bytes), { shapes })).runnable;

test.for([
  ['a batch is carried through', modelOf([1, 2, 2], [0, -1], [1, 4]), [3], [3, 4], [3, 4]],
  ['a free batch is one', modelOf([1, 2, 2], [0, -1], [1, 4]), [null], [null, 4], [3, 4]],
  ['a named length is fixed', modelOf(['n', 2, 2], [0, -1], ['n', 4]), [3], [3, 4], [3, 4]],
  ['other sizes are forgotten', modelOf([1, 1, 4], [0, -1], [1, 4]), [3, 2, 2], [null, null], [3, 4]],
  ['a built-in batch hides the sizes', modelOf([1, 2, 2], [1, -1], [1, 4]), [3], [null, null], [1, 12]],
  ['the rows of a dense layer are freed', modelOf([1, 2, 2], [1, 4], [1, 1], true), [3], [3, 1], [3, 1]],
  ['so are rows of any width', modelOf([1, 2, 2], [1, -1], [1, 1], true), [3], [3, 1], [3, 1]],
])('%s', async ([, bytes, shape, declared, actual]) => {
  const runnable = await read(bytes, { '*': shape });
  expect(runnable).toMatchObject({ inputs: [{ shape: [shape[0], 2, 2] }], outputs: [{ shape: declared }] });
  expect(runnable.batched).toBe(shape[0] === null);
  const session = await ort.InferenceSession.create(toOnnxFile(runnable).bytes, { logSeverityLevel: 3 });
  const { y } = await session.run({ x: new ort.Tensor(new Float32Array(12), [3, 2, 2]) });
  await session.release();
  expect(y.dims).toEqual(actual);
});

test('shapes that the file has already leave its bytes alone', async () => {
  const bytes = modelOf([1, 2, 2], [0, -1], [1, 4]);
  expect(toOnnxFile(await read(bytes, { x: [1, 2, 2] })).bytes).toBe(bytes);
});
