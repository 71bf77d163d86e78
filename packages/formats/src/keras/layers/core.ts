import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import type { Layer } from '../config';
import { type Call, firstInput, inputOf, KerasTensor, maskOf, type Translator, type Translators } from './call';

/** Whether any along an axis is true. It stays, with a length of 1. */
export const anyAlong = (x: Value, axes: number[]): Value =>
  g.cast(g.reduce('ReduceMax', g.cast(g.cast(x, 'bool'), 'float32'), axes), 'bool');

const masking: Translator = (call) => {
  const x = inputOf(call);
  const kept = anyAlong(g.not(g.equal(x, call.options.number('mask_value', 0))), [-1]);
  return new KerasTensor(g.where(kept, x, 0), g.squeeze(kept, [-1]));
};

/** Runs its layer on a batch that has every step of every item. */
const timeDistributed = (call: Call): KerasTensor[] => {
  const { layer, inputs, options, run } = call;
  options.ignore('layer');
  const x = g.ofRank(firstInput(call), 3, 16);
  const mask = maskOf(call);
  const [inner] = layer.children as [Layer];
  if (inner.type === 'Dense' && x.shape.length === 3) return run(inner, [new KerasTensor(x, mask)]);
  const merged = (each: Value): Value => g.reshape(each, g.shapeFrom(-1, g.lengthsFrom(each, 2)), false);
  const steps = inputs.map(
    ({ value }) => new KerasTensor(merged(value), mask && mask.shape.length > 2 ? merged(mask) : undefined),
  );
  const split = (y: Value): Value => g.reshape(y, g.shapeFrom(g.lengthsOf(x, 0, 1), g.lengthsFrom(y, 1)), false);
  return run(inner, steps).map(
    (y) => new KerasTensor(split(y.value), y.mask ? split(y.mask) : mask?.shape.length === 2 ? mask : undefined),
  );
};

/** These do nothing once training is over, whatever their options. */
const TRAINING_ONLY = `Identity Dropout SpatialDropout1D SpatialDropout2D SpatialDropout3D AlphaDropout GaussianDropout
  GaussianNoise ActivityRegularization RandomBrightness RandomContrast RandomFlip RandomRotation RandomTranslation
  RandomZoom RandomHeight RandomWidth RandomShear RandomHue RandomSaturation RandomSharpness RandomColorJitter
  RandomColorDegeneration RandomGrayscale RandomInvert RandomPosterization RandomGaussianBlur RandomErasing
  RandomPerspective RandomElasticTransform RandAugment AugMix MixUp CutMix AddLoss AddMetric`;

const unchanged: Translator = ({ options, inputs }) => {
  for (const name of options.unread) options.ignore(name);
  return inputs;
};

export const CORE: Translators = {
  [TRAINING_ONLY]: unchanged,
  Masking: masking,
  TimeDistributed: (call) => timeDistributed(call).map((y) => (call.savedBy.losesMasks ? y.value : y)),
};
