// As much of ONNX's type inference as it takes to follow integers through a graph. A type that it tells is certain.

import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { attributeOf } from './draft';
import { isStandard } from './graph';
import type { Graph, Node } from './onnx_pb';

export interface ValueFacts {
  /** ONNX's number for a value's element type, where it is known. */
  types: Map<string, number | undefined>;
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
export function learnStart(graph: Graph, outer?: ValueFacts): ValueFacts {
  const facts = { types: new Map(outer?.types), fed: new Set(outer?.fed) };
  for (const { name, type } of [...graph.valueInfo, ...graph.output, ...graph.input])
    facts.types.set(name, type?.tensorType?.elemType || undefined);
  for (const { name } of graph.input) facts.fed.add(name);
  for (const { name, dataType } of graph.initializer) {
    facts.types.set(name, dataType);
    facts.fed.delete(name);
  }
  return facts;
}

export function learnFrom(node: Node, { types, fed }: ValueFacts): void {
  const readsValues = node.attribute.some(({ g }) => g) || node.input.some((name) => fed.has(name));
  for (const [place, name] of node.output.entries()) {
    if (readsValues && node.opType !== 'Shape' && node.opType !== 'Size') fed.add(name);
    types.set(name, types.get(name) ?? (isStandard(node) ? typeOf(node, place, types) : undefined));
  }
}

function typeOf(node: Node, place: number, types: ValueFacts['types']): number | undefined {
  const { opType } = node;
  const inputs = node.input.map((name) => types.get(name));
  const givenBy = (body: string, index: number): number | undefined =>
    attributeOf(node, body)?.g?.output[index]?.type?.tensorType?.elemType || undefined;
  if (ALIKE.has(opType)) return inputs.find(Boolean);
  if (LIKE_FIRST.has(opType)) return inputs[0];
  if (INDICES.has(opType)) return ONNX_TYPES.int64;
  switch (opType) {
    case 'Cast':
      return Number(attributeOf(node, 'to')?.i);
    case 'CastLike':
      return inputs[1];
    case 'Where':
      return inputs[1] ?? inputs[2];
    case 'OneHot':
      return inputs[2];
    case 'TopK':
    case 'Unique':
      return place === 0 ? inputs[0] : ONNX_TYPES.int64;
    case 'MatMulInteger':
    case 'ConvInteger':
      return ONNX_TYPES.int32;
    case 'Constant':
    case 'ConstantOfShape':
      return node.attribute[0]?.name.startsWith('value_int') ? ONNX_TYPES.int64 : node.attribute[0]?.t?.dataType;
    case 'If':
      return givenBy('then_branch', place);
    case 'Loop':
      return givenBy('body', place + 1);
    case 'Scan':
      return givenBy('body', place);
  }
  return undefined;
}
