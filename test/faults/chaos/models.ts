import { GraphBuilder } from '../../support/graph-builder';

/** Half a megabyte of `doc_string` (field 6), so that a download and a write to the cache have a middle. */
const PADDING = Buffer.concat([Buffer.of(0x32, 0x80, 0x80, 0x20), Buffer.alloc(2 ** 19, ' ')]);

/** factor × the mean of each colour + term. The compiler has no `Where`, so with that only ONNX Runtime runs it. */
function onnx(factor, term, hasWhere = false) {
  const graph = new GraphBuilder();
  const scalar = (value) => graph.constant(Float32Array.of(value));
  let pixels = graph.input('pixels', ['batch', 3, 4, 4]);
  if (hasWhere) pixels = graph.op('Where', [graph.op('Less', [pixels, scalar(0)]), scalar(0), pixels]);
  const scaled = graph.op('Add', [graph.op('Mul', [pixels, scalar(factor)]), scalar(term)]);
  graph.output('y', graph.op('Flatten', [graph.op('GlobalAveragePool', [scaled])]), ['batch', 3]);
  return Buffer.concat([graph.finish().bytes, PADDING]);
}

/** The same, for TensorFlow.js. */
function tfjs(name, factor, term) {
  const layers = [
    { class_name: 'GlobalAveragePooling2D', config: { name: `${name}-pool`, batch_input_shape: [null, 4, 4, 3] } },
    { class_name: 'Dense', config: { name, units: 3 } },
  ];
  const weights = [
    { name: `${name}/kernel`, shape: [3, 3], dtype: 'float32' },
    { name: `${name}/bias`, shape: [3], dtype: 'float32' },
  ];
  const json = {
    format: 'layers-model',
    modelTopology: { class_name: 'Sequential', config: { name: `${name}-net`, layers } },
    weightsManifest: [{ paths: ['weights.bin'], weights }],
  };
  const values = Float32Array.of(factor, 0, 0, 0, factor, 0, 0, 0, factor, term, term, term);
  return { [`${name}/model.json`]: JSON.stringify(json), [`${name}/weights.bin`]: Buffer.from(values.buffer) };
}

export const FILES = {
  'means.onnx': onnx(1, 0),
  'affine.onnx': onnx(2, 1),
  'affine-uncompiled.onnx': onnx(2, 1, true),
  ...tfjs('means', 1, 0),
  ...tfjs('affine', 2, 1),
};

/** The files of the pipeline's two models. */
export const PAIRS = {
  onnx: ['means.onnx', 'affine.onnx'],
  twoEngines: ['means.onnx', 'affine-uncompiled.onnx'],
  tfjs: ['means/model.json', 'affine/model.json'],
};
