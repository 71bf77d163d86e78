// Activations and arithmetic. Each becomes a layer, which fuse.ts then folds into the one before.

import { BASIC_OPERATORS } from '@inferloom/graph/ops/basic';
import { refuse } from '../../errors';
import { isOnePixel } from '../../program/buffers';
import { filled, type Operation } from '../../program/kernels';
import { isSameSize } from '../../program/sizes';
import { addElementwise } from './layers';
import { isOneSegment, mapOf } from './tensors';
import { floatsAt, type Lowering, type MapValue, type Node, optionalAt, type Value } from './values';

const affine = (channels: number, scale: number | Float32Array, shift: number | Float32Array): Operation => ({
  kind: 'affine',
  scale: typeof scale === 'number' ? filled(channels, scale) : scale,
  shift: typeof shift === 'number' ? filled(channels, shift) : shift,
});

/** Its second dimension is its channels. */
const hasChannels = ({ map, isFlat }: MapValue): boolean => !isFlat || isOnePixel(map);

/** A constant that broadcasts along the channels alone, as one number a channel. */
function perChannel(constant: Value | undefined, value: MapValue): Float32Array | undefined {
  const rank = value.isFlat ? 2 : 4;
  if (constant?.kind !== 'constant' || constant.array.shape.length > rank) return undefined;
  const { shape, data } = constant.array;
  const { channels } = value.map;
  if (data.length === 1) return filled(channels, data[0] as number);
  return hasChannels(value) && data.length === channels && shape.at(1 - rank) === channels
    ? new Float32Array(data)
    : undefined;
}

/** An activation treats all elements alike, so it is applied to the maps, ahead of operators that only rearrange them. */
function activation(describe: (channels: number, node: Node) => Operation[]): Lowering {
  const comesFromMaps = (value?: Value): boolean =>
    value?.kind === 'map' ||
    (value?.kind === 'reference' && value.moves > 0 && value.inputs.slice(0, value.moves).every(comesFromMaps));
  return (node) => {
    const apply = (value: Value): Value => {
      if (value.kind === 'map') return addElementwise(node, value, describe(value.map.channels, node));
      if (value.kind !== 'reference') return value;
      return {
        ...value,
        inputs: value.inputs.map((each, index) => (index < value.moves ? apply(each as Value) : each)),
      };
    };
    if (comesFromMaps(node.inputs[0])) return apply(node.inputs[0] as Value);
    return Object.hasOwn(BASIC_OPERATORS, node.op) ? undefined : apply(mapOf(node));
  };
}

const hardSigmoid = (channels: number, alpha: unknown, beta: unknown): Operation[] => [
  affine(channels, Number(alpha), Number(beta)),
  { kind: 'clip', least: 0, most: 1 },
];

function combine(node: Node, kind: 'add' | 'sub' | 'mul', a: MapValue, b: MapValue): Value | undefined {
  if (a.map.channels !== b.map.channels || !a.isFlat !== !b.isFlat || !isOneSegment([a.map, b.map])) return undefined;
  // Flattened maps are matched by their lengths, and not by their heights and widths.
  if (a.isFlat && !(a.map.isFixed && b.map.isFixed && isSameSize(a.map.size, b.map.size))) return undefined;
  if (kind === 'sub') return combine(node, 'add', a, addElementwise(node, b, [affine(b.map.channels, -1, 0)]));
  return addElementwise(node, a, [{ kind }], b.map);
}

function arithmetic(kind: 'add' | 'sub' | 'mul' | 'div'): Lowering {
  return (node) => {
    const [a, b] = node.inputs;
    if (a?.kind === 'map' && b?.kind === 'map') return kind === 'div' ? undefined : combine(node, kind, a, b);
    const [value, constant] = a?.kind === 'map' ? [a, b] : [b, a];
    const terms = value?.kind === 'map' && perChannel(constant, value);
    if (!terms || (kind === 'div' && value === b)) return undefined;
    const [scale, shift] = {
      add: [1, terms] as const,
      sub: value === a ? ([1, terms.map((term) => -term)] as const) : ([-1, terms] as const),
      mul: [terms, 0] as const,
      div: [terms.map((term) => 1 / term), 0] as const,
    }[kind];
    // Folded into a bias of 0, an infinite factor would give NaN.
    if (typeof scale !== 'number' && !scale.every(Number.isFinite)) return undefined;
    return addElementwise(node, value, [affine(terms.length, scale, shift)]);
  };
}

const batchNorm: Lowering = (node) => {
  const { training_mode: isTraining, epsilon = 1e-5 } = node.attributes;
  const value = mapOf(node);
  if (isTraining || !hasChannels(value)) refuse('this batch norm');
  const { channels } = value.map;
  const at = (index: number): Float32Array => floatsAt(node, index, channels);
  const [variance, mean] = [at(4), at(3)];
  const scale = at(1).map((gain, i) => gain / Math.sqrt((variance[i] as number) + Number(epsilon)));
  const shift = at(2).map((each, i) => each - (mean[i] as number) * (scale[i] as number));
  return addElementwise(node, value, [affine(channels, scale, shift)]);
};

const prelu: Lowering = (node) => {
  const slopes = perChannel(node.inputs[1], mapOf(node)) ?? refuse('this broadcast');
  return addElementwise(node, mapOf(node), [{ kind: 'prelu', slopes }]);
};

const clip = activation((_, node) => {
  const { min = -Infinity, max = Infinity } = node.attributes;
  const [least = min, most = max] = [1, 2].map((index) => optionalAt(node, index)?.data[0]);
  return [{ kind: 'clip', least: Number(least), most: Number(most) }];
});

export const ELEMENTWISE: Record<string, Lowering> = {
  Add: arithmetic('add'),
  Sub: arithmetic('sub'),
  Mul: arithmetic('mul'),
  Div: arithmetic('div'),
  BatchNormalization: batchNorm,
  PRelu: prelu,
  Clip: clip,
  Relu: activation(() => [{ kind: 'clip', least: 0, most: Infinity }]),
  LeakyRelu: activation((channels, { attributes: { alpha = 0.01 } }) => [
    { kind: 'prelu', slopes: filled(channels, Number(alpha)) },
  ]),
  Sigmoid: activation(() => [{ kind: 'sigmoid' }]),
  Tanh: activation(() => [{ kind: 'tanh' }]),
  HardSigmoid: activation((channels, { attributes: { alpha = 0.2, beta = 0.5 } }) =>
    hardSigmoid(channels, alpha, beta),
  ),
  HardSwish: activation((channels) => [{ kind: 'gate', by: hardSigmoid(channels, 1 / 6, 1 / 2) }]),
};
