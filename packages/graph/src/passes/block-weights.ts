// Weights that are quantised in blocks: DequantizeLinear with a `block_size`, from opset 21.
import { sizeOf } from '@inferloom/core';
import { elementsOf, numbersOf } from '../constants';
import type { Constant, Graph, Node } from '../graph';
import { attributesOf } from '../nodes';

/** Makes a float32 constant of what is dequantised from 8-bit blocks. It stays packed until it is read. */
export function foldBlockWeights(graph: Graph): Graph {
  const constants = new Map(graph.constants);
  const nodes = graph.nodes.filter((node) => {
    if (node.op !== 'DequantizeLinear' && node.op !== 'Reshape') return true;
    const operands = node.inputs.filter(Boolean).map((name) => constants.get(name));
    if (!operands.every((each) => each !== undefined)) return true;
    const weights = node.op === 'Reshape' ? reshaped(operands) : dequantised(node, operands);
    if (weights) constants.set(node.outputs[0] ?? '', weights);
    return !weights;
  });
  return nodes.length === graph.nodes.length ? graph : { ...graph, nodes, constants };
}

function dequantised(node: Node, [codes, scales, zeros]: Constant[]): Constant | undefined {
  const { axis: given = 1, block_size: size = 0 } = attributesOf<{ axis: number; block_size: number }>(node);
  if (!codes || scales?.type !== 'float32' || !(size >= 1)) return undefined;
  const { type, shape } = codes;
  const axis = given < 0 ? given + shape.length : given;
  const length = shape[axis] ?? 0;
  if (length === 0 || (type !== 'int8' && type !== 'uint8') || (zeros ?? codes).type !== type) return undefined;
  const fits = (each: Constant): boolean =>
    String(each.shape) === String(shape.with(axis, Math.ceil(length / size))) && elementsOf(each) !== undefined;
  if (!elementsOf(codes) || !fits(scales) || (zeros && !fits(zeros))) return undefined;
  return { type: 'float32', shape, blocks: { codes, scales, zeros, axis, size } };
}

function reshaped([packed, lengths]: Constant[]): Constant | undefined {
  const shape = packed?.blocks && numbersOf(lengths);
  const isPlain = shape?.every((length) => length > 0) && sizeOf(shape) === sizeOf(packed?.shape ?? []);
  return isPlain ? { ...(packed as Constant), shape: shape as number[] } : undefined;
}
