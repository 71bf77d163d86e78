import type { Preprocessing } from '@inferloom/core';
import { conform } from '../../format';
import type { Architecture, Checkpoint } from '../architecture';
import { addOutput } from '../blocks/heads';
import { toRows } from '../blocks/pooling';
import { readProcessor, readTimmConfig } from '../blocks/preprocessing';
import { type ResNetLayout, resNetFeatures, resNetSchema, TIMM_LAYOUT, transformersLayout } from './backbone';

interface Variant {
  layout: ResNetLayout;
  classifier: string;
  channels: number;
  preprocessing?: Preprocessing;
}

/** ResNets from transformers, and ResNets, wide ResNets and ResNeXts from timm. */
export async function readResNet(checkpoint: Checkpoint): Promise<Architecture> {
  const { layout, classifier, channels, preprocessing } = await variantOf(checkpoint);
  return {
    renames: [[/^resnet\./, '']],
    unused: /^(fc|classifier\.1)\./,
    build(network) {
      const pixels = { name: network.input('pixels', ['batch', channels, 'height', 'width']), width: channels };
      const pooled = network.apply('GlobalAveragePool', resNetFeatures(network, pixels, layout));
      return { ...addOutput(network, toRows(network, pooled), checkpoint, classifier), preprocessing };
    },
  };
}

async function variantOf(checkpoint: Checkpoint): Promise<Variant> {
  if (checkpoint.type !== 'resnet') return { layout: TIMM_LAYOUT, classifier: 'fc', ...readTimmConfig(checkpoint) };
  const config = conform(resNetSchema, checkpoint.config, 'config.json');
  return {
    layout: transformersLayout(config),
    classifier: 'classifier.1',
    channels: config.num_channels ?? 3,
    preprocessing: await readProcessor(checkpoint, 'ConvNext'),
  };
}
