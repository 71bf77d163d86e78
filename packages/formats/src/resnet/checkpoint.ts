import { failure, type ModelFiles, type Preprocessing } from '@inferloom/core';
import { parseJson } from '../format';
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

interface TransformersConfig {
  model_type?: string;
  hidden_act?: string;
  downsample_in_first_stage?: boolean;
  downsample_in_bottleneck?: boolean;
  id2label?: Record<string, string>;
}

interface ImageProcessor {
  size?: number | { shortest_edge?: number };
  crop_pct?: number;
  resample?: number;
  do_normalize?: boolean;
  do_rescale?: boolean;
  rescale_factor?: number;
  image_mean?: number[];
  image_std?: number[];
}

interface TimmConfig {
  architecture?: string;
  label_names?: string[];
  pretrained_cfg?: {
    input_size: number[];
    interpolation: string;
    crop_pct: number;
    crop_mode?: string;
    mean: number[];
    std: number[];
  };
}

/** By Pillow's number and by timm's name. */
const FILTERS: Record<string, Preprocessing['filter']> = {
  0: 'nearest',
  2: 'triangle',
  nearest: 'nearest',
  bilinear: 'triangle',
};

export async function readCheckpoint(files: ModelFiles): Promise<Checkpoint> {
  const config = parseJson<TransformersConfig & TimmConfig>(await files.beside('config.json'), 'config.json');
  if (config.model_type === 'resnet' && (config.hidden_act ?? 'relu') === 'relu') {
    return fromTransformers(
      config,
      parseJson(await files.beside('preprocessor_config.json'), 'preprocessor_config.json'),
    );
  }
  if (config.pretrained_cfg && /^((wide_)?resnet\d+(_2)?|resnext\d+_\d+x\d+d)$/.test(config.architecture ?? '')) {
    return fromTimm(config.pretrained_cfg, config.label_names);
  }
  const reason = `${files.address} holds the weights of a "${config.model_type ?? config.architecture}", and only plain ResNets load from safetensors.`;
  throw failure('unsupported-model', reason, 'Export the model to ONNX and name that file.');
}

function fromTransformers(config: TransformersConfig, processor: ImageProcessor): Checkpoint {
  const unit = (prefix: string): Unit => [`resnet.${prefix}.convolution`, `resnet.${prefix}.normalization`];
  const { size, crop_pct: cropFraction = 0.875, image_mean: mean = [0.5], image_std: deviation = [0.5] } = processor;
  const side = (typeof size === 'number' ? size : size?.shortest_edge) ?? 384;
  const range = processor.do_rescale === false ? 1 : 1 / (processor.rescale_factor ?? 1 / 255);
  const normalises = processor.do_normalize !== false;
  return {
    stem: unit('embedder.embedder'),
    layer: (stage, block, layer) => unit(`encoder.stages.${stage}.layers.${block}.layer.${layer}`),
    shortcut: (stage, block) => unit(`encoder.stages.${stage}.layers.${block}.shortcut`),
    classifier: 'classifier.1',
    downsampleFirst: config.downsample_in_first_stage,
    strideFirst: config.downsample_in_bottleneck,
    labels: config.id2label && labelsFromJson(config, 'config.json'),
    preprocessing: {
      size: [side, side],
      // ConvNeXt's image processor, which ResNets use, stops cropping at 384 pixels.
      resize: side < 384 ? 'cover' : 'stretch',
      cropFraction,
      filter: FILTERS[processor.resample ?? 3] ?? 'bicubic',
      mean: normalises ? mean.map((value) => value * range) : [0],
      scale: normalises ? deviation.map((value) => value * range) : [range],
    },
  };
}

function fromTimm(config: NonNullable<TimmConfig['pretrained_cfg']>, labels: string[] | undefined): Checkpoint {
  const prefix = (stage: number, block: number): string => `layer${stage + 1}.${block}`;
  const [, height = 224, width = 224] = config.input_size;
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
      filter: FILTERS[config.interpolation] ?? 'bicubic',
      mean: config.mean.map((value) => value * 255),
      scale: config.std.map((value) => value * 255),
    },
  };
}
