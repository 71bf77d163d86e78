import * as g from '@inferloom/graph/build';
import { type Margins, type Sampling, unsupported, type Value } from '@inferloom/graph/build';
import {
  type Call,
  firstInput,
  isChannelsFirst,
  spatialRank,
  type Translator,
  type Translators,
  withChannelsFirst,
} from './call';

/** TensorFlow's, with pixels at their centres. */
const SAMPLINGS = {
  nearest: { mode: 'nearest', grid: 'tf_half_pixel_for_nn', rounding: 'floor' },
  bilinear: { mode: 'linear', grid: 'half_pixel' },
  bicubic: { mode: 'cubic', grid: 'half_pixel', cubic: -0.5, excludesOutside: true },
} satisfies Record<string, Sampling>;

/** What goes before and after each spatial axis. One number for an axis stands for both. */
function sidesOf(x: Value, call: Call, name: string): Margins {
  const [rank, numbers] = [spatialRank(call), call.options.integers(name, undefined, spatialRank(call))];
  return g.marginsFor(x, numbers.length === rank ? numbers.flatMap((each) => [each, each]) : numbers);
}

const zeroPadding: Translator = (call) => withChannelsFirst(call, (x) => g.padMargins(x, sidesOf(x, call, 'padding')));
const cropping: Translator = (call) => withChannelsFirst(call, (x) => g.cropMargins(x, sidesOf(x, call, 'cropping')));

const upSampling: Translator = (call) => {
  const { options, savedBy } = call;
  const name = options.choice('interpolation', ['nearest', 'bilinear', 'bicubic']);
  // Keras on TensorFlow 1 put pixels at their corners.
  const smooth: Sampling = savedBy.hasCornerPixels ? { mode: 'linear', grid: 'asymmetric' } : SAMPLINGS[name];
  const factors = options.integers('size', 2, spatialRank(call));
  return withChannelsFirst(call, (x) => g.upsampleBy(x, factors, name === 'nearest' ? g.NEAREST_REPEAT : smooth));
};

const resizing: Translator = (call) => {
  const { options } = call;
  options.off('crop_to_aspect_ratio', 'pad_to_aspect_ratio', 'antialias');
  // These are for padding.
  options.ignore('fill_mode', 'fill_value');
  const sampling = SAMPLINGS[options.choice('interpolation', ['bilinear', 'nearest', 'bicubic'])];
  const size = g.integers([options.integer('height'), options.integer('width')]);
  return withChannelsFirst(call, (x) => g.resize(x, size, sampling));
};

const centreCrop: Translator = (call) =>
  withChannelsFirst(call, (x) => {
    const cuts = ['height', 'width'].map((name, at) => {
      const [axis, length] = [at + 2, call.options.integer(name)];
      const start = Math.floor((g.lengthOf(x, axis) - length) / 2);
      return start < 0 ? unsupported('a crop that is larger than the picture') : { axis, start, end: start + length };
    });
    return g.slice(x, cuts);
  });

const flatten: Translator = (call) => {
  const x = firstInput(call);
  return g.reshape(isChannelsFirst(call) && x.shape.length > 2 ? g.channelsLast(x) : x, [0, -1]);
};

export const RESHAPING: Translators = {
  Flatten: flatten,
  Reshape: (call) => g.reshape(firstInput(call), [0, ...call.options.integers('target_shape')]),
  Permute: (call) => g.transpose(firstInput(call), [0, ...call.options.integers('dims')]),
  RepeatVector: (call) =>
    g.expand(g.unsqueeze(g.ofRank(firstInput(call), 2), [1]), g.integers([call.options.integer('n'), 1])),
  'ZeroPadding1D ZeroPadding2D ZeroPadding3D': zeroPadding,
  'Cropping1D Cropping2D Cropping3D': cropping,
  'UpSampling1D UpSampling2D UpSampling3D': upSampling,
  Resizing: resizing,
  CenterCrop: centreCrop,
};
