import { picture } from '../../../../test/oracles/vision/tools';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { writeOnnx } from '../../src/onnx/write';

export function onnx(build, metadata = {}) {
  const graph = new GraphBuilder();
  build(graph);
  return writeOnnx({ ...graph.toGraph(), metadata });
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
