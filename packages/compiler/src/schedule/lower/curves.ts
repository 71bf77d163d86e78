// The element-wise operators that plain convolutional networks do without.

import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { count, isKnown } from '@inferloom/graph/ops/dims';
import type { Combination, Curve, Operation } from '../../program/kernels';
import { BATCH, HEIGHT, WIDTH } from '../../program/views';
import { activation, affine, combine, curve, gate } from './elementwise';
import { packed } from './layers';
import { asLaidOut, importOf } from './tensors';
import {
  integers,
  type Lowering,
  type Lowerings,
  type MapValue,
  type Node,
  operandOf,
  scalarIn,
  type Value,
} from './values';
import { allChannels, isAlike, viewOf } from './views';

const plain = (name: Curve): Lowering => activation(() => [curve(name)]);
const SQUARE = gate([]);
const POWERS: Record<number, Operation[]> = { 1: [], 2: [SQUARE], 3: [gate([SQUARE])], 0.5: [curve('sqrt')] };

const gelu = activation((channels, { attributes: { approximate } }) => {
  const root = Math.sqrt(2 / Math.PI);
  const step =
    approximate === 'tanh'
      ? [gate([SQUARE, affine(channels, 0.044715 * root, root)]), curve('tanh')]
      : [affine(channels, Math.SQRT1_2, 0), curve('erf')];
  return [gate([...step, affine(channels, 0.5, 0.5)])];
});

const exponentialUnit = (channels: number, alpha: unknown): Operation => ({
  kind: 'fork',
  by: 'add',
  left: [{ kind: 'clip', least: 0, most: Infinity }],
  right: [{ kind: 'clip', least: -Infinity, most: 0 }, curve('exp'), affine(channels, Number(alpha), -Number(alpha))],
});

/** The value as a map that is laid out as `like` is, so that the two can be combined. */
function importLike({ builder, lower }: Node, given: Value, like: MapValue): MapValue | undefined {
  const lacking = like.axes.length - (operandOf(given)?.shape.length ?? Infinity);
  if (lacking < 0) return undefined;
  const value = lacking > 0 ? lower('Unsqueeze', [given, integers(count(lacking))]) : given;
  const layout = (['nchw', 'nhwc'] as const).find((each) => asLaidOut(builder, like, each));
  if (layout) return importOf(builder, value, layout);

  // Tokens that are the pixels of a map.
  const { map, axes } = packed(builder, like);
  const asTokens = (of: MapValue['map']): MapValue => viewOf(of, [[BATCH], [HEIGHT, WIDTH], [allChannels(of)]]);
  const [, tokens, channels] = operandOf(value)?.shape ?? [];
  if (!isAlike(axes, asTokens(map).axes) || !isKnown(channels)) return undefined;
  if (tokens === 1) return importOf(builder, value, 'nhwc');
  const size = lower('Shape', [viewOf(map, [[BATCH], [allChannels(map)], [HEIGHT], [WIDTH]])], { start: 2 });
  const pattern = lower('Concat', [integers([0]), size, integers([channels])], { axis: 0 });
  const imported = importOf(builder, lower('Reshape', [value, pattern]), 'nhwc');
  return imported && asTokens(imported.map);
}

/** Where an operand is a map and the other is not, or is laid out otherwise, the other is imported. */
function withImports(lowering: Lowering): Lowering {
  return (node) => {
    const found = lowering(node);
    const at = node.inputs.findIndex((value) => value?.kind === 'map');
    if (found || at < 0) return found;
    const other = importLike(node, node.inputs[1 - at] as Value, node.inputs[at] as MapValue);
    return other && lowering({ ...node, inputs: node.inputs.with(1 - at, other) });
  };
}

function extreme(by: Combination): Lowering {
  return withImports((node) => {
    const [a, b] = node.inputs;
    if (a?.kind === 'map' && b?.kind === 'map') return combine(node.builder, by, a, b);
    const [value, limit] = a?.kind === 'map' ? [a, b] : [b, a];
    const fits = value?.kind === 'map' && (operandOf(limit)?.shape.length ?? 0) <= value.axes.length;
    if (!fits || !Number.isFinite(scalarIn(limit))) return undefined;
    return node.lower('Clip', by === 'max' ? [value, limit] : [value, undefined, limit]);
  });
}

/** For an operator of any number of inputs, two at a time. */
function inPairs(op: string, pair?: Lowering): Lowering {
  return (node) => {
    if (pair && node.inputs.length === 2) return pair(node);
    return node.inputs.reduce((a, b) => node.lower(op, [a, b]));
  };
}

const pow: Lowering = (node) => {
  const operations = POWERS[scalarIn(node.inputs[1]) ?? Number.NaN];
  const [base, exponent] = node.inputs.map((each) => operandOf(each)?.shape.length ?? 0) as [number, number];
  return operations && exponent <= base ? activation(() => [...operations])(node) : undefined;
};

export const arithmeticWith = (basic: Lowering): Lowerings =>
  Object.fromEntries(['Add', 'Sub', 'Mul', 'Div'].map((op) => [op, withImports(basic)]));

export const CURVES: Lowerings = {
  Min: inPairs('Min', extreme('min')),
  Max: inPairs('Max', extreme('max')),
  Sum: inPairs('Add'),
  Pow: pow,
  Neg: activation((channels) => [affine(channels, -1, 0)]),
  Abs: plain('abs'),
  Erf: plain('erf'),
  Exp: plain('exp'),
  Sqrt: plain('sqrt'),
  Reciprocal: plain('reciprocal'),
  Softplus: plain('softplus'),
  Mish: activation(() => [gate([curve('softplus'), curve('tanh')])]),
  Gelu: gelu,
  'com.microsoft.Gelu': gelu,
  Elu: activation((channels, { attributes: { alpha = 1 } }) => [exponentialUnit(channels, alpha)]),
  CastLike({ inputs: [value, like], lower }) {
    const type = operandOf(like)?.type;
    return type && lower('Cast', [value], { to: ONNX_TYPES[type] });
  },
  Cast: ({ inputs: [value], attributes }) =>
    attributes.to === 1 && operandOf(value)?.type === 'float32' ? value : undefined,
};
