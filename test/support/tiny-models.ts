import { GraphBuilder } from './graph-builder';
import { seeded, uniform } from './random';

const floats = (...values) => new Float32Array(values);

function onnx(build) {
  const graph = new GraphBuilder();
  build(graph);
  return graph.finish().bytes;
}

function echo(type) {
  return onnx((graph) => graph.output('y', graph.input('x', ['n'], type), ['n'], type));
}

/** TensorFlow.js's two files, for a network whose weights are a 3×2 matrix and two biases. */
function tfjs(name, json, [matrix, bias]) {
  const weights = [
    { name: matrix, shape: [3, 2], dtype: 'float32' },
    { name: bias, shape: [2], dtype: 'float32' },
  ];
  return {
    [`${name}/model.json`]: JSON.stringify({ ...json, weightsManifest: [{ paths: ['weights.bin'], weights }] }),
    [`${name}/weights.bin`]: new Uint8Array(floats(1, -1, 2, 0, 3, 1, 0.5, -10).buffer),
  };
}

const FLOAT = { type: 'DT_FLOAT' };
const node = (name, op, input, attr = {}) => ({ name, op, input, attr: { T: FLOAT, dtype: FLOAT, ...attr } });

/** Models small enough for a software GPU, and for working out their results by hand. */
export function tinyModels() {
  const dense = { name: 'dense', units: 2, activation: 'relu', batch_input_shape: [null, 3], dtype: 'float32' };
  return {
    // y = 2x + 1
    'affine.onnx': onnx((graph) => {
      const doubled = graph.op('Mul', [graph.input('x', ['batch', 3]), graph.constant(floats(2))]);
      graph.output('y', graph.op('Add', [doubled, graph.constant(floats(1))]), ['batch', 3]);
    }),
    // The mean of each colour
    'means.onnx': onnx((graph) => {
      const pooled = graph.op('GlobalAveragePool', [graph.input('pixels', ['batch', 3, 4, 4])]);
      graph.output('means', graph.op('Flatten', [pooled]), ['batch', 3]);
    }),
    'means-nhwc.onnx': onnx((graph) => {
      const planes = graph.op('Transpose', [graph.input('pixels', ['batch', 4, 4, 3])], { perm: [0, 3, 1, 2] });
      graph.output('means', graph.op('Flatten', [graph.op('GlobalAveragePool', [planes])]), ['batch', 3]);
    }),
    // y = x
    'echo-picture.onnx': onnx((graph) => {
      const x = graph.input('x', ['batch', 3, 'height', 'width']);
      // The compiler has no kernel for Tile, so this runs on ONNX Runtime.
      graph.output('y', graph.op('Tile', [x, graph.integers([1, 1, 1, 1])]), ['batch', 3, 'height', 'width']);
    }),
    // y = x + x, in a type that the WebGPU build of ONNX Runtime has no kernel for
    'float64.onnx': onnx((graph) => {
      const x = graph.input('x', ['n'], 'float64');
      graph.output('y', graph.op('Add', [x, x]), ['n'], 'float64');
    }),
    ...Object.fromEntries(['int64', 'string', 'bool', 'float16'].map((type) => [`echo-${type}.onnx`, echo(type)])),
    // Both give relu([x0 + 2·x1 + 3·x2 + 0.5, x2 − x0 − 10]).
    ...tfjs(
      'layers',
      {
        format: 'layers-model',
        modelTopology: {
          class_name: 'Sequential',
          config: { name: 'net', layers: [{ class_name: 'Dense', config: dense }] },
        },
      },
      ['dense/kernel', 'dense/bias'],
    ),
    ...tfjs(
      'graph',
      {
        format: 'graph-model',
        signature: { inputs: { features: { name: 'x:0' } }, outputs: { result: { name: 'relu:0' } } },
        modelTopology: {
          versions: { producer: 1 },
          node: [
            node('x', 'Placeholder', [], { shape: { shape: { dim: [{ size: '-1' }, { size: '3' }] } } }),
            node('matrix', 'Const', []),
            node('bias', 'Const', []),
            node('product', 'MatMul', ['x', 'matrix']),
            node('sum', 'BiasAdd', ['product', 'bias']),
            node('relu', 'Relu', ['sum']),
          ],
        },
      },
      ['matrix', 'bias'],
    ),
  };
}

/** For tests that would spend most of their time on a model which is not their subject. */
export function standIns() {
  return {
    // y = 2x + 1 on the compiler. `affine.onnx` needs ONNX Runtime, which takes WebKit seconds to start.
    'affine-compiled.onnx': onnx((graph) => {
      const map = graph.op('Reshape', [graph.input('x', ['batch', 3]), graph.integers([-1, 3, 1, 1])]);
      const filters = { shape: [3, 3, 1, 1], data: floats(2, 0, 0, 0, 2, 0, 0, 0, 2) };
      graph.output('y', graph.op('Flatten', [graph.conv(map, filters, floats(1, 1, 1))]), ['batch', 3]);
    }),
    // A random projection of the crop, with the shapes and names of dlib's ResNet.
    'tiny-embedder.onnx': onnx((graph) => {
      const face = graph.input('face', ['batch', 3, 150, 150]);
      const pooled = graph.op('AveragePool', [face], { kernel_shape: [15, 15], strides: [15, 15] });
      const filters = { shape: [128, 3, 10, 10], data: uniform(seeded(1), 128 * 300, -1, 1) };
      graph.output('descriptor', graph.op('Flatten', [graph.conv(pooled, filters, undefined)]), ['batch', 128]);
    }),
  };
}
