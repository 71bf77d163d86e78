import { failure, type ModelFiles, type Preprocessing } from '@inferloom/core';
import * as z from 'zod/mini';
import { conform, parseJson } from '../../format';
import { labelsFromJson } from '../../labels';
import { fromConvNext, processorSchema, settings, timmPreprocessing, timmSchema } from '../../metadata/image-processor';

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
  isMultiLabel?: boolean;
  preprocessing: Preprocessing;
}

const configSchema = settings({
  model_type: z.string(),
  hidden_act: z.string(),
  downsample_in_first_stage: z.boolean(),
  downsample_in_bottleneck: z.boolean(),
  id2label: z.unknown(),
  problem_type: z.string(),
  architecture: z.string(),
  label_names: z.unknown(),
  pretrained_cfg: z.unknown(),
});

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
  return {
    stem: unit('embedder.embedder'),
    layer: (stage, block, layer) => unit(`encoder.stages.${stage}.layers.${block}.layer.${layer}`),
    shortcut: (stage, block) => unit(`encoder.stages.${stage}.layers.${block}.shortcut`),
    classifier: 'classifier.1',
    downsampleFirst: config.downsample_in_first_stage,
    strideFirst: config.downsample_in_bottleneck,
    labels: config.id2label ? labelsFromJson(config, 'config.json') : undefined,
    isMultiLabel: config.problem_type === 'multi_label_classification',
    preprocessing: fromConvNext(processor),
  };
}

function fromTimm(config: z.output<typeof timmSchema>, labels: string[] | undefined): Checkpoint {
  const prefix = (stage: number, block: number): string => `layer${stage + 1}.${block}`;
  return {
    stem: ['conv1', 'bn1'],
    layer: (stage, block, layer) => [
      `${prefix(stage, block)}.conv${layer + 1}`,
      `${prefix(stage, block)}.bn${layer + 1}`,
    ],
    shortcut: (stage, block) => [`${prefix(stage, block)}.downsample.0`, `${prefix(stage, block)}.downsample.1`],
    classifier: 'fc',
    labels,
    preprocessing: timmPreprocessing(config),
  };
}
