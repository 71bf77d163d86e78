// Published networks with seeded random weights, written as PyTorch's exporter writes them. They are made where they run,
// since the real files are too large to travel, and their speed does not depend on their weights.
import { sizeOf } from '../../packages/core/src';
import { GraphBuilder } from '../../test/support/graph-builder';
import { seeded, uniform } from '../../test/support/random';

function tools() {
  const [graph, random] = [new GraphBuilder(), seeded(1)];
  const op = graph.op.bind(graph);
  const weights = (shape: number[], bound: number): string =>
    graph.constant(uniform(random, sizeOf(shape), -bound, bound), shape);
  function conv(x: string, inputs: number, outputs: number, side = 1, stride = 1, group = 1, pad = side >> 1): string {
    const filters = weights([outputs, inputs / group, side, side], Math.sqrt((3 * group) / (inputs * side * side)));
    const window = { kernel_shape: [side, side], strides: [stride, stride], pads: Array(4).fill(pad), group };
    return op('Conv', [x, filters, weights([outputs], 0.1)], window);
  }
  const dense = (x: string, inputs: number, outputs: number): string =>
    op('Add', [op('MatMul', [x, weights([inputs, outputs], Math.sqrt(3 / inputs))]), weights([outputs], 0.1)]);
  const pooled = (x: string): string => op('Flatten', [op('GlobalAveragePool', [x])]);
  function finish(y: string, shape: number[]): Uint8Array {
    graph.output('y', y, shape);
    return graph.finish().bytes;
  }
  return { graph, op, weights, conv, dense, pooled, finish };
}

/** So small that its time is that of the trip to the GPU and back. */
export function twoLayers(): Uint8Array {
  const { graph, op, conv, finish } = tools();
  const first = op('Relu', [conv(graph.input('x', [1, 3, 16, 16]), 3, 8, 3)]);
  return finish(op('Relu', [conv(first, 8, 8, 3)]), [1, 8, 16, 16]);
}

/** Each block's window, inner channels, outputs, channels of squeeze and excitation, and stride. */
const MOBILENET_BLOCKS = [
  [3, 16, 16, 8, 2],
  [3, 72, 24, 0, 2],
  [3, 88, 24, 0, 1],
  [5, 96, 40, 24, 2],
  [5, 240, 40, 64, 1],
  [5, 240, 40, 64, 1],
  [5, 120, 48, 32, 1],
  [5, 144, 48, 40, 1],
  [5, 288, 96, 72, 2],
  [5, 576, 96, 144, 1],
  [5, 576, 96, 144, 1],
] as const;

export function mobileNetV3Small(): Uint8Array {
  const { graph, op, conv, dense, pooled, finish } = tools();
  let [x, channels] = [op('HardSwish', [conv(graph.input('x', [1, 3, 224, 224]), 3, 16, 3, 2)]), 16];
  for (const [index, [side, inner, outputs, squeezed, stride]] of MOBILENET_BLOCKS.entries()) {
    const activate = (y: string): string => op(index < 3 ? 'Relu' : 'HardSwish', [y]);
    let y = activate(
      conv(inner === channels ? x : activate(conv(x, channels, inner)), inner, inner, side, stride, inner),
    );
    if (squeezed) {
      const gate = conv(op('Relu', [conv(op('GlobalAveragePool', [y]), inner, squeezed)]), squeezed, inner);
      y = op('Mul', [op('HardSigmoid', [gate], { alpha: { float: 1 / 6 } }), y]);
    }
    y = conv(y, inner, outputs);
    [x, channels] = [stride === 1 && outputs === channels ? op('Add', [y, x]) : y, outputs];
  }
  const features = pooled(op('HardSwish', [conv(x, channels, 576)]));
  return finish(dense(op('HardSwish', [dense(features, 576, 1024)]), 1024, 1000), [1, 1000]);
}

export function resNet50(batch: number): Uint8Array {
  const { graph, op, conv, dense, pooled, finish } = tools();
  const relu = (y: string): string => op('Relu', [y]);
  const stem = relu(conv(graph.input('x', [batch, 3, 224, 224]), 3, 64, 7, 2));
  let [x, channels] = [op('MaxPool', [stem], { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] }), 64];
  for (const [stage, depth] of [3, 4, 6, 3].entries()) {
    for (let block = 0; block < depth; block++) {
      const [inner, stride] = [64 << stage, stage > 0 && block === 0 ? 2 : 1];
      const y = conv(relu(conv(relu(conv(x, channels, inner)), inner, inner, 3, stride)), inner, 4 * inner);
      [x, channels] = [relu(op('Add', [y, block > 0 ? x : conv(x, channels, 4 * inner, 1, stride)])), 4 * inner];
    }
  }
  return finish(dense(pooled(x), channels, 1000), [batch, 1000]);
}

function transformerTools(width: number, heads: number) {
  const own = tools();
  const { graph, op, weights, dense } = own;
  const scalar = (value: number): string => graph.constant(Float32Array.of(value), []);
  const norm = (x: string): string =>
    op('LayerNormalization', [x, graph.constant(new Float32Array(width).fill(1)), weights([width], 0.1)]);
  function attend(x: string, mask?: string): string {
    const split = (perm: number[]): string =>
      op('Transpose', [op('Reshape', [dense(x, width, width), graph.integers([0, 0, heads, -1])])], { perm });
    const scores = op('Div', [
      op('MatMul', [split([0, 2, 1, 3]), split([0, 2, 3, 1])]),
      scalar(Math.sqrt(width / heads)),
    ]);
    const mixed = op('MatMul', [
      op('Softmax', [mask ? op('Add', [scores, mask]) : scores], { axis: -1 }),
      split([0, 2, 1, 3]),
    ]);
    return dense(
      op('Reshape', [op('Transpose', [mixed], { perm: [0, 2, 1, 3] }), graph.integers([0, 0, width])]),
      width,
      width,
    );
  }
  function feedForward(x: string): string {
    const y = dense(x, width, 4 * width);
    const gate = op('Add', [op('Erf', [op('Div', [y, scalar(Math.SQRT2)])]), scalar(1)]);
    return dense(op('Mul', [op('Mul', [y, gate]), scalar(0.5)]), 4 * width, width);
  }
  return { ...own, scalar, norm, attend, feedForward };
}

export function vitBase(batch: number): Uint8Array {
  const { graph, op, weights, conv, dense, finish, norm, attend, feedForward } = transformerTools(768, 12);
  const patches = op('Reshape', [
    conv(graph.input('x', [batch, 3, 224, 224]), 3, 768, 16, 16, 1, 0),
    graph.integers([0, 768, -1]),
  ]);
  const tokens = op('Concat', [weights([batch, 1, 768], 1), op('Transpose', [patches], { perm: [0, 2, 1] })], {
    axis: 1,
  });
  let x = op('Add', [tokens, weights([1, 197, 768], 0.1)]);
  for (let layer = 0; layer < 12; layer++) {
    x = op('Add', [attend(norm(x)), x]);
    x = op('Add', [feedForward(norm(x)), x]);
  }
  const first = op('Gather', [norm(x), graph.constant(BigInt64Array.of(0n), [])], { axis: 1 });
  return finish(dense(first, 768, 1000), [batch, 1000]);
}

export function miniLm(batch: number, tokens: number): Uint8Array {
  const { graph, op, weights, finish, scalar, norm, attend, feedForward } = transformerTools(384, 12);
  const words = op('Gather', [weights([30_522, 384], 1), graph.input('ids', [batch, tokens], 'int32')]);
  const mask = op('Mul', [op('Sub', [scalar(1), graph.input('mask', [batch, 1, 1, tokens])]), scalar(-10_000)]);
  let x = norm(op('Add', [words, weights([1, tokens, 384], 0.1)]));
  for (let layer = 0; layer < 6; layer++) {
    x = norm(op('Add', [attend(x, mask), x]));
    x = norm(op('Add', [feedForward(x), x]));
  }
  return finish(op('ReduceMean', [x], { axes: [1], keepdims: 0 }), [batch, 384]);
}
