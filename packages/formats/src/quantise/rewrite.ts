import { attributeOf, type Draft, edited, intAttribute } from '../onnx/draft';
import type { Node } from '../onnx/onnx_pb';
import type { Grid, Observed } from './calibrate';
import { channelFinder, channelsOf, type Layer } from './layers';

/** Activations are uint8, from 0 to this. */
const TOP_CODE = 255;
/** Half of int8's range: x86 adds pairs of products in 16 bits, and wider weights could saturate them. */
const MOST_WEIGHT = 64;
/** A filter of nearly nothing gets a coarser scale, so that its bias still fits 32 bits. */
const MOST_BIAS = 2 ** 30;

/**
 * The engine that the copy is laid out for. Each runs the other's too. The compiler needs only the inputs of dense
 * layers rounded. ONNX Runtime does a layer in integers only if its output is rounded as well, which loses more.
 */
export type Layout = 'compiled' | 'onnxruntime';

/** A depthwise layer has few weights and little work, and suffers most from rounding. */
export function layersToRound(layers: Layer[], layout: Layout): Layer[] {
  const isDepthwise = ({ node, shape }: Layer): boolean => shape[1] === 1 && (attributeOf(node, 'group')?.i ?? 1n) > 1n;
  return layout === 'compiled' ? layers.filter((layer) => !isDepthwise(layer)) : layers;
}

/** The values to hold in eight bits. An output is rounded after the activation that follows it. */
export function valuesToRound(draft: Draft, layers: Layer[], layout: Layout): string[] {
  const readers = draft.soleReaders();
  const activated = (name: string): string => {
    const next = readers.get(name);
    return next && ['Relu', 'Clip'].includes(next.opType) ? (next.output[0] as string) : name;
  };
  const inputs = layers.map(({ node }) => node.input[0] as string);
  if (layout === 'compiled') return [...new Set(inputs)];
  // What leads to no further layer is a result, and keeps its precision.
  const leadsOn = new Set(inputs);
  for (const { input, output } of draft.graph.node.toReversed())
    if (output.some((name) => leadsOn.has(name))) for (const name of input) leadsOn.add(name);
  const outputs = layers.map(({ node }) => activated(node.output[0] as string)).filter((name) => leadsOn.has(name));
  return [...new Set([...inputs, ...outputs])];
}

/** Puts QuantizeLinear and DequantizeLinear after each observed value, and gives the layers integer weights. */
export function rewrite(draft: Draft, layers: Layer[], observed: Map<string, Observed>): void {
  const grids = new Map([...observed].map(([name, seen]) => [name, seen.bestGrid(TOP_CODE)]));
  const constants = layers.flatMap((layer) => {
    const input = layer.node.input[0] as string;
    return roundWeights(draft, layer, grids.get(input) as Grid, (observed.get(input) as Observed).means);
  });

  const rounded = new Map<string, string>();
  const round = (name: string): Node[] => {
    const grid = grids.get(name);
    if (!grid) return [];
    const onGrid = [
      draft.addConstant(`${name}_scale`, 'float32', [], Float32Array.of(grid.scale)),
      draft.addConstant(`${name}_zero`, 'uint8', [], Uint8Array.of(grid.zero)),
    ];
    const [codes, result] = [draft.name(`${name}_codes`), draft.name(`${name}_rounded`)];
    rounded.set(name, result);
    return [
      draft.node('QuantizeLinear', [name, ...onGrid], codes),
      draft.node('DequantizeLinear', [codes, ...onGrid], result),
    ];
  };
  draft.graph.node = [
    ...constants,
    ...draft.graph.input.flatMap(({ name }) => round(name)),
    ...draft.graph.node.flatMap((node) => [
      edited(node, { input: node.input.map((name) => rounded.get(name) ?? name) }),
      ...node.output.flatMap(round),
    ]),
  ];
}

/** Gives the nodes that turn the layer's integers back into its weights and bias. */
function roundWeights(draft: Draft, layer: Layer, input: Grid, means: Float64Array): Node[] {
  const { node, shape, axis, weights, bias } = layer;
  const [channels, channelOf] = [channelsOf(layer), channelFinder(layer)];
  const largest = new Float32Array(channels);
  for (let i = 0; i < weights.length; i++)
    largest[channelOf(i)] = Math.max(largest[channelOf(i)] as number, Math.abs(weights[i] as number));
  const scales = largest.map((most, c) =>
    Math.max(most / MOST_WEIGHT, Math.abs(bias?.[c] ?? 0) / input.scale / MOST_BIAS, 1e-20),
  );

  const codes = new Int8Array(weights.length);
  // Rounding moves each channel's mean by its errors times the inputs' means. The bias takes that back.
  const drift = new Float64Array(channels);
  const inputOf = inputFinder(layer);
  for (let i = 0; i < weights.length; i++) {
    const [weight, channel] = [weights[i] as number, channelOf(i)];
    const code = Math.round(weight / (scales[channel] as number));
    codes[i] = code;
    (drift[channel] as number) += (code * (scales[channel] as number) - weight) * (means[inputOf(i)] as number);
  }

  const dequantise = (slot: 1 | 2, data: Int8Array | Int32Array, by: Float32Array): Node => {
    const [name, type] = [node.input[slot] as string, slot === 1 ? ('int8' as const) : ('int32' as const)];
    const inputs = [
      draft.addConstant(`${name}_codes`, type, slot === 1 ? shape : [channels], data),
      draft.addConstant(`${name}_scale`, 'float32', [channels], by),
      draft.addConstant(`${name}_zero`, type, [channels], new Uint8Array(channels * data.BYTES_PER_ELEMENT)),
    ];
    node.input[slot] = draft.name(`${name}_rounded`);
    return draft.node('DequantizeLinear', inputs, node.input[slot], [intAttribute('axis', slot === 1 ? axis : 0)]);
  };
  if (!bias) return [dequantise(1, codes, scales)];
  const biasScales = scales.map((scale) => scale * input.scale);
  const biasCodes = Int32Array.from(bias, (value, c) =>
    Math.round((value - (drift[c] as number)) / (biasScales[c] as number)),
  );
  return [dequantise(1, codes, scales), dequantise(2, biasCodes, biasScales)];
}

/** Gives the input channel that each weight meets, by its index. */
function inputFinder({ node, shape, axis, weights }: Layer): (index: number) => number {
  const [rows, columns] = shape as [number, number];
  if (axis === 1) return (index) => Math.floor(index / columns);
  const area = weights.length / rows / columns;
  const groupSize = weights.length / Number(attributeOf(node, 'group')?.i ?? 1);
  return (index) => Math.floor(index / groupSize) * columns + (Math.floor(index / area) % columns);
}
