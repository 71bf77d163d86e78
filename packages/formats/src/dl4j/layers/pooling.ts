import { sizeOf } from '@inferloom/core';
import { add, apply, compare, multiply, where } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { pool, withoutPadding } from '@inferloom/graph/build/pooling';
import { reduce } from '@inferloom/graph/build/reduce';
import { unsqueeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import type { Window } from '@inferloom/graph/build/window';
import { resolvePadding } from '@inferloom/graph/build/window';
import { count } from '@inferloom/graph/ops/dims';
import type { Settings } from '../settings';
import { anyOfRank, inLayout, type LayerTranslator, type LayerTranslators, resized } from './kind';
import { kernelOf, windowOf } from './window';

const typeOf = (settings: Settings) => settings.choice('poolingType', ['MAX', 'AVG', 'SUM', 'PNORM']);

function norm(x: Value, settings: Settings, sum: (powers: Value) => Value): Value {
  const power = settings.count('pnorm');
  return apply('Pow', [sum(apply('Pow', [apply('Abs', [x]), power])), 1 / power]);
}

/** Before pools had a dilation, in 0.9.1, the zeros of the padding could be the largest. */
function maxWithZeros(x: Value, given: Window): Value {
  const window = resolvePadding(given, x);
  // ONNX Runtime would merge a padding of +0 into the pool, where it would not count.
  if (window.padding === 'explicit') return pool('MaxPool', ...withoutPadding(x, window, -0));
  const largest = pool('MaxPool', x, given);
  const inside = pool('AveragePool', add(multiply(x, 0), 1), given, { excludesPadding: false });
  inside.shape = largest.shape;
  return where(compare('Less', inside, 0.9999), apply('Relu', [largest]), largest);
}

function subsample(x: Value, settings: Settings): Value {
  const [window, type] = [windowOf(x, settings), typeOf(settings)];
  const isPlain = settings.has('dilation') || x.node?.op === 'Relu';
  if (type === 'MAX') return isPlain ? pool('MaxPool', x, window) : maxWithZeros(x, window);
  const isCounted = x.shape.length < 5 && settings.flag('avgPoolIncludePadInDivisor', true);
  if (type === 'AVG') return pool('AveragePool', x, window, { excludesPadding: !isCounted });
  const sum = (each: Value): Value =>
    multiply(pool('AveragePool', each, window, { excludesPadding: false }), sizeOf(kernelOf(window)));
  return type === 'SUM' ? sum(x) : norm(x, settings, sum);
}

const subsampling = (rank: number, formatKey: string): LayerTranslator => ({
  inputShapes: resized(rank, formatKey),
  build: (context) => inLayout(context, rank, formatKey, (x) => subsample(x, context.settings)),
});

export const POOLS: LayerTranslators = {
  Subsampling1DLayer: subsampling(3, 'cnn2dDataFormat'),
  Pooling1D: subsampling(3, 'cnn2dDataFormat'),
  SubsamplingLayer: subsampling(4, 'cnn2dDataFormat'),
  Pooling2D: subsampling(4, 'cnn2dDataFormat'),
  Subsampling3DLayer: subsampling(5, 'dataFormat'),
  GlobalPoolingLayer: {
    inputShapes: (settings) =>
      settings.has('poolingDimensions') ? [anyOfRank(settings.integers('poolingDimensions').length + 2)] : [],
    build({ x, settings }) {
      const [space, type] = [count(ofRank(x, 3, 5).shape.length - 2, 2), typeOf(settings)];
      const over = (op: string) => (each: Value) =>
        reduce(op, each, settings.integers('poolingDimensions', space), false);
      const op = { MAX: 'ReduceMax', AVG: 'ReduceMean', SUM: 'ReduceSum', PNORM: 'ReduceSum' }[type];
      const pooled = type === 'PNORM' ? norm(x, settings, over(op)) : over(op)(x);
      return settings.flag('collapseDimensions', true) ? pooled : unsqueeze(pooled, space);
    },
  },
};
