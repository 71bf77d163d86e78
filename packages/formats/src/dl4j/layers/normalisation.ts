import { add, apply, divide, multiply } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { transpose } from '@inferloom/graph/build/move';
import { batchNorm, localMeanSquare } from '@inferloom/graph/build/normalisation';
import type { Value } from '@inferloom/graph/build/value';
import { scalar } from '@inferloom/graph/build/value';
import { count } from '@inferloom/graph/ops/dims';
import { type Context, inLayout, type LayerTranslators, resized, widthOf } from './kind';

/** DL4J applies a locked pair only when both differ from their defaults. */
function locked({ settings }: Context): Value[] {
  const [gamma, beta] = [settings.number('gamma', 1), settings.number('beta', 0)];
  return gamma !== 1 && beta !== 0 ? [scalar('float32', gamma), scalar('float32', beta)] : [];
}

/** Its activation is stored, and never applied. */
function normaliseBatch(context: Context): Value {
  const { x, settings, parameters } = context;
  const next = (): Value => parameters.take(settings.count('nOut'));
  const [gain, shift] = settings.flag('lockGammaBeta') ? locked(context) : [next(), next()];
  const [mean, storedVariance] = [next(), next()];
  const variance = settings.flag('useLogStd') ? apply('Pow', [100, storedVariance]) : storedVariance;
  const statistics = { mean, variance, gain, shift, epsilon: settings.number('eps', 1e-5) };
  return batchNorm(ofRank(x, 2, 5), statistics, settings.isChannelsLast('cnn2DFormat') ? -1 : 1);
}

function normaliseLocally(x: Value, { settings }: Context): Value {
  const size = 2 * Math.floor(settings.count('n', 5) / 2) + 1;
  const energy = multiply(localMeanSquare(x, size), size * settings.number('alpha', 1e-4));
  return divide(x, apply('Pow', [add(energy, settings.number('k', 2)), settings.number('beta', 0.75)]));
}

export const NORMALISATIONS: LayerTranslators = {
  BatchNormalization: {
    inputShapes(settings, [after = [null, null]]) {
      return [after.with(settings.isChannelsLast('cnn2DFormat') ? -1 : 1, widthOf(settings))];
    },
    build: normaliseBatch,
  },
  LocalResponseNormalization: {
    inputShapes: resized(4, 'dataFormat'),
    build: (context) => inLayout(context, 4, 'dataFormat', (x) => normaliseLocally(x, context)),
  },
  PReLULayer: {
    inputShapes(settings) {
      const shared = settings.integers('sharedAxes', []);
      return [
        [null, ...settings.integers('inputShape').map((length, at) => (shared.includes(at + 1) ? null : length))],
      ];
    },
    build({ x, settings, parameters }) {
      const shared = settings.integers('sharedAxes', []);
      const shape = settings.integers('inputShape').map((length, at) => (shared.includes(at + 1) ? 1 : length));
      const slopes = transpose(parameters.take(...shape.toReversed()), count(shape.length).reverse());
      return apply('PRelu', [x, slopes]);
    },
  },
};
