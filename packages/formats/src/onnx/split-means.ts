import { create } from '@bufbuild/protobuf';
import { type OnnxProgram, sizeOf } from '@inferloom/core';
import { attributeOf, Draft } from './draft';
import { decodeGraph, isStandard, type PlainGraph } from './graph';
import { AttributeSchema, type Node } from './onnx_pb';
import { modelOf } from './program';

/** A free side is taken to be this long, and a map to be large above so many pixels. */
const [FREE_SIDE, LARGE] = [4096, 2 ** 18];
const [FLOAT, INTS] = [1n, 7];
const GIVES_INTEGERS = /^(Shape|Size|Arg|NonZero|TopK|QuantizeLinear|DynamicQuantize)/;

/** The means and sums whose input may be a large map of floats, going by the strides on the way from a picture. */
function largeMeans({ inputs }: OnnxProgram, nodes: Node[]): Node[] {
  const pictures = inputs.filter(({ shape }) => shape?.length === 3 || shape?.length === 4);
  const pixelsOf = (shape: readonly (number | null)[]): number =>
    // The channels are the shortest side, wherever they lie.
    sizeOf(
      shape
        .slice(-3)
        .map((side) => side || FREE_SIDE)
        .sort((a, b) => b - a)
        .slice(0, 2),
    );
  const pixels = new Map(pictures.map(({ name, shape }) => [name, pixelsOf(shape ?? [])]));
  const floats = new Set(pictures.filter(({ type }) => type === 'float32').map(({ name }) => name));
  const most = Math.max(...pixels.values());
  return nodes.filter((node) => {
    const { opType, input, output } = node;
    const given = Math.max(0, ...input.map((name) => pixels.get(name) ?? 0));
    const isMean = isStandard(node) && /^(GlobalAveragePool|ReduceMean|ReduceSum)$/.test(opType);
    const shrunk = given / sizeOf(attributeOf(node, 'strides')?.ints.map(Number) ?? []);
    const grows = given > 0 && /^(Resize|Upsample|ConvTranspose|DepthToSpace)$/.test(opType);
    const isFloat =
      opType === 'Cast'
        ? attributeOf(node, 'to')?.i === FLOAT
        : opType === 'DequantizeLinear' || (input.some((name) => floats.has(name)) && !GIVES_INTEGERS.test(opType));
    const isOverAll =
      /^(Global|Reduce)/.test(opType) && !input[1] && !node.attribute.some(({ name }) => name === 'axes');
    for (const name of output) {
      pixels.set(name, isOverAll ? 1 : grows ? most : shrunk);
      if (isFloat) floats.add(name);
    }
    return isMean && isFloat && given > LARGE;
  });
}

/** The axes of a mean but for one, as far as they are known at load. With none listed it is over all, so over the last. */
function spareAxes(node: Node, { constant }: PlainGraph): bigint[] {
  if (node.opType === 'GlobalAveragePool') return [-1n];
  if (node.input[1]) return Array.from(constant(node.input[1])?.data ?? [], BigInt).slice(1);
  return attributeOf(node, 'axes')?.ints.slice(1) ?? (attributeOf(node, 'noop_with_empty_axes')?.i ? [] : [-1n]);
}

/**
 * Takes each mean or sum of a large map one axis at a time. ONNX Runtime adds all of its pixels into a float, which stops
 * growing as it should: 12 million times 100 has a mean of 97 there, or of 113.
 */
export function splitLargeMeans(program: OnnxProgram): OnnxProgram {
  const means = largeMeans(program, modelOf(program).graph?.node ?? []);
  if (means.length === 0) return program;
  const graph = decodeGraph(program);
  const axes = new Map(means.map((node) => [node.output[0], spareAxes(node, graph)]));
  if ([...axes.values()].flat().length === 0) return program;
  const draft = new Draft(program);
  function along(op: string, input: string, axis: bigint): Node {
    const output = draft.name(`${input}_mean`);
    // From these versions on, the axes are an input.
    if (graph.opset < (op === 'ReduceSum' ? 13 : 18))
      return draft.node(op, [input], output, [create(AttributeSchema, { name: 'axes', type: INTS, ints: [axis] })]);
    return draft.node(op, [input, draft.addConstant(`${output}_axes`, 'int64', [1], BigInt64Array.of(axis))], output);
  }
  draft.graph.node = draft.graph.node.flatMap((node) => {
    const before = (axes.get(node.output[0]) ?? []).map((axis) => {
      const mean = along(node.opType === 'ReduceSum' ? 'ReduceSum' : 'ReduceMean', node.input[0] as string, axis);
      node.input[0] = mean.output[0] as string;
      return mean;
    });
    return [...before, node];
  });
  const { inputs, outputs, batched } = program;
  return Object.assign(draft.toProgram(), { inputs, outputs, batched });
}
