import { failure, isRecord, type ModelFiles, type Preprocessing } from '@inferloom/core';
import * as z from 'zod/mini';
import { conform, parseJson } from '../format';
import { labelsFromJson } from '../labels';

/** The prefixes of a convolution's weights and of its batch norm's. */
export type Unit = [conv: string, norm: string];

/** How one library names a ResNet's weights, and what its config says. Stages, blocks and layers count from 0. */
export interface Checkpoint {
  stem: Unit;
  layer(stage: number, block: number, layer: number): Unit;
  shortcut(stage: number, block: number): Unit;
  classifier: string;
  /** The first stage halves the size too. */
  downsampleFirst?: boolean;
  /** A bottleneck's stride is on its first convolution, as in the original paper, and not on its second. */
  strideFirst?: boolean;
  labels?: string[];
  preprocessing: Preprocessing;
}

const positive = z.number().check(z.gt(0));
const share = positive.check(z.lte(1));
const length = z.int().check(z.gte(1));
const perChannel = (each: z.ZodMiniNumber) => z.union([each, z.array(each)]);

/** Python writes `null` for a setting that is left at its default. */
const settings = <Shape extends Record<string, z.ZodMiniType>>(shape: Shape) =>
  z.pipe(
    z.transform((json) =>
      isRecord(json) ? Object.fromEntries(Object.entries(json).filter(([, v]) => v !== null)) : json,
    ),
    z.partial(z.object(shape)),
  );

const timmSchema = z.object({
  input_size: z.tuple([length, length, length]),
  interpolation: z.string(),
  crop_pct: share,
  crop_mode: z.optional(z.string()),
  mean: z.array(z.number()),
  std: z.array(positive),
});

const configSchema = settings({
  model_type: z.string(),
  hidden_act: z.string(),
  downsample_in_first_stage: z.boolean(),
  downsample_in_bottleneck: z.boolean(),
  id2label: z.unknown(),
  architecture: z.string(),
  label_names: z.unknown(),
  pretrained_cfg: z.unknown(),
});

const processorSchema = settings({
  size: z.union([length, z.object({ shortest_edge: length }), z.object({ width: length, height: length })]),
  crop_pct: share,
  resample: z.int(),
  do_normalize: z.boolean(),
  do_rescale: z.boolean(),
  rescale_factor: positive,
  image_mean: perChannel(z.number()),
  image_std: perChannel(positive),
});

/** By Pillow's number and by timm's name. Bicubic stands in for the rest. */
const FILTERS = new Map<unknown, Preprocessing['filter']>([
  [0, 'nearest'],
  [2, 'triangle'],
  ['nearest', 'nearest'],
  ['bilinear', 'triangle'],
]);

export async function readCheckpoint(files: Omit<ModelFiles, 'bytes'>): Promise<Checkpoint> {
  const read = async <Schema extends z.ZodMiniType>(name: string, schema: Schema): Promise<z.output<Schema>> =>
    conform(schema, parseJson(await files.beside(name), name), name);
  const config = await read('config.json', configSchema);
  const { model_type: type, hidden_act: activation = 'relu', architecture = '' } = config;
  if (type === 'resnet' && activation === 'relu') {
    return fromTransformers(config, await read('preprocessor_config.json', processorSchema));
  }
  if (/^((wide_)?resnet\d+(_2)?|resnext\d+_\d+x\d+d)$/.test(architecture)) {
    const labels = config.label_names ? labelsFromJson(config.label_names, 'config.json') : undefined;
    return fromTimm(conform(timmSchema, config.pretrained_cfg, '"pretrained_cfg" in config.json'), labels);
  }
  const kind = `"${architecture || type || 'nameless model'}"${type === 'resnet' ? ` with "${activation}"` : ''}`;
  const reason = `${files.address} holds the weights of a ${kind}, and only plain ResNets load from safetensors.`;
  throw failure('unsupported-model', reason, 'Export the model to ONNX and name that file.');
}

function fromTransformers(
  config: z.output<typeof configSchema>,
  processor: z.output<typeof processorSchema>,
): Checkpoint {
  const unit = (prefix: string): Unit => [`resnet.${prefix}.convolution`, `resnet.${prefix}.normalization`];
  const { size = 384, crop_pct: cropFraction = 0.875, image_mean: mean = 0.5, image_std: deviation = 0.5 } = processor;
  const side = typeof size === 'number' ? size : 'shortest_edge' in size ? size.shortest_edge : size;
  const range = processor.do_rescale === false ? 1 : 1 / (processor.rescale_factor ?? 1 / 255);
  const normalises = processor.do_normalize !== false;
  return {
    stem: unit('embedder.embedder'),
    layer: (stage, block, layer) => unit(`encoder.stages.${stage}.layers.${block}.layer.${layer}`),
    shortcut: (stage, block) => unit(`encoder.stages.${stage}.layers.${block}.shortcut`),
    classifier: 'classifier.1',
    downsampleFirst: config.downsample_in_first_stage,
    strideFirst: config.downsample_in_bottleneck,
    labels: config.id2label ? labelsFromJson(config, 'config.json') : undefined,
    preprocessing: {
      size: typeof side === 'number' ? [side, side] : [side.width, side.height],
      // ConvNeXt's image processor, which ResNets use, stops cropping at 384 pixels.
      resize: typeof side === 'number' && side < 384 ? 'cover' : 'stretch',
      cropFraction,
      filter: FILTERS.get(processor.resample) ?? 'bicubic',
      mean: normalises ? [mean].flat().map((value) => value * range) : [0],
      scale: normalises ? [deviation].flat().map((value) => value * range) : [range],
    },
  };
}

function fromTimm(config: z.output<typeof timmSchema>, labels: string[] | undefined): Checkpoint {
  const prefix = (stage: number, block: number): string => `layer${stage + 1}.${block}`;
  const [, height, width] = config.input_size;
  return {
    stem: ['conv1', 'bn1'],
    layer: (stage, block, layer) => [
      `${prefix(stage, block)}.conv${layer + 1}`,
      `${prefix(stage, block)}.bn${layer + 1}`,
    ],
    shortcut: (stage, block) => [`${prefix(stage, block)}.downsample.0`, `${prefix(stage, block)}.downsample.1`],
    classifier: 'fc',
    labels,
    preprocessing: {
      size: [width, height],
      resize: config.crop_mode === 'squash' ? 'stretch' : 'cover',
      cropFraction: config.crop_pct,
      cropRounding: 'even',
      filter: FILTERS.get(config.interpolation) ?? 'bicubic',
      mean: config.mean.map((value) => value * 255),
      scale: config.std.map((value) => value * 255),
    },
  };
}
