// The second generation's IMAGE_TO_NDARRAY: the steps before and after `image.toTensor`.

import {
  allocate,
  choice,
  count,
  defineStep,
  described,
  failure,
  type Image,
  isImage,
  optional,
  options,
  quoted,
  type Tensor,
  type ValueOf,
  withDefault,
} from '@inferloom/core';
import { elementType, truncated } from '@inferloom/tensors/arrays/convert';
import { BOX } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import type { Size } from '@inferloom/vision/raster/raster';
import * as z from 'zod/mini';
import { METADATA } from '../values';
import { convert } from './cells';
import { column, DATA, keysOf, lookUp } from './data';
import { stack } from './fit';

const lists = withDefault('What a list of pictures becomes.', choice('none', 'batch', 'list_out', 'first'), 'none');
const FOUND = { keys: 'string[]', images: [{ key: 'string', image: 'image', box: BOX }] } as const;

/** The largest window of that shape, in whole pixels. */
export function centreOf({ width, height }: Size, [across, down]: number[] = [width, height]): Box {
  const aspect = (across as number) / (down as number);
  const side = (length: number): number => Math.max(1, Math.trunc(length));
  const window = {
    width: width / height > aspect ? side(aspect * height) : width,
    height: width / height < aspect ? side(width / aspect) : height,
  };
  return { x: (width - window.width) >> 1, y: (height - window.height) >> 1, ...window };
}

export const images = defineStep({
  name: 'konduit.images',
  description: 'Finds pictures in the map, each with the box to cut out of it.',
  options: options({
    keys: optional('By default, every value that is a picture.', z.array(z.string())),
    lists,
    aspect: optional(
      '`[width, height]`: the box is the largest of this shape, in the centre.',
      z.tuple([count, count]),
    ),
  }),
  inputs: { data: DATA },
  outputs: FOUND,
  run({ data }, { options: { keys: given, lists, aspect } }) {
    const isTaken = (value: unknown): boolean => isImage(lists !== 'none' && Array.isArray(value) ? value[0] : value);
    const keys = given ?? keysOf(data).filter((key) => isTaken(data[key]));
    if (keys.length === 0)
      throw failure('invalid-input', `There is no picture among ${quoted(keysOf(data)) || 'the values'}.`, 'Send one.');
    const found = keys.flatMap((key) => {
      const value = lookUp(data, key);
      if (Array.isArray(value) && lists === 'none')
        throw failure('invalid-input', `"${key}" is a list.`, 'Send one picture, or set the step\'s "listHandling".');
      const pictures = [value].flat().slice(0, lists === 'first' ? 1 : undefined);
      return (convert(pictures, 'image[]', `"${key}"`) as Image[]).map((image) => ({
        key,
        image,
        box: centreOf(image, aspect),
      }));
    });
    return { keys, images: found };
  },
});

function metadataOf(found: ValueOf<typeof FOUND>['images'], nameOf: (key: string) => string): Record<string, unknown> {
  return {
    in_key: column(found, ({ key }) => key),
    out_key: column(found, ({ key }) => nameOf(key)),
    image_height: column(found, ({ image }) => BigInt(image.height)),
    image_width: column(found, ({ image }) => BigInt(image.width)),
    crop_region: column(found, ({ image: { width, height }, box }) => ({
      '@x1': box.x / width,
      '@x2': (box.x + box.width) / width,
      '@y1': box.y / height,
      '@y2': (box.y + box.height) / height,
    })),
  };
}

function firstPlane({ type, shape: [, , height = 0, width = 0], data }: Tensor, place: 'first' | 'last'): Tensor {
  const shape = place === 'first' ? [1, 1, height, width] : [1, height, width, 1];
  return { type, shape, data: data.slice(0, height * width) };
}

export const putImages = defineStep({
  name: 'konduit.putImages',
  description: 'Puts tensors in the map in place of those pictures.',
  options: options({
    names: optional("Their keys. By default, the pictures'.", z.array(z.string())),
    lists,
    keeps: withDefault('Keeps the other values.', z.boolean(), true),
    type: withDefault('Their element type.', elementType, 'float32'),
    blue: optional('Keeps only the first channel, as this dimension.', choice('first', 'last')),
    batchAxis: withDefault('Keeps the batch dimension of one picture.', z.boolean(), true),
    emptyShape: described('The shape for an empty list.', z.array(z.int().check(z.gte(0)))),
    metadataKey: optional("Adds the pictures' sizes and boxes to the metadata, under this key.", z.string()),
  }),
  inputs: { data: DATA, found: FOUND, tensors: [{ tensor: 'tensor' }] },
  outputs: { data: DATA },
  run({ data, found: { keys, images: found }, tensors }, { options: given }) {
    const { names = keys, type, blue, batchAxis, metadataKey } = given;
    if (names.length !== keys.length)
      throw failure(
        'invalid-input',
        `There are the pictures ${quoted(keys)} for ${quoted(names)}.`,
        'Send one for each.',
      );
    const made = tensors
      .map(({ tensor }) => (blue ? firstPlane(tensor, blue) : tensor))
      .map((tensor) => (type === 'float32' ? tensor : truncated(tensor, type)));
    const alone = (tensor: Tensor): Tensor =>
      batchAxis ? tensor : { type, shape: tensor.shape.slice(1), data: tensor.data };
    const values = keys.map((key, place) => {
      const own = made.filter((_, index) => found[index]?.key === key);
      const form = Array.isArray(data[key]) ? given.lists : 'first';
      if (form === 'list_out') return [names[place], own.map(alone)];
      if (own.length === 0) return [names[place], { type, shape: given.emptyShape, data: allocate(type, 0) }];
      return [names[place], form === 'batch' ? stack(own) : alone(own[0] as Tensor)];
    });
    const kept = given.keeps ? Object.entries(data).filter(([key]) => !keys.includes(key)) : [];
    const nameOf = (key: string): string => names[keys.indexOf(key)] as string;
    const metadata = metadataKey ? [[METADATA, { [metadataKey]: metadataOf(found, nameOf) }]] : [];
    return { data: Object.fromEntries([...kept, ...values, ...metadata]) };
  },
});
