import { describeTensor, failure, type Tensor } from '@inferloom/core';

export type Layout = 'nchw' | 'nhwc';

/** How a tensor holds one picture. The element of a pixel's channel is at pixel × `pixelStep` + channel × `channelStep`. */
export interface Planes {
  width: number;
  height: number;
  channels: number;
  pixelStep: number;
  channelStep: number;
}

/** Reads `[H,W]`, or three dimensions after any batch of 1. Without a layout, `isChannels` must accept just one end. */
export function planesOf(tensor: Tensor, layout: Layout | undefined, isChannels: (length: number) => boolean): Planes {
  const { shape } = tensor;
  if (shape.length < 2 || shape.slice(0, -3).some((length) => length !== 1) || shape.includes(0))
    throw failure('tensor-mismatch', `${describeTensor(tensor)} is not one picture.`, 'Split a batch with forEach.');
  const [first, middle, last] = [1, ...shape].slice(-3) as [number, number, number];
  const isFlat = shape.length === 2;
  if (!isFlat && !layout && isChannels(first) === isChannels(last)) {
    const reason = `It is not clear which axis of ${describeTensor(tensor)} holds the channels.`;
    throw failure('invalid-config', reason, 'Set "layout" to nchw or nhwc.');
  }
  return isFlat || (layout ? layout === 'nchw' : isChannels(first))
    ? { width: last, height: middle, channels: first, pixelStep: 1, channelStep: middle * last }
    : { width: middle, height: first, channels: last, pixelStep: last, channelStep: 1 };
}
