import { writeOnnx } from '../../packages/formats/src/onnx/write';
import { GraphBuilder as Builder } from '../../packages/graph/src/builder';

/** Makes models for tests. The result of `finish` opens on an engine, and its `bytes` are the graph as an ONNX file. */
export class GraphBuilder extends Builder {
  finish() {
    const graph = this.toGraph();
    return Object.defineProperty(super.finish(), 'bytes', { get: () => writeOnnx(graph) });
  }
}
