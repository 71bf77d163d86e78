import { constantOf } from '../constants';
import { ONNX_TYPES } from '../element-types';
import type { Attribute, Constant, Graph, Node } from '../graph';
import { decodeElements } from '../tensor/bytes';

function widened(constant: Constant): Constant {
  const { type, shape, bytes } = constant;
  return type === 'float16' && bytes ? constantOf('float32', shape, decodeElements(type, bytes)) : constant;
}

function widenedAttribute({ op }: Node, name: string, value: Attribute): Attribute {
  if (op === 'Cast' && name === 'to' && value === ONNX_TYPES.float16) return ONNX_TYPES.float32;
  return typeof value === 'object' && 'tensor' in value ? { tensor: widened(value.tensor) } : value;
}

/** Computes in float32 what the graph computes in float16, which processors have no arithmetic for. Subgraphs stay. */
export function widenFloat16(graph: Graph): Graph {
  const [inputs = [], outputs = []] = [graph.inputs, graph.outputs].map((values) =>
    values.map((value) => (value.type === 'float16' ? { ...value, type: 'float32' as const } : value)),
  );
  const constants = new Map([...graph.constants].map(([name, constant]) => [name, widened(constant)]));
  const nodes = graph.nodes.map((node) => {
    const entries = Object.entries(node.attributes).map(([name, value]) => [name, widenedAttribute(node, name, value)]);
    return { ...node, attributes: Object.fromEntries(entries) };
  });
  return { ...graph, inputs, outputs, constants, nodes, declared: [] };
}
