import { attributeOf, type Draft } from '../onnx/draft';
import { isStandard } from '../onnx/graph';
import type { Node } from '../onnx/onnx_pb';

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
export function foldLayers(draft: Draft): Layer[] {
  const readers = draft.soleReaders();
  const layers = draft.graph.node.filter(isStandard).flatMap((node) => asLayer(draft, node) ?? []);
  const folded = new Set<Node>();
  for (const layer of layers) {
    const { node, weights, bias, shape } = layer;
    const channelOf = channelFinder(layer);
    while (bias) {
      const next = readers.get(node.output[0] as string);
      const affine = next && isStandard(next) && asAffine(draft, next, layer);
      if (!affine) break;
      for (let i = 0; i < weights.length; i++)
        weights[i] = (weights[i] as number) * (affine.factors[channelOf(i)] as number);
      bias.set(bias.map((value, c) => value * (affine.factors[c] as number) + (affine.shifts[c] as number)));
      node.output[0] = next.output[0] as string;
      folded.add(next);
    }
    node.input[1] = draft.addConstant(`${node.output[0]}_weights`, 'float32', shape, weights);
    if (bias) node.input[2] = draft.addConstant(`${node.output[0]}_bias`, 'float32', [bias.length], bias);
  }
  draft.graph.node = draft.graph.node.filter((node) => !folded.has(node));
  return layers;
}

function asLayer(draft: Draft, node: Node): Layer | undefined {
  const { opType, input } = node;
  if (!['Conv', 'Gemm', 'MatMul'].includes(opType) || draft.constant(input[0] ?? '')) return undefined;
  const weights = draft.constant(input[1] ?? '');
  if (!weights?.data.length || (opType !== 'Conv' && weights.shape.length !== 2)) return undefined;
  if (attributeOf(node, 'transA')?.i || ['alpha', 'beta'].some((name) => (attributeOf(node, name)?.f ?? 1) !== 1))
    return undefined;
  const axis = opType === 'Conv' || attributeOf(node, 'transB')?.i ? 0 : 1;
  const layer = { node, shape: weights.shape, weights: weights.data.slice(), axis } as const;
  if (opType === 'MatMul') return layer;
  const bias = input[2] ? draft.constant(input[2]) : { shape: [], data: new Float32Array(channelsOf(layer)) };
  const isByChannel =
    bias?.data.length === channelsOf(layer) && (bias.shape.at(-1) ?? bias.data.length) === bias.data.length;
  return isByChannel ? { ...layer, bias: bias.data.slice() } : undefined;
}

function asAffine(draft: Draft, node: Node, layer: Layer): Affine | undefined {
  const { opType, input, output } = node;
  const channels = channelsOf(layer);
  const filled = (value: number): Float32Array => new Float32Array(channels).fill(value);
  const isFirst = input[0] === layer.node.output[0];
  if (opType === 'BatchNormalization') {
    const [gain, shift, mean, variance] = input.slice(1).map((name) => draft.constant(name)?.data);
    if (!isFirst || output.length > 1 || !gain || !shift || !mean || !variance) return undefined;
    const epsilon = attributeOf(node, 'epsilon')?.f ?? 1e-5;
    const factors = gain.map((value, c) => value / Math.sqrt((variance[c] as number) + epsilon));
    return { factors, shifts: shift.map((value, c) => value - (mean[c] as number) * (factors[c] as number)) };
  }
  if (!['Add', 'Mul', ...(isFirst ? ['Sub', 'Div'] : [])].includes(opType)) return undefined;
  const constant = draft.constant(input[isFirst ? 1 : 0] ?? '');
  // Shapes line up from the right, and the output has as many axes as the weights.
  const rank = layer.shape.length;
  if (!constant || constant.shape.length > rank) return undefined;
  const { shape, data } = constant;
  if (data.length !== 1 && (data.length !== channels || shape.at(1 - rank) !== channels)) return undefined;
  const values = data.length === 1 ? filled(data[0] as number) : data;
  if (opType === 'Add' || opType === 'Sub')
    return { factors: filled(1), shifts: opType === 'Add' ? values : values.map((value) => -value) };
  return { factors: opType === 'Mul' ? values : values.map((value) => 1 / value), shifts: filled(0) };
}
