import {
  castTensor,
  choice,
  defineStep,
  describeTensor,
  failure,
  MAX_PIXELS,
  optional,
  options,
  sizeOf,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import { validOptions } from '@inferloom/core/config/validate';
import { copy, type Raster } from '@inferloom/vision/raster/raster';
import * as z from 'zod/mini';
import { JavaRandom } from '../pixels/random';
import { TRANSFORMS } from '../pixels/transforms';
import { convert, isIn, RECORDS, share } from './cells';

export const layoutSchema = z
  .string()
  .check(z.refine((letters) => [...letters].sort().join('') === 'CHNW', 'This is not a layout.\nWrite NCHW or NHWC.'));

const MAX_CHANNELS = 4;

type Name = keyof typeof TRANSFORMS;
type Apply = (image: Raster, random?: JavaRandom) => Raster;

function rasterOf({ data, shape }: Tensor<'float32'>, layout: string, index: number): Raster {
  const length = (axis: string): number => shape[layout.indexOf(axis)] as number;
  const stride = (axis: string): number => sizeOf(shape.slice(layout.indexOf(axis) + 1));
  const size = { width: length('W'), height: length('H'), channels: length('C') };
  return { data, ...size, start: index * stride('N'), column: stride('W'), row: stride('H'), plane: stride('C') };
}

function asBatch(tensor: Tensor, layout: string): Tensor<'float32'> {
  const shape = tensor.shape.length === 3 ? tensor.shape.toSpliced(layout.indexOf('N'), 0, 1) : tensor.shape;
  if (shape.length === 4 && sizeOf(shape) > 0 && (shape[layout.indexOf('C')] as number) <= MAX_CHANNELS)
    return { type: 'float32', shape, data: castTensor(tensor, 'float32').data };
  throw failure(
    'tensor-mismatch',
    `${describeTensor(tensor)} is not a picture.`,
    `Send a tensor in the layout ${layout}, with up to ${MAX_CHANNELS} channels.`,
  );
}

export const transformImages = defineStep({
  name: 'konduit.transformImages',
  description: "Applies DataVec's image transforms to the tensors of some records, and changes their layout.",
  options: options({
    share,
    from: withDefault('The layout that they have.', layoutSchema, 'NCHW'),
    to: withDefault('The layout to give them.', layoutSchema, 'NCHW'),
    transforms: withDefault(
      'Each has its class as `transform`, and its settings.',
      z.array(z.looseObject({ transform: choice(...(Object.keys(TRANSFORMS) as Name[])) })),
      [],
    ),
    seed: optional('Draws the amounts as Java does, the same for every picture.', z.int()),
  }),
  inputs: { records: RECORDS },
  outputs: { records: RECORDS },
  load: ({ options: { transforms } }) =>
    transforms.map((given): Apply => {
      const { settings, apply } = TRANSFORMS[given.transform];
      const checked = validOptions<unknown>(settings, given);
      return (image, random) => apply(image, checked as never, random);
    }),
  run({ records }, { options: { share, from, to, seed }, state: transforms }) {
    const transform = (cell: unknown): Tensor => {
      const batch = asBatch(convert(cell, 'tensor', 'The picture'), from);
      const length = batch.shape[from.indexOf('N')] as number;
      const results = Array.from({ length }, (_, index) => {
        const random = seed === undefined ? undefined : new JavaRandom(seed);
        const result = transforms.reduce((image, apply) => apply(image, random), rasterOf(batch, from, index));
        if (length * result.width * result.height <= MAX_PIXELS) return result;
        const reason = `${length} pictures of ${result.width}×${result.height} are over the limit of ${MAX_PIXELS / 1e6} megapixels.`;
        throw failure('over-limit', reason, 'Send fewer at a time.');
      });
      const { channels: C, height: H, width: W } = results[0] as Raster;
      const shape = [...to].map((axis) => ({ N: results.length, C, H, W })[axis] as number);
      const tensor = { type: 'float32' as const, shape, data: new Float32Array(sizeOf(shape)) };
      for (const [index, result] of results.entries()) copy(result, rasterOf(tensor, to, index));
      return tensor;
    };
    return { records: records.map((cells, index) => (isIn(index, share) ? cells.map(transform) : cells)) };
  },
});
