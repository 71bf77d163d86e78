// Activations and arithmetic. Each becomes a layer, which fuse.ts then folds into the one before.

import { count } from '@inferloom/graph/ops/dims';
import { contiguous } from '@inferloom/graph/tensor/move';
import { broadcast } from '@inferloom/graph/tensor/view';
import { refuse } from '../../errors';
import { type Combination, type Curve, filled, type Operation } from '../../program/kernels';
import { mayBroadcast } from '../../program/sizes';
import { type Factor, isChannels } from '../../program/views';
import { addCopy, addElementwise, packed } from './layers';
import { sharesProducts } from './layout';
import { planarOf } from './tensors';
import {
  type Builder,
  constantAt,
  floats,
  floatsAt,
  type Lowering,
  type Lowerings,
  type MapValue,
  type Node,
  operandOf,
  optionalAt,
  type Value,
} from './values';
import { channelsIn, isAlike, picksOf, viewOf } from './views';

type Terms = number | Float32Array;

export const affine = (channels: number, scale: Terms, shift: Terms): Operation => ({
  kind: 'affine',
  scale: typeof scale === 'number' ? filled(channels, scale) : scale,
  shift: typeof shift === 'number' ? filled(channels, shift) : shift,
});

export const curve = (name: Curve): Operation => ({ kind: 'curve', curve: name });
export const gate = (by: Operation[]): Operation => ({ kind: 'fork', by: 'mul', left: [], right: by });

/** Applies operations that take one number a channel, if the constant varies along channels alone. */
function withTerms(
  builder: Builder,
  value: Value | undefined,
  constant: Value | undefined,
  describe: (terms: Float32Array) => Operation,
): MapValue | undefined {
  if (value?.kind !== 'map' || constant?.kind !== 'constant') return undefined;
  const { axes } = value;
  const fits = constant.array.shape.every((length, axis, { length: rank }) => {
    const factors = rank > axes.length ? undefined : axes.at(axis - rank);
    return factors && (length === 1 || (factors.every(isChannels) && channelsIn(factors) === length));
  });
  if (!fits) return undefined;
  const inOrder = contiguous(broadcast(constant.array, axes.map(channelsIn)));
  return addElementwise(builder, value, (own) => {
    const terms = new Float32Array(inOrder.length);
    const picks = picksOf(own);
    for (let i = 0; i < picks.length; i++) terms[picks[i] as number] = inOrder[i] as number;
    return [describe(terms)];
  });
}

/** An activation treats all elements alike, so it is applied to the maps, ahead of operators that only rearrange them. */
export function activation(describe: (channels: number, node: Node) => Operation[]): Lowering {
  const comesFromMaps = (value?: Value): boolean =>
    value?.kind === 'map' ||
    (value?.kind === 'reference' && value.moves > 0 && value.inputs.slice(0, value.moves).every(comesFromMaps));
  return (node) => {
    const apply = (value: Value): Value => {
      if (value.kind === 'map') return addElementwise(node.builder, value, ({ map }) => describe(map.channels, node));
      if (value.kind !== 'reference') return value;
      return {
        ...value,
        inputs: value.inputs.map((each, index) => (index < value.moves ? apply(each as Value) : each)),
      };
    };
    return comesFromMaps(node.inputs[0]) ? apply(node.inputs[0] as Value) : undefined;
  };
}

const hardSigmoid = (channels: number, alpha: unknown, beta: unknown): Operation[] => [
  affine(channels, Number(alpha), Number(beta)),
  { kind: 'clip', least: 0, most: 1 },
];

/** Two maps, if their views agree wherever neither has a length of 1. */
export function combine(builder: Builder, by: Combination, first: MapValue, second: MapValue): MapValue | undefined {
  const [a, b] = [packed(builder, first), packed(builder, second)];
  const rank = Math.max(a.axes.length, b.axes.length);
  const channels = Math.max(a.map.channels, b.map.channels);
  const axes = count(rank).map((axis) => {
    const [own = [], other = []] = [a.axes.at(axis - rank), b.axes.at(axis - rank)];
    const longer = own.length > 0 ? own : other;
    const isRepeated = !longer.some(isChannels) || Math.min(a.map.channels, b.map.channels) === 1;
    if (own.length === 0 || other.length === 0) return isRepeated ? longer : undefined;
    return isAlike(own, other) && sharesProducts([own], a, b) ? own : undefined;
  });
  const spatial = axes.flat().filter((factor) => typeof factor === 'number');
  if (axes.includes(undefined) || new Set(spatial).size < spatial.length) return undefined;
  const [input, other] = [a, b].map(({ map }) =>
    map.channels === channels ? map : addCopy(builder, map, { picks: [count(channels).fill(0)] }, channels),
  );
  const changes = { epilogue: [{ kind: 'combine' as const, by }], other, isBroadcast: mayBroadcast(a.map, b.map) };
  return viewOf(addCopy(builder, input ?? a.map, changes), axes as Factor[][]);
}

function arithmetic(kind: 'add' | 'sub' | 'mul' | 'div'): Lowering {
  return ({ builder, inputs: [a, b] }) => {
    if (a?.kind === 'map' && b?.kind === 'map') {
      if (kind === 'add' || kind === 'mul') return combine(builder, kind, a, b);
      const inverse = addElementwise(builder, b, ({ map }) => [
        kind === 'sub' ? affine(map.channels, -1, 0) : curve('reciprocal'),
      ]);
      return combine(builder, kind === 'sub' ? 'add' : 'mul', a, inverse);
    }
    const isFirst = a?.kind === 'map';
    const [given, constant] = isFirst ? [a, b] : [b, a];
    if (given?.kind !== 'map' || constant?.kind !== 'constant') return undefined;
    const divides = kind === 'div' && isFirst;
    // Folded into a bias of 0, an infinite factor would give NaN.
    const isUsable = (term: number): boolean => Number.isFinite(Math.fround(divides ? 1 / term : term));
    if ((kind === 'mul' || kind === 'div') && !constant.array.data.every(isUsable)) return undefined;
    const value = kind === 'div' && !isFirst ? addElementwise(builder, given, () => [curve('reciprocal')]) : given;
    return withTerms(builder, value, constant, (terms) => {
      if (kind === 'add' || (kind === 'sub' && !isFirst)) return affine(terms.length, kind === 'add' ? 1 : -1, terms);
      if (kind === 'sub')
        return affine(
          terms.length,
          1,
          terms.map((term) => -term),
        );
      return affine(terms.length, divides ? terms.map((term) => 1 / term) : terms, 0);
    });
  };
}

const batchNorm: Lowering = (node) => {
  const { training_mode: isTraining, epsilon = 1e-5 } = node.attributes;
  if (isTraining) refuse('batch norm in training');
  const channels = constantAt(node, 1).data.length;
  const [value] = node.inputs;
  const rank = operandOf(value)?.shape.length ?? 0;
  const x = value?.kind === 'map' || rank < 3 ? value : planarOf(node, channels);
  const at = (index: number): Float32Array => floatsAt(node, index, channels);
  const [variance, mean] = [at(4), at(3)];
  const scale = at(1).map((gain, i) => gain / Math.sqrt((variance[i] as number) + Number(epsilon)));
  const shift = at(2).map((each, i) => each - (mean[i] as number) * (scale[i] as number));
  const shape = rank > 1 ? [channels, ...count(rank - 2).fill(1)] : refuse('this batch norm');
  return node.lower('Add', [node.lower('Mul', [x, floats(scale, shape)]), floats(shift, shape)]);
};

const clip = activation((_, node) => {
  const { min = -Infinity, max = Infinity } = node.attributes;
  const [least = min, most = max] = [1, 2].map((index) => optionalAt(node, index)?.data[0]);
  return [{ kind: 'clip', least: Number(least), most: Number(most) }];
});

export const ELEMENTWISE: Lowerings = {
  Add: arithmetic('add'),
  Sub: arithmetic('sub'),
  Mul: arithmetic('mul'),
  Div: arithmetic('div'),
  BatchNormalization: batchNorm,
  PRelu: ({ builder, inputs }) => withTerms(builder, inputs[0], inputs[1], (slopes) => ({ kind: 'prelu', slopes })),
  Clip: clip,
  Relu: activation(() => [{ kind: 'clip', least: 0, most: Infinity }]),
  LeakyRelu: activation((channels, { attributes: { alpha = 0.01 } }) => [
    { kind: 'prelu', slopes: filled(channels, Number(alpha)) },
  ]),
  Sigmoid: activation(() => [curve('sigmoid')]),
  Tanh: activation(() => [curve('tanh')]),
  HardSigmoid: activation((channels, { attributes: { alpha = 0.2, beta = 0.5 } }) =>
    hardSigmoid(channels, alpha, beta),
  ),
  HardSwish: activation((channels) => [gate(hardSigmoid(channels, 1 / 6, 1 / 2))]),
};
