import type { Weight } from '../builder';
import { floatsOf } from '../constants';
import type { Graph, Node } from '../graph';
import { attributesOf, soleReadersOf } from '../nodes';
import { replaceNodes } from '../passes/replace-nodes';

/** A convolution or a matrix product by constant weights. */
export interface Layer {
  node: Node;
  shape: number[];
  /** Its own copy. */
  weights: Float32Array;
  /** The axis of the weights that runs over the output's channels. */
  axis: 0 | 1;
  /** MatMul has none. */
  bias?: Float32Array;
}

/** value × factor + shift, for each channel. */
interface Affine {
  factors: Float32Array;
  shifts: Float32Array;
}

export const channelsOf = ({ shape, axis }: Layer): number => shape[axis] as number;

/** Gives the output channel of each weight, by its index. */
export function channelFinder(layer: Layer): (index: number) => number {
  const channels = channelsOf(layer);
  const size = layer.weights.length / channels;
  return layer.axis === 0 ? (index) => Math.floor(index / size) : (index) => index % channels;
}

/** Finds the layers, and folds into each the batch norm and the constant scaling that follow it. */
export function foldLayers(graph: Graph): { graph: Graph; layers: Layer[] } {
  const readers = soleReadersOf(graph);
  const [layers, folded] = [[] as Layer[], new Set<Node>()];
  const result = replaceNodes(graph, (node, builder) => {
    if (folded.has(node)) return undefined;
    const layer = asLayer(graph, node);
    if (!layer) return node;
    const { weights, bias, shape } = layer;
    const channelOf = channelFinder(layer);
    let output = node.outputs[0] as string;
    while (bias) {
      const next = readers.get(output);
      const affine = next && asAffine(graph, next, output, layer);
      if (!affine) break;
      for (let i = 0; i < weights.length; i++)
        weights[i] = (weights[i] as number) * (affine.factors[channelOf(i)] as number);
      bias.set(bias.map((value, c) => value * (affine.factors[c] as number) + (affine.shifts[c] as number)));
      output = next.outputs[0] as string;
      folded.add(next);
    }
    const inputs = [
      node.inputs[0] as string,
      builder.constant(weights, shape),
      ...(bias ? [builder.constant(bias)] : []),
    ];
    layer.node = { ...node, inputs, outputs: [output] };
    layers.push(layer);
    return layer.node;
  });
  return { graph: result, layers };
}

function weightNamed({ constants }: Graph, name = ''): Weight | undefined {
  const constant = constants.get(name);
  const data = floatsOf(constant);
  return constant && data && { shape: constant.shape, data };
}

function asLayer(graph: Graph, node: Node): Layer | undefined {
  const { op, inputs } = node;
  if (!['Conv', 'Gemm', 'MatMul'].includes(op) || graph.constants.has(inputs[0] ?? '')) return undefined;
  const weights = weightNamed(graph, inputs[1]);
  if (!weights?.data.length || (op !== 'Conv' && weights.shape.length !== 2)) return undefined;
  const { transA, transB, alpha = 1, beta = 1 } = attributesOf(node);
  if (transA || alpha !== 1 || beta !== 1) return undefined;
  const axis = op === 'Conv' || transB ? 0 : 1;
  const layer = { node, shape: weights.shape, weights: weights.data.slice(), axis } as const;
  if (op === 'MatMul') return layer;
  const bias = inputs[2] ? weightNamed(graph, inputs[2]) : { shape: [], data: new Float32Array(channelsOf(layer)) };
  const isByChannel =
    bias?.data.length === channelsOf(layer) && (bias.shape.at(-1) ?? bias.data.length) === bias.data.length;
  return isByChannel ? { ...layer, bias: bias.data.slice() } : undefined;
}

/** What a node does to `result`, which is the layer's output so far. */
function asAffine(graph: Graph, node: Node, result: string, layer: Layer): Affine | undefined {
  const { op, inputs, outputs } = node;
  const channels = channelsOf(layer);
  const filled = (value: number): Float32Array => new Float32Array(channels).fill(value);
  const isFirst = inputs[0] === result;
  if (op === 'BatchNormalization') {
    const [gain, shift, mean, variance] = inputs.slice(1).map((name) => weightNamed(graph, name)?.data);
    if (!isFirst || outputs.length > 1 || !gain || !shift || !mean || !variance) return undefined;
    const epsilon = attributesOf<{ epsilon: number }>(node).epsilon ?? 1e-5;
    const factors = gain.map((value, c) => value / Math.sqrt((variance[c] as number) + epsilon));
    return { factors, shifts: shift.map((value, c) => value - (mean[c] as number) * (factors[c] as number)) };
  }
  if (!['Add', 'Mul', ...(isFirst ? ['Sub', 'Div'] : [])].includes(op)) return undefined;
  const constant = weightNamed(graph, inputs[isFirst ? 1 : 0] ?? '');
  // Shapes line up from the right, and the output has as many axes as the weights.
  const rank = layer.shape.length;
  if (!constant || constant.shape.length > rank) return undefined;
  const { shape, data } = constant;
  if (data.length !== 1 && (data.length !== channels || shape.at(1 - rank) !== channels)) return undefined;
  const values = data.length === 1 ? filled(data[0] as number) : data;
  if (op === 'Add' || op === 'Sub')
    return { factors: filled(1), shifts: op === 'Add' ? values : values.map((value) => -value) };
  return { factors: op === 'Mul' ? values : values.map((value) => 1 / value), shifts: filled(0) };
}
