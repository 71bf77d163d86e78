import * as ort from 'onnxruntime-node';
import { writeOnnx } from '../../../formats/src/onnx/write';
import { GraphBuilder } from '../../src/builder';

export function build(write, changes = {}) {
  const builder = new GraphBuilder();
  write(builder);
  return { ...builder.toGraph(), ...changes };
}

export const opsOf = ({ nodes }) => nodes.map(({ op }) => op);
export const floats = (shape, values) => new ort.Tensor(Float32Array.from(values), shape);

/** The elements of the output `y`, from ONNX Runtime with none of its own rewrites. */
export async function run(graph, feeds) {
  const options = { intraOpNumThreads: 1, graphOptimizationLevel: 'disabled', logSeverityLevel: 3 };
  const session = await ort.InferenceSession.create(writeOnnx(graph), options);
  const { y } = await session.run(feeds).finally(() => session.release());
  return [...y.data];
}
