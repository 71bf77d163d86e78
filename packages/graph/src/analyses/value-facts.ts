// As much of ONNX's type inference as it takes to follow integers through a graph. A type that it tells is certain.

import { dataTypeOf } from '../element-types';
import type { DataType, Node, Subgraph } from '../graph';
import { subgraphIn, subgraphsOf } from '../nodes';
import { literalOf } from '../passes/constant-nodes';

export interface ValueFacts {
  /** A value's element type, where it is known. */
  types: Map<string, DataType | undefined>;
  /** The values that depend on the elements of the model's inputs, and not just on their shapes. */
  fed: Set<string>;
}

const set = (names: string): Set<string> => new Set(names.split(/\s+/));
/** All their inputs have the type of their output. */
const ALIKE = set('Add Sub Mul Div Mod Min Max Clip Concat MatMul BitwiseAnd BitwiseOr BitwiseXor Range');
const LIKE_FIRST = set(`Abs BitwiseNot Compress CumSum DepthToSpace Einsum Expand Flatten Gather GatherElements GatherND
  Identity Neg Pad Pow ReduceL1 ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape
  Resize ReverseSequence Scatter ScatterElements ScatterND Sign Slice SpaceToDepth Split Squeeze Tile Transpose Trilu
  Unsqueeze`);
const INDICES = set('ArgMax ArgMin NonMaxSuppression NonZero Shape Size');

/** What a graph declares, on top of what is known around it. */
export function initialFacts(graph: Subgraph, outer?: ValueFacts): ValueFacts {
  const facts = { types: new Map(outer?.types), fed: new Set(outer?.fed) };
  for (const { name, type } of [...graph.declared, ...graph.outputs, ...graph.inputs])
    facts.types.set(name, type || undefined);
  for (const { name } of graph.inputs) facts.fed.add(name);
  for (const [name, { type }] of graph.constants) {
    facts.types.set(name, type);
    facts.fed.delete(name);
  }
  return facts;
}

export function addNodeFacts(node: Node, { types, fed }: ValueFacts): void {
  const readsValues = subgraphsOf(node).length > 0 || node.inputs.some((name) => fed.has(name));
  for (const [place, name] of node.outputs.entries()) {
    if (readsValues && node.op !== 'Shape' && node.op !== 'Size') fed.add(name);
    types.set(name, types.get(name) ?? typeOf(node, place, types));
  }
}

function typeOf(node: Node, place: number, types: ValueFacts['types']): DataType | undefined {
  const { op, attributes } = node;
  const inputs = node.inputs.map((name) => types.get(name));
  const givenBy = (body: string, index: number): DataType | undefined =>
    subgraphIn(attributes[body])?.outputs[index]?.type || undefined;
  if (ALIKE.has(op)) return inputs.find(Boolean);
  if (LIKE_FIRST.has(op)) return inputs[0];
  if (INDICES.has(op)) return 'int64';
  switch (op) {
    case 'Cast':
      return dataTypeOf(Number(attributes.to));
    case 'CastLike':
      return inputs[1];
    case 'Where':
      return inputs[1] ?? inputs[2];
    case 'OneHot':
      return inputs[2];
    case 'TopK':
    case 'Unique':
      return place === 0 ? inputs[0] : 'int64';
    case 'MatMulInteger':
    case 'ConvInteger':
      return 'int32';
    case 'Constant':
    case 'ConstantOfShape':
      return literalOf(Object.values(attributes)[0])?.type;
    case 'If':
      return givenBy('then_branch', place);
    case 'Loop':
      return givenBy('body', place + 1);
    case 'Scan':
      return givenBy('body', place);
  }
  return undefined;
}
