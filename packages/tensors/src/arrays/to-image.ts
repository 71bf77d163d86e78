import {
  castTensor,
  choice,
  createImage,
  defineStep,
  describeTensor,
  failure,
  optional,
  options,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import * as z from 'zod/mini';
import { type Layout, planesOf } from '../planes';

const perChannel = z.union([z.number(), z.array(z.number()).check(z.length(3))]);

export const toImage = defineStep({
  name: 'tensor.toImage',
  description:
    'Makes a picture of a tensor with one channel or three, with or without a batch of 1. It undoes `image.toTensor`: a pixel is value × `scale` + `mean`, rounded and clipped to 0 to 255.',
  options: options({
    layout: optional('Needed only if the shape does not show where the channels are.', choice('nchw', 'nhwc')),
    colour: withDefault('The order of three channels.', choice('rgb', 'bgr'), 'rgb'),
    mean: withDefault('One number, or one a channel.', perChannel, 0),
    scale: optional(
      '255 for values of 0 to 1. Floats need it. For integers it is 1, and for booleans 255.',
      perChannel,
    ),
  }),
  inputs: { tensor: 'tensor' },
  outputs: { image: 'image' },
  run({ tensor }, { options: { layout, colour, mean, scale = usualScale(tensor) } }) {
    const { width, height, channels, pixelStep, channelStep } = imagePlanes(tensor, layout);
    const { data } = castTensor(tensor, 'float32');
    const image = createImage(width, height);
    const pixels = image.data.fill(255);
    for (let byte = 0; byte < 3; byte++) {
      const channel = colour === 'bgr' ? 2 - byte : byte;
      const [times, plus] = [scale, mean].map((each) => (Array.isArray(each) ? each[channel] : each)) as [
        number,
        number,
      ];
      let from = channels === 1 ? 0 : channel * channelStep;
      for (let to = byte; to < pixels.length; to += 4, from += pixelStep)
        pixels[to] = (data[from] as number) * times + plus;
    }
    return { image };
  },
});

function usualScale({ type }: Tensor): number {
  if (!type.startsWith('float')) return type === 'bool' ? 255 : 1;
  const remedy = 'Set "scale": 255 for 0 to 1, 1 for 0 to 255, or 127.5 with the same "mean" for -1 to 1.';
  throw failure('invalid-config', 'A tensor of floats does not say how its pixels are scaled.', remedy);
}

function imagePlanes(tensor: Tensor, layout?: Layout) {
  const fits = (channels: number): boolean => channels === 1 || channels === 3;
  const planes = planesOf(tensor, layout, fits);
  if (fits(planes.channels)) return planes;
  const reason = `${describeTensor(tensor)} has ${planes.channels} channels.`;
  throw failure('tensor-mismatch', reason, 'Give a tensor with one channel or three.');
}
