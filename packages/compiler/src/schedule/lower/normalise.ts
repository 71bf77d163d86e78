// Normalisations, and reductions over channels.

import { sizeOf } from '@inferloom/core';
import { axisIn, count, isKnown } from '@inferloom/graph/ops/dims';
import { refuse } from '../../errors';
import { filled, type NormaliseLayer } from '../../program/kernels';
import { isChannels } from '../../program/views';
import { alongLast, groupsOf, rankOf } from './groups';
import { addLayer, packed } from './layers';
import { planarOf, rowsOf } from './tensors';
import { floats, integers, type Lowering, type Lowerings, type Node, operandOf, scalar, type Value } from './values';
import { channelsIn, isChannelAxis } from './views';
import { reducedAxes } from './windows';

/** Below this, a tensor's softmax takes less time than its import. */
const FEWEST_IMPORTED = 2000;

function normalise(node: Node, axis: number, method: NormaliseLayer['method'], epsilon = 0): Value {
  return alongLast(node, axisIn(rankOf(node), axis), (moved) => {
    const value = groupsOf(moved) ?? rowsOf(moved);
    const length = channelsIn(value.axes.at(-1) ?? []);
    return { ...value, map: addLayer(node.builder, { kind: 'normalise', input: value.map, method, length, epsilon }) };
  });
}

/** An axis that stands for all from it on, as older operators mean it. */
function lastAxis(node: Node, axis: unknown): number {
  const isLast = axisIn(rankOf(node), Number(axis)) === rankOf(node) - 1;
  return isLast && node.index === 0 ? -1 : refuse(`${node.op} over several axes`);
}

const softmax: Lowering = (node) => {
  const { opset, attributes, inputs } = node;
  const [value] = inputs;
  const axis = axisIn(rankOf(node), opset < 13 ? lastAxis(node, attributes.axis ?? 1) : Number(attributes.axis ?? -1));
  const size = sizeOf((operandOf(value, 'typical')?.shape ?? []) as number[]);
  const isFree = value?.kind === 'map' && value.axes[axis]?.every(isChannels);
  return isFree || size >= FEWEST_IMPORTED ? normalise(node, axis, 'softmax') : undefined;
};

function scaled(method: 'layer' | 'rms'): Lowering {
  return (node) => {
    const { axis = -1, epsilon = 1e-5 } = node.attributes;
    const [, gain, shift] = node.inputs;
    const value = node.lower('Mul', [normalise(node, lastAxis(node, axis), method, Number(epsilon)), gain]);
    return shift ? node.lower('Add', [value, shift]) : value;
  };
}

/** Two global pools: for the mean, and then for the variance. */
const instanceNorm: Lowering = (node) => {
  const { lower, inputs, attributes } = node;
  const x = planarOf(node);
  const centred = lower('Sub', [x, lower('GlobalAveragePool', [x])]);
  const variance = lower('GlobalAveragePool', [lower('Mul', [centred, centred])]);
  const deviation = lower('Sqrt', [lower('Add', [variance, scalar(attributes.epsilon ?? 1e-5)])]);
  const [gain, shift] = inputs
    .slice(1)
    .map((each) => lower('Unsqueeze', [each, integers(count(x.axes.length - 2, 1))]));
  return lower('Add', [lower('Mul', [lower('Div', [centred, deviation]), gain]), shift]);
};

/** Over all of a map's channels, it is a dense layer with one output. */
function sumOfChannels(isMean: boolean, squares = false): Lowering {
  return (node) => {
    const { inputs, builder, lower, attributes } = node;
    const [value] = inputs;
    const [axis, ...more] = (value?.kind === 'map' && reducedAxes(node, value.axes.length)) || [];
    if (value?.kind !== 'map' || !isKnown(axis) || more.length > 0 || !isChannelAxis(value, axis)) return undefined;
    const { channels } = packed(builder, value).map;
    const ones = floats(filled(channels, isMean ? 1 / channels : 1), [channels, 1]);
    const sum = alongLast(node, axis, ({ inputs: [x] }) => lower('MatMul', [squares ? lower('Mul', [x, x]) : x, ones]));
    const result = squares ? lower('Sqrt', [sum]) : sum;
    return attributes.keepdims === 0 ? lower('Squeeze', [result, integers([axis])]) : result;
  };
}

export const NORMALISE: Lowerings = {
  Softmax: softmax,
  LayerNormalization: scaled('layer'),
  RMSNormalization: scaled('rms'),
  SimplifiedLayerNormalization: scaled('rms'),
  InstanceNormalization: instanceNorm,
  // What passes/normalisation.ts writes.
  Normalise: (node) => {
    const { axis, centres, epsilon } = node.attributes as Record<string, number>;
    return normalise(node, axis as number, centres ? 'layer' : 'rms', epsilon);
  },
  ReduceMean: sumOfChannels(true),
  ReduceSum: sumOfChannels(false),
  ReduceL2: sumOfChannels(false, true),
};
