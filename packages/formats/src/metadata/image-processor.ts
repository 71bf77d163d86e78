// How transformers and timm say that a model's pictures are prepared.
import { isRecord, type Preprocessing } from '@inferloom/core';
import * as z from 'zod/mini';

const positive = z.number().check(z.gt(0));
const share = positive.check(z.lte(1));
const length = z.int().check(z.gte(1));
const perChannel = (each: z.ZodMiniNumber) => z.union([each, z.array(each)]);
const sides = z.object({ width: length, height: length });
const knownSize = z.union([length, z.object({ shortest_edge: length, longest_edge: z.nullish(length) }), sides]);

/** Python writes `null` for a setting that is left at its default. */
export const settings = <Shape extends Record<string, z.ZodMiniType>>(shape: Shape) =>
  z.pipe(
    z.transform((json) =>
      isRecord(json) ? Object.fromEntries(Object.entries(json).filter(([, v]) => v !== null)) : json,
    ),
    z.partial(z.object(shape)),
  );

/** `pretrained_cfg` in timm's config.json. */
export const timmSchema = z.object({
  input_size: z.tuple([length, length, length]),
  interpolation: z.string(),
  crop_pct: share,
  crop_mode: z.optional(z.string()),
  mean: z.array(z.number()),
  std: z.array(positive),
});

/** transformers' preprocessor_config.json. */
export const processorSchema = settings({
  size: z.union([knownSize, z.object({ longest_edge: length }), z.object({ max_height: length })]),
  max_size: length,
  pad_size: z.unknown(),
  image_processor_type: z.string(),
  feature_extractor_type: z.string(),
  crop_size: z.union([length, sides]),
  crop_pct: share,
  resample: z.int(),
  do_resize: z.boolean(),
  do_center_crop: z.boolean(),
  do_normalize: z.boolean(),
  do_rescale: z.boolean(),
  rescale_factor: positive,
  image_mean: perChannel(z.number()),
  image_std: perChannel(positive),
});
type Stated = z.output<typeof processorSchema>;
type Processor = Omit<Stated, 'size'> & { size?: z.output<typeof knownSize> };

const hasKnownSize = (stated: Stated): stated is Processor => !stated.size || knownSize.safeParse(stated.size).success;

const [BILINEAR, BICUBIC] = [2, 3];
/** By Pillow's number and by timm's name. Bicubic stands in for the rest. */
const FILTERS = new Map<unknown, Preprocessing['filter']>([
  [0, 'nearest'],
  [BILINEAR, 'triangle'],
  ['nearest', 'nearest'],
  ['bilinear', 'triangle'],
]);

const CLIP: Processor = {
  size: 224,
  crop_size: 224,
  do_center_crop: true,
  resample: BICUBIC,
  image_mean: [0.48145466, 0.4578275, 0.40821073],
  image_std: [0.26862954, 0.26130258, 0.27577711],
};
const DETR: Processor = {
  size: 800,
  max_size: 1333,
  resample: BILINEAR,
  image_mean: [0.485, 0.456, 0.406],
  image_std: [0.229, 0.224, 0.225],
};
const MOBILENET: Processor = { size: 256, crop_size: 224, do_center_crop: true, resample: BILINEAR };
const DEIT: Processor = { size: 256, crop_size: 224, do_center_crop: true, resample: BICUBIC };

/** One key means different things to different processors, so each is read by its own rule and with its own defaults. */
const PROCESSORS = new Map<string, (given: Processor) => Preprocessing | undefined>([
  ['ConvNext', fromConvNext],
  ['ViT', (given) => resizeAndCrop({ size: 224, resample: BILINEAR, ...given, do_center_crop: false }, 'square')],
  ['Siglip', (given) => resizeAndCrop({ size: 224, resample: BICUBIC, ...given, do_center_crop: false }, 'square')],
  ['DeiT', (given) => resizeAndCrop({ ...DEIT, ...given }, 'square')],
  ['Beit', (given) => resizeAndCrop({ ...DEIT, ...given }, 'square')],
  ['CLIP', (given) => resizeAndCrop({ ...CLIP, ...given }, 'edge')],
  ['Bit', (given) => resizeAndCrop({ ...CLIP, ...given }, 'edge')],
  ['MobileNetV1', (given) => resizeAndCrop({ ...MOBILENET, ...given }, 'edge')],
  ['MobileNetV2', (given) => resizeAndCrop({ ...MOBILENET, ...given }, 'edge')],
  ['Detr', (given) => keepProportions({ ...DETR, ...given })],
  // A file that names no processor is read by its keys alone.
  [
    '',
    (given) => (given.crop_pct ? fromConvNext(given) : resizeAndCrop(given, given.do_center_crop ? 'edge' : 'square')),
  ],
]);

/** The reader for a class such as `ViTImageProcessor`. It gives nothing for settings that `image.toTensor` cannot follow. */
export function processorReader(type: string): ((stated: Stated) => Preprocessing | undefined) | undefined {
  const read = PROCESSORS.get(type.replace(/(ImageProcessor|FeatureExtractor)\w*$/, ''));
  return read && ((stated) => (hasKnownSize(stated) ? read(stated) : undefined));
}

/** ConvNeXt's processor, which ResNets use too, stops cropping at 384 pixels. */
function fromConvNext(processor: Processor): Preprocessing {
  const { size = 384, crop_pct: cropFraction = 0.875 } = processor;
  const side = typeof size === 'number' ? size : 'shortest_edge' in size ? size.shortest_edge : size;
  const resize = typeof side === 'number' && side < 384 ? 'cover' : 'stretch';
  return { size: toSize(side), resize, cropFraction, ...pixelsOf(processor) };
}

/** `bareSize` says what a size that is one number means: both sides, or the shorter. */
function resizeAndCrop(processor: Processor, bareSize: 'square' | 'edge'): Preprocessing | undefined {
  const { size: given, crop_size: cropSize, do_center_crop: crops, do_resize: resizes = true } = processor;
  if (!given || !resizes) return undefined;
  const size = typeof given === 'number' && bareSize === 'edge' ? { shortest_edge: given } : given;
  const crop = crops && cropSize ? toSize(cropSize) : undefined;
  if (typeof size === 'number' || !('shortest_edge' in size)) {
    if (crop && String(crop) !== String(toSize(size))) return undefined;
    return { size: toSize(size), resize: 'stretch', ...pixelsOf(processor) };
  }
  if (!crop || crop[0] !== crop[1] || crop[0] > size.shortest_edge) return undefined;
  // The edge is worked out again from this fraction and rounded down, so it must not fall just below the whole number.
  const cropFraction = crop[0] / (size.shortest_edge + 1e-6);
  return { size: crop, resize: 'cover', cropFraction, ...pixelsOf(processor) };
}

/** DETR's processor neither crops nor, for one image, pads. */
function keepProportions(processor: Processor): Preprocessing | undefined {
  const { size, max_size: longest, do_resize: resizes = true, pad_size: padded } = processor;
  if (!size || !resizes || padded) return undefined;
  const pixels = { resize: 'stretch', ...pixelsOf(processor) } as const;
  if (typeof size === 'number') return { edges: { shortest: size, longest }, ...pixels };
  if ('width' in size) return { size: toSize(size), ...pixels };
  return { edges: { shortest: size.shortest_edge, longest: size.longest_edge ?? undefined }, ...pixels };
}

function toSize(size: number | z.output<typeof sides>): [width: number, height: number] {
  return typeof size === 'number' ? [size, size] : [size.width, size.height];
}

function pixelsOf(processor: Processor): Pick<Preprocessing, 'filter' | 'mean' | 'scale'> {
  const { image_mean: mean = 0.5, image_std: deviation = 0.5, do_normalize: normalises = true } = processor;
  const range = processor.do_rescale === false ? 1 : 1 / (processor.rescale_factor ?? 1 / 255);
  return {
    filter: FILTERS.get(processor.resample) ?? 'bicubic',
    mean: normalises ? [mean].flat().map((value) => value * range) : [0],
    scale: normalises ? [deviation].flat().map((value) => value * range) : [range],
  };
}

export function timmPreprocessing(config: z.output<typeof timmSchema>): Preprocessing {
  const [, height, width] = config.input_size;
  return {
    size: [width, height],
    resize: config.crop_mode === 'squash' ? 'stretch' : 'cover',
    cropFraction: config.crop_pct,
    cropRounding: 'even',
    filter: FILTERS.get(config.interpolation) ?? 'bicubic',
    mean: config.mean.map((value) => value * 255),
    scale: config.std.map((value) => value * 255),
  };
}
