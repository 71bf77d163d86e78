import { ARRAY_OF } from '@inferloom/core';
import type { GraphBuilder } from '../builder';
import type { Graph, Node } from '../graph';
import { soleReadersOf } from '../nodes';
import { replaceNodes } from '../passes/replace-nodes';
import type { Grid, Observed } from './calibrate';
import { channelFinder, channelsOf, type Layer } from './layers';

/** Activations are uint8, from 0 to this. */
const TOP_CODE = 255;
/** Half of int8's range: x86 adds pairs of products in 16 bits, and wider weights could saturate them. */
const MAX_WEIGHT = 64;
/** A filter of tiny weights gets a coarser scale, so that its bias still fits 32 bits. */
const MAX_BIAS = 2 ** 30;

/**
 * The engine that the copy is laid out for. Each runs the other's too. The compiler needs only the inputs of dense
 * layers rounded. ONNX Runtime does a layer in integers only if its output is rounded as well, which loses more.
 */
export type Layout = 'compiled' | 'onnxruntime';

const groupsOf = ({ attributes }: Node): number => Number(attributes.group ?? 1);

/** A depthwise layer has few weights and little work, and suffers most from rounding. */
export function layersToRound(layers: Layer[], layout: Layout): Layer[] {
  const isDepthwise = ({ node, shape }: Layer): boolean => shape[1] === 1 && groupsOf(node) > 1;
  return layout === 'compiled' ? layers.filter((layer) => !isDepthwise(layer)) : layers;
}

/** The values to hold in eight bits. An output is rounded after the activation that follows it. */
export function valuesToRound(graph: Graph, layers: Layer[], layout: Layout): string[] {
  const readers = soleReadersOf(graph);
  const activated = (name: string): string => {
    const next = readers.get(name);
    return next && ['Relu', 'Clip'].includes(next.op) ? (next.outputs[0] as string) : name;
  };
  const inputs = layers.map(({ node }) => node.inputs[0] as string);
  if (layout === 'compiled') return [...new Set(inputs)];
  // What leads to no further layer is a result, and keeps its precision.
  const leadsOn = new Set(inputs);
  for (const node of graph.nodes.toReversed())
    if (node.outputs.some((name) => leadsOn.has(name))) for (const name of node.inputs) leadsOn.add(name);
  const outputs = layers.map(({ node }) => activated(node.outputs[0] as string)).filter((name) => leadsOn.has(name));
  return [...new Set([...inputs, ...outputs])];
}

/** Puts QuantizeLinear and DequantizeLinear after each observed value, and gives the layers integer weights. */
export function rewrite(graph: Graph, layers: Layer[], observed: Map<string, Observed>): Graph {
  const grids = new Map([...observed].map(([name, seen]) => [name, seen.bestGrid(TOP_CODE)]));
  const layerOf = new Map(layers.map((layer) => [layer.node, layer]));
  const rounded = new Map<string, string>();

  function round(builder: GraphBuilder, name: string): string {
    const grid = grids.get(name);
    if (grid && !rounded.has(name)) {
      const onGrid = [
        builder.constant(Float32Array.of(grid.scale), []),
        builder.constant(Uint8Array.of(grid.zero), [], 'uint8'),
      ];
      rounded.set(name, builder.op('DequantizeLinear', [builder.op('QuantizeLinear', [name, ...onGrid]), ...onGrid]));
    }
    return rounded.get(name) ?? name;
  }

  return replaceNodes(graph, (node, builder) => {
    const [layer, [input = '']] = [layerOf.get(node), node.inputs];
    const inputs = node.inputs.map((name) => round(builder, name));
    if (!layer) return { ...node, inputs };
    const weights = roundWeights(builder, layer, grids.get(input) as Grid, (observed.get(input) as Observed).means);
    return { ...node, inputs: [inputs[0] as string, ...weights] };
  });
}

/** Gives the layer's weights and bias, as they are dequantised from its integers. */
function roundWeights(builder: GraphBuilder, layer: Layer, input: Grid, means: Float64Array): string[] {
  const { shape, axis, weights, bias } = layer;
  const [channels, channelOf] = [channelsOf(layer), channelFinder(layer)];
  const largest = new Float32Array(channels);
  for (let i = 0; i < weights.length; i++)
    largest[channelOf(i)] = Math.max(largest[channelOf(i)] as number, Math.abs(weights[i] as number));
  const scales = largest.map((most, c) =>
    Math.max(most / MAX_WEIGHT, Math.abs(bias?.[c] ?? 0) / input.scale / MAX_BIAS, 1e-20),
  );

  const codes = new Int8Array(weights.length);
  // Rounding shifts each channel's mean by its errors times the inputs' means. The bias corrects for that.
  const drift = new Float64Array(channels);
  const inputOf = inputFinder(layer);
  for (let i = 0; i < weights.length; i++) {
    const [weight, channel] = [weights[i] as number, channelOf(i)];
    const code = Math.round(weight / (scales[channel] as number));
    codes[i] = code;
    (drift[channel] as number) += (code * (scales[channel] as number) - weight) * (means[inputOf(i)] as number);
  }

  const dequantise = (data: Int8Array | Int32Array, lengths: number[], by: Float32Array, along: number): string => {
    const type = data instanceof Int8Array ? 'int8' : 'int32';
    const zeros = builder.constant(new ARRAY_OF[type](channels), [channels], type);
    const operands = [builder.constant(data, lengths, type), builder.constant(by), zeros];
    return builder.op('DequantizeLinear', operands, { axis: along });
  };
  if (!bias) return [dequantise(codes, shape, scales, axis)];
  const biasScales = scales.map((scale) => scale * input.scale);
  const biasCodes = Int32Array.from(bias, (value, c) =>
    Math.round((value - (drift[c] as number)) / (biasScales[c] as number)),
  );
  return [dequantise(codes, shape, scales, axis), dequantise(biasCodes, [channels], biasScales, 0)];
}

/** Gives the input channel that each weight meets, by its index. */
function inputFinder({ node, shape, axis, weights }: Layer): (index: number) => number {
  const [rows, columns] = shape as [number, number];
  if (axis === 1) return (index) => Math.floor(index / columns);
  const area = weights.length / rows / columns;
  const groupSize = weights.length / groupsOf(node);
  return (index) => Math.floor(index / groupSize) * columns + (Math.floor(index / area) % columns);
}
