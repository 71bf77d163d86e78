import type { Tensor } from '@inferloom/core';
import type { Box } from '@inferloom/vision/pixels/image';
import { blank, type Raster, toGrey, viewOf } from '@inferloom/vision/raster/raster';
import { resize } from '@inferloom/vision/raster/resize';
import type { Spec } from '../spec';
import { type CropOptions, targetShape } from './options';
import { type Floats, floats, zeros } from './stock-node';

export const cropsSpec = (options: CropOptions): Spec => floats(null, ...targetShape(options));

/** Resizes the part of the image that each item stands for, and stacks them. */
export function stackCrops<Item>(items: Item[], partOf: (item: Item) => Raster, options: CropOptions): Floats {
  const crops = zeros([items.length, ...targetShape(options)]);
  for (const [index, item] of items.entries()) {
    const target = viewOf(crops, options.target_image_layout, index);
    if (options.convert_to_gray_scale) toGrey(resize(partOf(item), blank(target, 3)), target);
    else resize(partOf(item), target);
  }
  return crops;
}

/** `[N,1,width]`, which is how a node gives a few numbers for each crop. */
export function perCrop(type: 'float32' | 'int32', width: number, rows: number[][]): Tensor {
  const data = type === 'int32' ? Int32Array.from(rows.flat()) : Float32Array.from(rows.flat());
  return { type, shape: [rows.length, 1, width], data };
}

export interface Text {
  box: Box;
  score: number;
}

export const TEXT_OUTPUTS = ['text_images', 'text_coordinates', 'confidence_levels'] as const;
type TextOutputs<Value> = Record<(typeof TEXT_OUTPUTS)[number], Value>;

export function textSpecs(options: CropOptions): TextOutputs<Spec> {
  return {
    text_images: cropsSpec(options),
    text_coordinates: { type: 'int32', shape: [null, 1, 4] },
    confidence_levels: floats(null, 1, 1),
  };
}

export function textOutputs<Item extends Text>(
  texts: Item[],
  partOf: (text: Item) => Raster,
  options: CropOptions,
): TextOutputs<Tensor> {
  const boxes = texts.map(({ box }) => [box.x, box.y, box.width, box.height]);
  const scores = texts.map(({ score }) => [score]);
  return {
    text_images: stackCrops(texts, partOf, options),
    text_coordinates: perCrop('int32', 4, boxes),
    confidence_levels: perCrop('float32', 1, scores),
  };
}
