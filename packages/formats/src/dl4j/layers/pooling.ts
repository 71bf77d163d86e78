import { sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { count, type Value, type Window } from '@inferloom/graph/build';
import type { Settings } from '../settings';
import { anyOfRank, type LayerTranslators, spatial } from './translator';
import { kernelOf, windowOf } from './window';

const typeOf = (settings: Settings) => settings.choice('poolingType', ['MAX', 'AVG', 'SUM', 'PNORM']);

function norm(x: Value, settings: Settings, sum: (powers: Value) => Value): Value {
  const power = settings.count('pnorm');
  return g.pow(sum(g.pow(g.abs(x), power)), 1 / power);
}

/** Before pools had a dilation, in 0.9.1, the zeros of the padding could be the largest. */
function maxWithZeros(x: Value, given: Window): Value {
  const window = g.resolvePadding(given, x);
  // ONNX Runtime would merge a padding of +0 into the pool, where it would not count.
  if (window.padding === 'explicit') return g.pool('MaxPool', ...g.withoutPadding(x, window, -0));
  const largest = g.pool('MaxPool', x, given);
  const inside = g.pool('AveragePool', g.add(g.multiply(x, 0), 1), given, { excludesPadding: false });
  inside.shape = largest.shape;
  return g.where(g.less(inside, 0.9999), g.relu(largest), largest);
}

function subsample(x: Value, settings: Settings): Value {
  const [window, type] = [windowOf(x, settings), typeOf(settings)];
  const isPlain = settings.has('dilation') || x.node?.op === 'Relu';
  if (type === 'MAX') return isPlain ? g.pool('MaxPool', x, window) : maxWithZeros(x, window);
  const isCounted = x.shape.length < 5 && settings.flag('avgPoolIncludePadInDivisor', true);
  if (type === 'AVG') return g.pool('AveragePool', x, window, { excludesPadding: !isCounted });
  const sum = (each: Value): Value =>
    g.multiply(g.pool('AveragePool', each, window, { excludesPadding: false }), sizeOf(kernelOf(window)));
  return type === 'SUM' ? sum(x) : norm(x, settings, sum);
}

export const POOLS: LayerTranslators = {
  'Subsampling1DLayer Pooling1D': spatial(3, 'cnn2dDataFormat', subsample),
  'SubsamplingLayer Pooling2D': spatial(4, 'cnn2dDataFormat', subsample),
  Subsampling3DLayer: spatial(5, 'dataFormat', subsample),
  GlobalPoolingLayer: {
    inputShapes: (settings) =>
      settings.has('poolingDimensions') ? [anyOfRank(settings.integers('poolingDimensions').length + 2)] : [],
    build({ x, settings }) {
      const [space, type] = [count(g.ofRank(x, 3, 5).shape.length - 2, 2), typeOf(settings)];
      const over = (op: string) => (each: Value) =>
        g.reduce(op, each, settings.integers('poolingDimensions', space), false);
      const op = { MAX: 'ReduceMax', AVG: 'ReduceMean', SUM: 'ReduceSum', PNORM: 'ReduceSum' }[type];
      const pooled = type === 'PNORM' ? norm(x, settings, over(op)) : over(op)(x);
      return settings.flag('collapseDimensions', true) ? pooled : g.unsqueeze(pooled, space);
    },
  },
};
