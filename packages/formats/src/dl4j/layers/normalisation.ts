import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import type { Settings } from '../settings';
import { type Context, type LayerTranslators, spatial, widthOf } from './translator';

/** DL4J applies a locked pair only when both differ from their defaults. */
function locked({ settings }: Context): Value[] {
  const [gamma, beta] = [settings.number('gamma', 1), settings.number('beta', 0)];
  return gamma !== 1 && beta !== 0 ? [g.scalar('float32', gamma), g.scalar('float32', beta)] : [];
}

/** Its activation is stored, and never applied. */
function normaliseBatch(context: Context): Value {
  const { x, settings, parameters } = context;
  const next = (): Value => parameters.take(settings.count('nOut'));
  const [gain, shift] = settings.flag('lockGammaBeta') ? locked(context) : [next(), next()];
  const [mean, storedVariance] = [next(), next()];
  const variance = settings.flag('useLogStd') ? g.pow(100, storedVariance) : storedVariance;
  const statistics = { mean, variance, gain, shift, epsilon: settings.number('eps', 1e-5) };
  return g.batchNorm(g.ofRank(x, 2, 5), statistics, settings.isChannelsLast('cnn2DFormat') ? -1 : 1);
}

function normaliseLocally(x: Value, settings: Settings): Value {
  const size = 2 * Math.floor(settings.count('n', 5) / 2) + 1;
  const energy = g.multiply(g.localMeanSquare(x, size), size * settings.number('alpha', 1e-4));
  return g.divide(x, g.pow(g.add(energy, settings.number('k', 2)), settings.number('beta', 0.75)));
}

/** The shape of one item, with `length` on the axes that share a slope. */
function slopeShape<Length>(settings: Settings, length: Length): (number | Length)[] {
  const shared = settings.integers('sharedAxes', []);
  return settings.integers('inputShape').map((own, at) => (shared.includes(at + 1) ? length : own));
}

export const NORMALISATIONS: LayerTranslators = {
  BatchNormalization: {
    inputShapes(settings, [after = [null, null]]) {
      return [after.with(settings.isChannelsLast('cnn2DFormat') ? -1 : 1, widthOf(settings))];
    },
    build: normaliseBatch,
  },
  LocalResponseNormalization: spatial(4, 'dataFormat', normaliseLocally),
  PReLULayer: {
    inputShapes: (settings) => [[null, ...slopeShape(settings, null)]],
    build: ({ x, settings, parameters }) =>
      g.apply('PRelu', [x, g.transpose(parameters.take(...slopeShape(settings, 1).reverse()))]),
  },
};
