import type { OnnxProgram } from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { attributeOf, Draft, edited } from './draft';
import type { Node } from './onnx_pb';

/** A copy in which each reader of an int8 constant, or of what is dequantised from one, has its own. */
export function withUnsharedInt8(program: OnnxProgram): OnnxProgram {
  const draft = new Draft(program);
  const { graph } = draft;
  const tensors = new Map(
    graph.initializer.filter(({ dataType }) => dataType === ONNX_TYPES.int8).map((each) => [each.name, each]),
  );
  const makers = new Map<string, Node>();
  const nodes: Node[] = [];
  function copyOf(original: string): string {
    const [tensor, maker] = [tensors.get(original), makers.get(original)];
    const name = tensor || maker ? draft.name(`${original}_${nodes.length}`) : original;
    if (tensor) graph.initializer.push(edited(tensor, { name }));
    // A node's own name is among its unknown fields, and no two may share one.
    if (maker) nodes.push(edited(maker, { input: maker.input.map(copyOf), output: [name], $unknown: [] }));
    return name;
  }
  for (const node of graph.node) {
    const [[first = ''], [output = '']] = [node.input, node.output];
    const isConstant = node.opType === 'Constant' && attributeOf(node, 'value')?.t?.dataType === ONNX_TYPES.int8;
    if (isConstant || (node.opType === 'DequantizeLinear' && (tensors.has(first) || makers.has(first))))
      makers.set(output, node);
    else node.input = node.input.map(copyOf);
    nodes.push(node);
  }
  graph.node = nodes;
  return draft.toProgram();
}
