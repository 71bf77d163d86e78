import { isRecord } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { count, invalid, type Value } from '@inferloom/graph/build';
import type { Settings } from '../settings';
import { anyOfRank, type LayerTranslators, resized, spatial } from './translator';

const zeroPad = (x: Value, settings: Settings): Value => g.padMargins(x, g.marginsFor(x, settings.integers('padding')));
const crop = (x: Value, settings: Settings): Value => g.cropMargins(x, g.marginsFor(x, settings.integers('cropping')));

function upsample(x: Value, settings: Settings): Value {
  const sizes = settings.integers('size');
  const factors = count(x.shape.length - 2).map((axis) => sizes[axis] ?? sizes[0] ?? 0);
  return g.upsampleBy(x, factors);
}

/** Each prior has a centre, a size, a confidence and the classes. */
function decodeBoxes(x: Value, settings: Settings): Value {
  const stored = settings.get('boundingBoxes');
  const sizes = isRecord(stored) ? stored.data : undefined;
  if (!Array.isArray(sizes) || !sizes.every(Number.isFinite)) return invalid('its "boundingBoxes" cannot be read');
  const priors = sizes.length / 2;
  const fields = g.lengthOf(x, 1) / priors;
  const boxes = g.reshape(x, g.shapeFrom(0, priors, fields, g.lengthsOf(x, 2, 3)));
  const [centre, size, confidence, classes] = g.split(boxes, 2, [2, 2, 1, fields - 5]);
  const scaled = g.multiply(g.exp(size), g.constant('float32', [priors, 2, 1, 1], sizes));
  const parts = [g.sigmoid(centre), scaled, g.sigmoid(confidence), g.softmax(classes, 2)];
  return g.reshape(g.concat(parts, 2), g.shapeOf(x));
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
    ...spatial(4, 'dataFormat', (x, settings) =>
      g.emit('SpaceToDepth', [x], { blocksize: settings.count('blockSize') }),
    ),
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
      return g.expand(g.unsqueeze(g.ofRank(x, 2), [axis]), g.shapeFrom(...[1, 1, 1].with(axis, settings.count('n'))));
    },
  },
};
