import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import { picture } from '../../../../test/oracles/vision/tools';
import { GraphBuilder } from '../../src/onnx/graph-builder';
import { EntrySchema, ModelSchema } from '../../src/onnx/onnx_pb';

export function onnx(build, metadata = {}) {
  const graph = new GraphBuilder();
  build(graph);
  const model = fromBinary(ModelSchema, graph.finish().bytes);
  model.metadataProps = Object.entries<string>(metadata).map(([key, value]) => create(EntrySchema, { key, value }));
  return toBinary(ModelSchema, model);
}

/** Its logits are the means of the three colours, and `ending` names the operators that follow. */
export const classifier = (ending = [], metadata = {}) =>
  onnx((graph) => {
    const means = graph.op('Flatten', [graph.op('GlobalAveragePool', [graph.input('x', ['n', 3, 4, 4])])]);
    const logits = graph.op('Gemm', [means, graph.constant(Float32Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1), [3, 3])]);
    const last = ending.reduce((value, op) => graph.op(op, [value]), logits);
    graph.output('y', last, ['n', 3]);
  }, metadata);

export const plain = (width, height, colour) => picture(Array(height).fill(Array(width).fill(colour)));
