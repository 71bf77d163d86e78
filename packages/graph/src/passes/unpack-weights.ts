import type { Graph } from '../graph';
import { foldBlockWeights } from './block-weights';
import { replaceNodes } from './replace-nodes';

/**
 * Makes constants of the weights of convolutions and dense layers that are quantised in blocks. ONNX Runtime would
 * unpack them again on every run, and could fold nothing into them. It has a kernel of its own for those of a MatMul.
 */
export function unpackWeights(graph: Graph): Graph {
  const folded = foldBlockWeights(graph);
  if (folded === graph) return graph;
  const unpacked = new Map<string, string>();
  return replaceNodes(graph, (node, builder) => {
    if (!/^(Conv|ConvTranspose|Gemm)$/.test(node.op)) return node;
    for (const name of node.inputs) {
      const weights = folded.constants.get(name);
      if (weights?.blocks && !unpacked.has(name)) unpacked.set(name, builder.addConstant(weights));
    }
    if (!node.inputs.some((name) => unpacked.has(name))) return node;
    return { ...node, inputs: node.inputs.map((name) => unpacked.get(name) ?? name) };
  });
}
