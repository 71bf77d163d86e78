import { sizeOf } from '@inferloom/core';
import { numbersOf } from '../constants';
import { ONNX_TYPES } from '../element-types';
import type { Dimension, Graph, Node } from '../graph';
import { attributesOf, localName } from '../nodes';
import { replaceNodes } from './replace-nodes';

/** A free side is taken to be this long, and a map to be large above so many pixels. */
const [FREE_SIDE, LARGE] = [4096, 2 ** 18];
const GIVES_INTEGERS = /^(Shape|Size|Arg|NonZero|TopK|QuantizeLinear|DynamicQuantize)/;

/** The channels are the shortest side, wherever they lie. */
function pixelsOf(shape: Dimension[]): number {
  const sides = shape.slice(-3).map((side) => (typeof side === 'number' && side) || FREE_SIDE);
  return sizeOf(sides.sort((a, b) => b - a).slice(0, 2));
}

/** The means and sums whose input may be a large map of floats, going by the strides on the way from an image. */
function largeMeans(graph: Graph): Node[] {
  const images = graph.inputs.filter(({ shape }) => shape?.length === 3 || shape?.length === 4);
  const pixels = new Map(images.map(({ name, shape = [] }) => [name, pixelsOf(shape)]));
  const floats = new Set(images.filter(({ type }) => type === 'float32').map(({ name }) => name));
  const most = Math.max(...pixels.values());
  return graph.nodes.filter((node) => {
    const [op, { inputs, outputs, attributes }] = [localName(node), node];
    const given = Math.max(0, ...inputs.map((name) => pixels.get(name) ?? 0));
    const shrunk = given / (Array.isArray(attributes.strides) ? sizeOf(attributes.strides) : 1);
    const grows = given > 0 && /^(Resize|Upsample|ConvTranspose|DepthToSpace)$/.test(op);
    const isFloat =
      op === 'Cast'
        ? attributes.to === ONNX_TYPES.float32
        : op === 'DequantizeLinear' || (inputs.some((name) => floats.has(name)) && !GIVES_INTEGERS.test(op));
    const isOverAll = /^(Global|Reduce)/.test(op) && !inputs[1] && attributes.axes === undefined;
    for (const name of outputs) {
      pixels.set(name, isOverAll ? 1 : grows ? most : shrunk);
      if (isFloat) floats.add(name);
    }
    return /^(GlobalAveragePool|ReduceMean|ReduceSum)$/.test(node.op) && isFloat && given > LARGE;
  });
}

/** The axes of a mean but for one, as far as they are known at load. With none listed it is over all, so over the last. */
function spareAxes(node: Node, { constants }: Graph): number[] {
  if (node.op === 'GlobalAveragePool') return [-1];
  if (node.inputs[1]) return numbersOf(constants.get(node.inputs[1]))?.slice(1) ?? [];
  const { axes, noop_with_empty_axes: isNoop } = attributesOf<{ axes: number[]; noop_with_empty_axes: number }>(node);
  return Array.isArray(axes) ? axes.slice(1) : isNoop ? [] : [-1];
}

/**
 * Takes each mean or sum of a large map one axis at a time. ONNX Runtime adds all of its pixels into a float, which stops
 * growing as it should: 12 million times 100 has a mean of 97 there, or of 113.
 */
export function splitLargeMeans(graph: Graph): Graph {
  const axesOf = new Map(largeMeans(graph).map((node) => [node, spareAxes(node, graph)]));
  if (axesOf.size === 0) return graph;
  return replaceNodes(graph, (node, builder) => {
    const axes = axesOf.get(node) ?? [];
    if (axes.length === 0) return node;
    const op = node.op === 'ReduceSum' ? 'ReduceSum' : 'ReduceMean';
    // From these versions on, the axes are an input.
    const isInput = graph.opset >= (op === 'ReduceSum' ? 13 : 18);
    const reduced = axes.reduce(
      (value, axis) =>
        isInput ? builder.op(op, [value, builder.integers([axis])]) : builder.op(op, [value], { axes: [axis] }),
      node.inputs[0] as string,
    );
    return { ...node, inputs: node.inputs.with(0, reduced) };
  });
}
