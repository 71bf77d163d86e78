import * as z from 'zod/mini';
import { unsupportedSetting } from '../../metadata/config-files';
import { settings } from '../../metadata/image-processor';
import { relu } from '../blocks/activations';
import { batchNorm, type ConvSettings, convolve } from '../blocks/convolution';
import type { Features, Network } from '../blocks/network';

/** The prefixes of a convolution's weights and of its batch norm's. */
type Unit = [conv: string, norm: string];

/** How one library names a ResNet's weights, and what its config says. Stages, blocks and layers count from 0. */
export interface ResNetLayout {
  stem: Unit;
  layer(stage: number, block: number, layer: number): Unit;
  shortcut(stage: number, block: number): Unit;
  /** The first stage halves the size too. */
  downsampleFirst?: boolean;
  /** A bottleneck's stride is on its first convolution, as in the original paper, and not on its second. */
  strideFirst?: boolean;
  /** The fourth stage keeps the size, and dilates its convolutions instead. */
  isDilated?: boolean;
}

export const resNetSchema = settings({
  hidden_act: z.string(),
  downsample_in_first_stage: z.boolean(),
  downsample_in_bottleneck: z.boolean(),
  num_channels: z.int().check(z.gte(1)),
});

export function transformersLayout(config: z.output<typeof resNetSchema>): ResNetLayout {
  if ((config.hidden_act ?? 'relu') !== 'relu') throw unsupportedSetting('hidden_act', config.hidden_act);
  const unit = (prefix: string): Unit => [`${prefix}.convolution`, `${prefix}.normalization`];
  return {
    stem: unit('embedder.embedder'),
    layer: (stage, block, layer) => unit(`encoder.stages.${stage}.layers.${block}.layer.${layer}`),
    shortcut: (stage, block) => unit(`encoder.stages.${stage}.layers.${block}.shortcut`),
    downsampleFirst: config.downsample_in_first_stage,
    strideFirst: config.downsample_in_bottleneck,
  };
}

/** timm's other ResNets, such as `resnet50d`, differ in ways that their weights do not show. */
export const TIMM_NAMES = /^((wide_)?resnet\d+(_2)?|resnext\d+_\d+x\d+d)$/;

const timmUnit = (stage: number, block: number, ...parts: Unit): Unit =>
  parts.map((part) => `layer${stage + 1}.${block}.${part}`) as Unit;

export const TIMM_LAYOUT: ResNetLayout = {
  stem: ['conv1', 'bn1'],
  layer: (stage, block, layer) => timmUnit(stage, block, `conv${layer + 1}`, `bn${layer + 1}`),
  shortcut: (stage, block) => timmUnit(stage, block, 'downsample.0', 'downsample.1'),
};

/** The last stage's feature map. The depth and the widths are read off the weights. */
export function resNetFeatures(network: Network, pixels: Features, layout: ResNetLayout): Features {
  const has = ([conv]: Unit): boolean => network.weights.has(`${conv}.weight`);
  const unit = (input: Features, [conv, norm]: Unit, settings: ConvSettings): Features =>
    batchNorm(network, convolve(network, input, conv, settings), norm);

  function residual(input: Features, stage: number, block: number): Features {
    const isDilated = layout.isDilated && stage === 3;
    const stride = block === 0 && (stage > 0 || layout.downsampleFirst) && !isDilated ? 2 : 1;
    const units = [0, 1, 2].map((layer) => layout.layer(stage, block, layer)).filter(has);
    const strided = units.length === 3 && !layout.strideFirst ? 1 : 0;
    const branch = units.reduce((x, each, i) => {
      // The dilation starts after the convolution that would have had the stride.
      const dilation = isDilated && (block > 0 || i > strided) && (units.length === 2 || i === 1) ? 2 : 1;
      return unit(i > 0 ? relu(network, x) : x, each, { stride: i === strided ? stride : 1, dilation });
    }, input);
    const projection = layout.shortcut(stage, block);
    return relu(network, network.add(branch, has(projection) ? unit(input, projection, { stride }) : input));
  }

  const stem = relu(network, unit(pixels, layout.stem, { stride: 2 }));
  const window = { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] };
  let features = { ...stem, name: network.op('MaxPool', [stem.name], window) };
  for (let stage = 0; has(layout.layer(stage, 0, 0)); stage++) {
    for (let block = 0; has(layout.layer(stage, block, 0)); block++) features = residual(features, stage, block);
  }
  return features;
}
