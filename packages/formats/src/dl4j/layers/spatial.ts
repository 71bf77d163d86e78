import { isRecord } from '@inferloom/core';
import { sigmoid, softmax } from '@inferloom/graph/build/activations';
import { apply, multiply } from '@inferloom/graph/build/elementwise';
import { lengthOf, ofRank } from '@inferloom/graph/build/known';
import { concat, expand, lengthsOf, shapeFrom } from '@inferloom/graph/build/move';
import { reshape, shapeOf, unsqueeze } from '@inferloom/graph/build/reshape';
import { upsampleBy } from '@inferloom/graph/build/resize';
import type { Margins } from '@inferloom/graph/build/slice';
import { cropMargins, padMargins, split } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { constant, emit } from '@inferloom/graph/build/value';
import { invalid } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import type { Settings } from '../settings';
import { anyOfRank, inLayout, type LayerTranslator, type LayerTranslators, resized } from './kind';

/** With no `formatKey`, the layer is channels-first whatever its input. */
const spatial = (rank: number, formatKey: string, work: (x: Value, settings: Settings) => Value): LayerTranslator => ({
  inputShapes: resized(rank, formatKey),
  build: (context) => inLayout(context, rank, formatKey, (x) => work(x, context.settings)),
});

/** What goes before and after each axis of space or time. */
function marginsOf(x: Value, settings: Settings, key: string): Margins {
  const margins = settings.integers(key);
  if (margins.length !== 2 * x.shape.length - 4 || margins.some((each) => each < 0)) invalid(`its "${key}" is wrong`);
  return count(x.shape.length - 2).map((axis) => margins.slice(2 * axis, 2 * axis + 2) as [number, number]);
}

const zeroPad = (x: Value, settings: Settings): Value => padMargins(x, marginsOf(x, settings, 'padding'));
const crop = (x: Value, settings: Settings): Value => cropMargins(x, marginsOf(x, settings, 'cropping'));

function upsample(x: Value, settings: Settings): Value {
  const sizes = settings.integers('size');
  return upsampleBy(
    x,
    count(x.shape.length - 2).map((axis) => sizes[axis] ?? sizes[0] ?? 0),
  );
}

/** Each prior has a centre, a size, a confidence and the classes. */
function decodeBoxes(x: Value, settings: Settings): Value {
  const stored = settings.raw('boundingBoxes');
  const sizes = isRecord(stored) ? stored.data : undefined;
  if (!Array.isArray(sizes) || !sizes.every(Number.isFinite)) return invalid('its "boundingBoxes" cannot be read');
  const priors = sizes.length / 2;
  const fields = lengthOf(x, 1) / priors;
  const boxes = reshape(x, shapeFrom(0, priors, fields, lengthsOf(x, 2, 3)));
  const [centre, size, confidence, classes] = split(boxes, 2, [2, 2, 1, fields - 5]) as [Value, Value, Value, Value];
  const scaled = multiply(apply('Exp', [size]), constant('float32', [priors, 2, 1, 1], sizes));
  const parts = [sigmoid(centre), scaled, sigmoid(confidence), softmax(classes, 2)];
  return reshape(concat(parts, 2), shapeOf(x));
}

export const SPATIAL: LayerTranslators = {
  ZeroPadding1DLayer: spatial(3, '', zeroPad),
  ZeroPaddingLayer: spatial(4, 'dataFormat', zeroPad),
  ZeroPadding3DLayer: spatial(5, '', zeroPad),
  Cropping1D: spatial(3, '', crop),
  Cropping2D: spatial(4, 'dataFormat', crop),
  Cropping3D: spatial(5, '', crop),
  Upsampling1D: spatial(3, '', upsample),
  Upsampling2D: spatial(4, 'format', upsample),
  Upsampling3D: spatial(5, 'dataFormat', upsample),
  SpaceToDepthLayer: {
    ...spatial(4, 'dataFormat', (x, settings) => emit('SpaceToDepth', [x], { blocksize: settings.count('blockSize') })),
    inputShapes(settings, after, inner) {
      const [shape = anyOfRank(4)] = resized(4, 'dataFormat')(settings, after, inner);
      return [shape.map((length) => length && length / settings.count('blockSize') ** 2)];
    },
  },
  Yolo2OutputLayer: spatial(4, 'format', decodeBoxes),
  RepeatVector: {
    inputShapes: () => [anyOfRank(2)],
    build({ x, settings }) {
      const axis = settings.isChannelsLast('dataFormat') ? 1 : 2;
      return expand(unsqueeze(ofRank(x, 2), [axis]), shapeFrom(...[1, 1, 1].with(axis, settings.count('n'))));
    },
  },
};
