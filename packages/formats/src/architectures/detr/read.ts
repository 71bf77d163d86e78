import * as z from 'zod/mini';
import { conform } from '../../format';
import { unsupportedSetting } from '../../metadata/config-files';
import { settings } from '../../metadata/image-processor';
import type { Architecture, Checkpoint } from '../architecture';
import { activationNamed, relu } from '../blocks/activations';
import { convolve } from '../blocks/convolution';
import { dense } from '../blocks/dense';
import { count } from '../blocks/encoder';
import { checkHead, labelsOf } from '../blocks/heads';
import { readProcessor } from '../blocks/preprocessing';
import {
  type ResNetLayout,
  resNetFeatures,
  resNetSchema,
  TIMM_LAYOUT,
  TIMM_NAMES,
  transformersLayout,
} from '../resnet/backbone';
import { transform } from './transformer';

const backboneSchema = settings({ model_type: z.string(), backbone: z.string(), output_stride: count });
const configSchema = settings({
  encoder_layers: count,
  encoder_attention_heads: count,
  decoder_layers: count,
  decoder_attention_heads: count,
  num_queries: count,
  num_channels: count,
  activation_function: z.string(),
  position_embedding_type: z.string(),
  dilation: z.boolean(),
  use_timm_backbone: z.boolean(),
  backbone: z.string(),
  backbone_config: z.unknown(),
  backbone_kwargs: backboneSchema,
});

export async function readDetr(checkpoint: Checkpoint): Promise<Architecture> {
  checkHead(checkpoint, /ForObjectDetection$/);
  const config = conform(configSchema, checkpoint.config, 'config.json');
  const {
    position_embedding_type: positions = 'sine',
    num_queries: queries = 100,
    num_channels: channels = 3,
  } = config;
  if (positions !== 'sine') throw unsupportedSetting('position_embedding_type', positions);
  const layout = backboneOf(config);
  const transformer = {
    encoder: { layers: config.encoder_layers ?? 6, heads: config.encoder_attention_heads ?? 8 },
    decoder: { layers: config.decoder_layers ?? 6, heads: config.decoder_attention_heads ?? 8 },
    activation: activationNamed('activation_function', config.activation_function ?? 'relu'),
    queries,
  };
  const preprocessing = await readProcessor(checkpoint, 'Detr');
  return {
    renames: [
      [/^model\.(backbone\.(conv_encoder\.)?model\.(_backbone\.)?)?/, ''],
      [/\.out_proj\./, '.o_proj.'],
      [/\.mlp\./, '.'],
    ],
    build(network) {
      const pixels = { name: network.input('pixels', ['batch', channels, 'height', 'width']), width: channels };
      const map = convolve(network, resNetFeatures(network, pixels, layout), 'input_projection');
      const hidden = transform(network, map, transformer);
      const logits = dense(network, hidden, 'class_labels_classifier');
      const inner = [0, 1].reduce((x, i) => relu(network, dense(network, x, `bbox_predictor.layers.${i}`)), hidden);
      const boxes = network.apply('Sigmoid', dense(network, inner, 'bbox_predictor.layers.2', { outputs: 4 }));
      network.output('logits', logits.name, ['batch', queries, logits.width]);
      network.output('pred_boxes', boxes.name, ['batch', queries, 4]);
      return { labels: labelsOf(checkpoint.config), preprocessing };
    },
  };
}

/** Older configs name a backbone of timm's, and newer ones hold a config for it or for one of transformers' own. */
function backboneOf(config: z.output<typeof configSchema>): ResNetLayout {
  const own = { ...config.backbone_kwargs, ...conform(backboneSchema, config.backbone_config ?? {}, 'config.json') };
  const type = own.model_type ?? (config.use_timm_backbone === false ? 'resnet' : 'timm_backbone');
  if (type === 'resnet') {
    if (config.dilation) throw unsupportedSetting('dilation', true);
    return transformersLayout(conform(resNetSchema, config.backbone_config ?? {}, 'config.json'));
  }
  const name = type === 'timm_backbone' ? (own.backbone ?? config.backbone ?? 'resnet50') : type;
  // A name may end in the tag of its weights, such as ".a1_in1k".
  if (!TIMM_NAMES.test(name.replace(/\..*/, ''))) throw unsupportedSetting('backbone', name);
  const stride = own.output_stride ?? (config.dilation ? 16 : 32);
  if (stride !== 16 && stride !== 32) throw unsupportedSetting('output_stride', stride);
  return { ...TIMM_LAYOUT, isDilated: stride === 16 };
}
