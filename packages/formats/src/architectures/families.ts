import { failure } from '@inferloom/core';
import type { Checkpoint, Family } from './architecture';
import { readBert } from './bert/read';
import { readDetr } from './detr/read';
import { readDinov2 } from './dinov2/read';
import { readMobileNet } from './mobilenet-v3/read';
import { TIMM_NAMES } from './resnet/backbone';
import { readResNet } from './resnet/read';
import { readSiglip } from './siglip/read';
import { readVit } from './vit/read';

type Row = [names: string, types: RegExp, read: Family, embeds: Checkpoint['embed'][]];

/** `types` are transformers' `model_type` and timm's `architecture`. */
const FAMILIES: Row[] = [
  ['ResNet', new RegExp(`^resnet$|${TIMM_NAMES.source}`), readResNet, ['image']],
  ["timm's MobileNetV3", /^(tf_)?mobilenetv3_(rw|(small|large)(_minimal)?_\d+d?)$/, readMobileNet, ['image']],
  ["transformers' ViT", /^vit$/, readVit, ['image']],
  ['DINOv2', /^dinov2(_with_registers)?$/, readDinov2, ['image']],
  ['SigLIP', /^siglip(_(vision|text)_model)?$/, readSiglip, ['image', 'text']],
  ['DETR', /^detr$/, readDetr, []],
  [
    'BERT, DistilBERT, RoBERTa, XLM-RoBERTa, CamemBERT, MPNet',
    /^((distil|camem)?bert|(xlm-)?roberta|mpnet)$/,
    readBert,
    ['text'],
  ],
];

export function familyOf({ files: { address }, type, embed }: Checkpoint): Family {
  const [, , read, embeds] = FAMILIES.find(([, types]) => types.test(type)) ?? [];
  const holds = `${address} holds the weights of a "${type.slice(0, 100) || 'nameless model'}"`;
  if (!read) {
    const reason = `${holds}, and only these load from safetensors: ${FAMILIES.map(([names]) => names).join(', ')}.`;
    throw failure('unsupported-model', reason, 'Export the model to ONNX and name that file.');
  }
  if (!embed || embeds?.includes(embed)) return read;
  const others = FAMILIES.filter((row) => row[3].includes(embed)).map(([names]) => names);
  const byWords = embeds?.includes('image') ? ' To classify pictures by your own labels, it must be SigLIP.' : '';
  const remedy = `Name one of these: ${others.join(', ')}.${byWords}`;
  throw failure('unsupported-model', `${holds}, which does not embed ${embed}s.`, remedy);
}
