import { castTensor, failure, type Image, type Tensor } from '@inferloom/core';
import { asBgr, blank, type Size, toGrey, viewOf } from '@inferloom/vision/raster/raster';
import { resize } from '@inferloom/vision/raster/resize';
import { zeros } from '../nodes/stock-node';
import { type Dimension, describeSpec, fixed, rangeOf, type Spec } from '../spec';

const OPAQUE = 255;
/** Layouts whose last three dimensions may be height, width and channels. */
const CHANNELS_LAST = /(\.\.\.([W?]?[C?])?|[H?][W?][C?])$/;

/** Images as OVMS decodes them: `[N,H,W,C]`, or `[N,1,H,W,C]` when the request is split. */
export function fromImages(images: Image[], spec: Spec, isSplit: boolean): Tensor {
  const [height = null, width = null, depth = null] = spec.shape?.slice(-3) ?? [];
  const channels = fixed(depth) ?? spec.channels ?? 3;
  if (![1, 3, 4].includes(channels) || !CHANNELS_LAST.test(spec.layout ?? '...')) {
    throw failure(
      'invalid-input',
      `Pictures are decoded with their channels last, and this input is ${describeSpec(spec)} (${spec.layout ?? '...'}).`,
      'Add "layout": "NHWC:NCHW" to its model, or set "original_image_layout" to "NHWC" on its custom node.',
    );
  }
  const size = sizeFor(images, height, width);
  const pixels = zeros([images.length, ...(isSplit ? [1] : []), size.height, size.width, channels]);
  if (channels === 4) pixels.data.fill(OPAQUE);
  for (const [index, image] of images.entries()) {
    const target = viewOf(pixels, 'NHWC', index);
    if (channels === 1) toGrey(resize(asBgr(image), blank(size, 3)), target);
    else resize(asBgr(image), target);
  }
  const { type = 'float32' } = spec;
  if (type.startsWith('float')) return castTensor(pixels, type);
  const most = type === 'int8' ? 127 : OPAQUE;
  return castTensor({ ...pixels, data: pixels.data.map((value) => Math.min(Math.round(value), most)) }, type);
}

/** The first image's size, clamped to the input's range. */
function sizeFor(images: Image[], height: Dimension, width: Dimension): Size {
  const lengthOf = (side: keyof Size, dimension: Dimension): number => {
    const length = images[0]?.[side] ?? 0;
    if (dimension === null && images.some((image) => image[side] !== length)) {
      const reason = `The pictures differ in ${side}, and the input has no ${side} to resize them to.`;
      throw failure('invalid-input', reason, 'Send pictures of one size, or one at a time.');
    }
    const [least, most] = rangeOf(dimension);
    return Math.min(Math.max(length, least), most);
  };
  return { height: lengthOf('height', height), width: lengthOf('width', width) };
}
