import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import { GraphBuilder } from '../../packages/formats/src/onnx/graph-builder';
import { ModelSchema, ValueSchema } from '../../packages/formats/src/onnx/onnx_pb';
import { seeded, uniform } from './random';

/** Channels and stride of each depthwise and pointwise pair. */
const PAIRS = [
  [64, 1],
  [128, 2],
  [128, 1],
  [256, 2],
  [256, 1],
  [512, 2],
  ...Array(5).fill([512, 1]),
  [1024, 2],
  [1024, 1],
];

/**
 * SFace's layers with seeded random weights, and the habits of its MXNet export: a fixed batch,
 * unfolded batch norm, dropout, and weights that are listed as inputs too. It recognises nobody.
 */
export function sfaceTwin(): Uint8Array {
  const random = seeded(2021);
  const graph = new GraphBuilder();
  const constant = (shape, least, most) =>
    graph.constant(
      uniform(
        random,
        shape.reduce((a, b) => a * b),
        least,
        most,
      ),
      shape,
    );
  const batchNorm = (x, channels) =>
    graph.op(
      'BatchNormalization',
      [
        x,
        ...[
          [0.9, 1.1],
          [-0.02, 0.02],
          [-0.02, 0.02],
          [0.9, 1.1],
        ].map(([least, most]) => constant([channels], least, most)),
      ],
      { epsilon: { float: 1e-3 } },
    );
  const unit = (x, inputs, outputs, side, stride, group) => {
    const fanIn = (inputs / group) * side * side;
    const bound = Math.sqrt(4.5 / fanIn);
    const filters = {
      shape: [outputs, inputs / group, side, side],
      data: uniform(random, outputs * fanIn, -bound, bound),
    };
    const normalised = batchNorm(graph.conv(x, filters, undefined, { stride, pad: side >> 1, group }), outputs);
    return graph.op('PRelu', [normalised, constant([outputs, 1, 1], 0.4, 0.8)]);
  };

  const centred = graph.op('Sub', [graph.input('data', [1, 3, 112, 112]), constant([1], 127.5, 127.5)]);
  let x = unit(graph.op('Mul', [centred, constant([1], 1 / 128, 1 / 128)]), 3, 32, 3, 1, 1);
  let channels = 32;
  for (const [outputs, stride] of PAIRS) {
    x = unit(unit(x, channels, channels, 3, stride, channels), channels, outputs, 1, 1, 1);
    channels = outputs;
  }
  const flat = graph.op('Flatten', [graph.op('Dropout', [batchNorm(x, channels)])]);
  const dense = graph.op('Gemm', [flat, constant([128, 50176], -0.01, 0.01), constant([128], -0.01, 0.01)], {
    transB: 1,
  });
  graph.output('fc1', batchNorm(dense, 128), [1, 128]);
  return listWeightsAsInputs(graph.finish().bytes);
}

function listWeightsAsInputs(bytes) {
  const model = fromBinary(ModelSchema, bytes);
  for (const { name, dataType, dims } of model.graph.initializer) {
    const dim = dims.map((value) => ({ size: { case: 'dimValue', value } }));
    model.graph.input.push(create(ValueSchema, { name, type: { tensorType: { elemType: dataType, shape: { dim } } } }));
  }
  return toBinary(ModelSchema, model);
}
