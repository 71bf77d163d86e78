import { lengthOf, ofRank } from '@inferloom/graph/build/known';
import { channelsLast } from '@inferloom/graph/build/layout';
import { expand, transpose } from '@inferloom/graph/build/move';
import { reshape, unsqueeze } from '@inferloom/graph/build/reshape';
import type { Sampling } from '@inferloom/graph/build/resize';
import { NEAREST_REPEAT, resize, upsampleBy } from '@inferloom/graph/build/resize';
import type { Margins } from '@inferloom/graph/build/slice';
import { cropMargins, padMargins, slice } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { integers } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import {
  type Call,
  forRanks,
  isChannelsFirst,
  kerasTensorOf,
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

/** Whatever its type. */
const firstInput = ({ inputs }: Call): Value => kerasTensorOf(inputs[0]).value;

/** What goes before and after each spatial axis. One number for an axis stands for both. */
function sidesOf(call: Call, name: string): Margins {
  const [rank, numbers] = [spatialRank(call), call.options.integers(name, undefined, spatialRank(call))];
  const both = numbers.length === rank ? numbers.flatMap((each) => [each, each]) : numbers;
  if (both.length !== 2 * rank || both.some((each) => each < 0)) invalid(`${name}=[${numbers}] does not suit it`);
  return count(rank).map((axis) => both.slice(2 * axis, 2 * axis + 2) as [number, number]);
}

const zeroPadding: Translator = (call) => withChannelsFirst(call, (x) => padMargins(x, sidesOf(call, 'padding')));
const cropping: Translator = (call) => withChannelsFirst(call, (x) => cropMargins(x, sidesOf(call, 'cropping')));

const upSampling: Translator = (call) => {
  const { options, savedBy } = call;
  const name = options.choice('interpolation', ['nearest', 'bilinear', 'bicubic']);
  // Keras on TensorFlow 1 put pixels at their corners.
  const smooth: Sampling = savedBy.hasCornerPixels ? { mode: 'linear', grid: 'asymmetric' } : SAMPLINGS[name];
  const factors = options.integers('size', 2, spatialRank(call));
  return withChannelsFirst(call, (x) => upsampleBy(x, factors, name === 'nearest' ? NEAREST_REPEAT : smooth));
};

const resizing: Translator = (call) => {
  const { options } = call;
  options.off('crop_to_aspect_ratio', 'pad_to_aspect_ratio', 'antialias');
  // These are for padding.
  options.ignore('fill_mode', 'fill_value');
  const sampling = SAMPLINGS[options.choice('interpolation', ['bilinear', 'nearest', 'bicubic'])];
  return withChannelsFirst(call, (x) =>
    resize(x, integers([options.integer('height'), options.integer('width')]), sampling),
  );
};

const centreCrop: Translator = (call) =>
  withChannelsFirst(call, (x) => {
    const cuts = ['height', 'width'].map((name, at) => {
      const [axis, length] = [at + 2, call.options.integer(name)];
      const start = Math.floor((lengthOf(x, axis) - length) / 2);
      return start < 0 ? unsupported('a crop that is larger than the picture') : { axis, start, end: start + length };
    });
    return slice(x, cuts);
  });

const flatten: Translator = (call) => {
  const x = firstInput(call);
  return reshape(isChannelsFirst(call) && x.shape.length > 2 ? channelsLast(x) : x, [0, -1]);
};

export const RESHAPING: Translators = {
  Flatten: flatten,
  Reshape: (call) => reshape(firstInput(call), [0, ...call.options.integers('target_shape')]),
  Permute: (call) => transpose(firstInput(call), [0, ...call.options.integers('dims')]),
  RepeatVector: (call) => expand(unsqueeze(ofRank(firstInput(call), 2), [1]), integers([call.options.integer('n'), 1])),
  ...forRanks('ZeroPadding#', zeroPadding),
  ...forRanks('Cropping#', cropping),
  ...forRanks('UpSampling#', upSampling),
  Resizing: resizing,
  CenterCrop: centreCrop,
};
