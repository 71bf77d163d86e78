import { apply, cast, compare, where } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { lengthsOf, shapeFrom } from '@inferloom/graph/build/move';
import { reduce } from '@inferloom/graph/build/reduce';
import { reshape, squeeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { count } from '@inferloom/graph/ops/dims';
import type { Layer } from '../config';
import { type Call, inputOf, KerasTensor, kerasTensorOf, maskOf, type Translator, type Translators } from './call';

/** Whether any along an axis is true. It stays, with a length of 1. */
export const anyAlong = (x: Value, axes: number[]): Value =>
  cast(reduce('ReduceMax', cast(cast(x, 'bool'), 'float32'), axes), 'bool');

const masking: Translator = (call) => {
  const x = inputOf(call);
  const kept = anyAlong(apply('Not', [compare('Equal', x, call.options.number('mask_value', 0))]), [-1]);
  return new KerasTensor(where(kept, x, 0), squeeze(kept, [-1]));
};

/** Runs its layer on a batch that has every step of every item. */
const timeDistributed = (call: Call): KerasTensor[] => {
  const { layer, inputs, options, run } = call;
  options.ignore('layer');
  const x = ofRank(kerasTensorOf(inputs[0]).value, 3, 16);
  const mask = maskOf(call);
  const [inner] = layer.children as [Layer];
  if (inner.type === 'Dense' && x.shape.length === 3) return run(inner, [new KerasTensor(x, mask)]);
  const rest = ({ shape }: Value, from: number): number[] => count(shape.length - from, from);
  const merged = (each: Value): Value => reshape(each, shapeFrom(-1, lengthsOf(each, ...rest(each, 2))), false);
  const steps = inputs.map(
    ({ value }) => new KerasTensor(merged(value), mask && mask.shape.length > 2 ? merged(mask) : undefined),
  );
  const split = (y: Value): Value => reshape(y, shapeFrom(lengthsOf(x, 0, 1), lengthsOf(y, ...rest(y, 1))), false);
  return run(inner, steps).map(
    (y) => new KerasTensor(split(y.value), y.mask ? split(y.mask) : mask?.shape.length === 2 ? mask : undefined),
  );
};

/** These do nothing once training is over, whatever their options. */
const TRAINING_ONLY = `Identity Dropout SpatialDropout1D SpatialDropout2D SpatialDropout3D AlphaDropout GaussianDropout
  GaussianNoise ActivityRegularization RandomBrightness RandomContrast RandomFlip RandomRotation RandomTranslation
  RandomZoom RandomHeight RandomWidth RandomShear RandomHue RandomSaturation RandomSharpness RandomColorJitter
  RandomColorDegeneration RandomGrayscale RandomInvert RandomPosterization RandomGaussianBlur RandomErasing
  RandomPerspective RandomElasticTransform RandAugment AugMix MixUp CutMix AddLoss AddMetric`.split(/\s+/);

const unchanged: Translator = ({ options, inputs }) => {
  options.ignoreAll();
  return inputs;
};

export const CORE: Translators = {
  ...Object.fromEntries(TRAINING_ONLY.map((type) => [type, unchanged])),
  Masking: masking,
  TimeDistributed: (call) => timeDistributed(call).map((y) => (call.savedBy.losesMasks ? y.value : y)),
};
