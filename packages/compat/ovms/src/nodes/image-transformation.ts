import { choice, described, describeTensor, failure, optional, options, withDefault } from '@inferloom/core';
import { greyAsColour, type Raster, reversed, shapeOf, toGrey, viewOf } from '@inferloom/vision/raster/raster';
import { resize } from '@inferloom/vision/raster/resize';
import * as z from 'zod/mini';
import { fixed } from '../spec';
import { layout, side } from './options';
import { floats, stockNode, zeros } from './stock-node';

type Colours = 'BGR' | 'RGB' | 'GRAY';

const colours = choice<Colours>('BGR', 'RGB', 'GRAY');
const channelsOf = (order: Colours): number => (order === 'GRAY' ? 1 : 3);
const divisor = z.number().check(z.refine((value) => value !== 0, 'This divides by zero.\nGive another number.'));

const schema = options({
  original_image_layout: described("The input's layout.", layout()),
  target_image_layout: optional("The output's, if it differs.", layout()),
  original_image_color_order: withDefault("The input's colours.", colours, 'BGR'),
  target_image_color_order: optional("The output's, if they differ.", colours),
  target_image_width: optional("The output's width, if it differs.", side),
  target_image_height: optional("The output's height, if it differs.", side),
  mean_values: optional('What to subtract from each channel of the output.', z.array(z.number())),
  scale_values: optional('What to divide each by, after that.', z.array(divisor)),
  scale: optional('One divisor for all channels, in place of those.', divisor),
}).check(({ value, issues }) => {
  const channels = channelsOf(value.target_image_color_order ?? value.original_image_color_order);
  for (const key of ['mean_values', 'scale_values'] as const) {
    const message = `The output has ${channels} channels.\nGive a number for each.`;
    if ((value[key]?.length ?? channels) !== channels)
      issues.push({ code: 'custom', path: [key], input: value, message });
  }
});
type Settings = z.output<typeof schema>;

function targetOf(settings: Settings) {
  const order = settings.target_image_color_order ?? settings.original_image_color_order;
  return { order, channels: channelsOf(order), layout: settings.target_image_layout ?? settings.original_image_layout };
}

export const imageTransformation = stockNode({
  name: 'image_transformation',
  description: "OVMS's node that changes a picture's colours, size, range of values and layout.",
  options: schema,
  inputs: ['image'],
  outputs: ['image'],
  ports(settings, given) {
    const { original_image_layout: from, original_image_color_order: order } = settings;
    const target = targetOf(settings);
    const height = settings.target_image_height ?? fixed(given?.image?.shape?.[from.indexOf('H')]);
    const width = settings.target_image_width ?? fixed(given?.image?.shape?.[from.indexOf('W')]);
    return {
      inputs: { image: { ...floats(1, null, null, null), layout: from, channels: channelsOf(order) } },
      outputs: {
        image: { ...floats(...shapeOf(target.layout, target.channels, height, width)), layout: target.layout },
      },
    };
  },
  run({ image }, settings) {
    const { original_image_layout: from, original_image_color_order: order } = settings;
    const picture = viewOf(image, from);
    if (picture.channels !== channelsOf(order) || image.data.length === 0) {
      const reason = `${describeTensor(image)} is not a ${order} picture in the layout ${from}.`;
      throw failure(
        'tensor-mismatch',
        reason,
        'Correct it, or "original_image_layout" and "original_image_color_order".',
      );
    }
    const target = targetOf(settings);
    const { target_image_height: height = picture.height, target_image_width: width = picture.width } = settings;
    const result = zeros(shapeOf(target.layout, target.channels, height, width));
    // OVMS normalises first when it enlarges. Both are linear, so the order changes only the rounding.
    normalise(resize(recolour(picture, order, target.order), viewOf(result, target.layout)), settings);
    return { image: result };
  },
});

function recolour(picture: Raster, from: Colours, to: Colours): Raster {
  if (from === to) return picture;
  if (from === 'GRAY') return greyAsColour(picture);
  if (to === 'GRAY') return toGrey(from === 'RGB' ? reversed(picture) : picture);
  return reversed(picture);
}

/** For a raster that is a whole tensor. */
function normalise({ data, channels, width, height, column, plane }: Raster, settings: Settings): void {
  for (let channel = 0; channel < channels; channel++) {
    const mean = Math.fround(settings.mean_values?.[channel] ?? 0);
    const scale = Math.fround(settings.scale_values?.[channel] ?? settings.scale ?? 1);
    if (mean === 0 && scale === 1) continue;
    for (let pixel = 0, at = channel * plane; pixel < width * height; pixel++, at += column) {
      data[at] = ((data[at] as number) - mean) / scale;
    }
  }
}
