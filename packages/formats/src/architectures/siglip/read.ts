import { failure } from '@inferloom/core';
import { floatsIn } from '../../safetensors/read';
import type { Architecture, Checkpoint, Usage } from '../architecture';
import type { Network } from '../blocks/network';
import { readImageTower } from './image';
import { readTextTower } from './text';

const RENAMES: [RegExp, string][] = [
  [/^(vision|text)_model\./, ''],
  [/^encoder\./, ''],
  [/\.layer_norm(\d)/, '.norm$1'],
  [/\.self_attn\./, '.attention.'],
  [/\.out_proj\./, '.o_proj.'],
  [/^(post_layernorm|final_layer_norm)\./, 'norm.'],
];

/** One tower of SigLIP, or of a SigLIP 2 of fixed resolution. A checkpoint may hold both, or either alone. */
export async function readSiglip(checkpoint: Checkpoint): Promise<Architecture> {
  const name = towerOf(checkpoint);
  const { config, type } = checkpoint;
  const own = type === 'siglip' ? (config[name === 'image' ? 'vision_config' : 'text_config'] ?? {}) : config;
  const build = name === 'image' ? await readImageTower(checkpoint, own) : readTextTower(own);
  return {
    renames: RENAMES,
    unused: /^(classifier|head)\./,
    tower: { name, others: name === 'image' ? /^text_model\./ : /^vision_model\./ },
    build: (network) => ({ ...similarityOf(network), ...build(network) }),
  };
}

function towerOf({ type, savedAs = '', embed, files: { address } }: Checkpoint): 'image' | 'text' {
  const isImageOnly = type === 'siglip_vision_model' || savedAs.endsWith('ForImageClassification');
  const only = isImageOnly ? 'image' : type === 'siglip_text_model' ? 'text' : undefined;
  if (only && embed && embed !== only)
    throw failure('unsupported-model', `${address} holds only SigLIP's ${only} tower.`, 'Name a checkpoint with both.');
  const tower = only ?? embed;
  if (tower) return tower;
  throw failure(
    'invalid-config',
    `${address} compares images with texts, and has no classes of its own.`,
    'Give "classify" your own "labels", or set the model\'s "embed" to "image" or "text".',
  );
}

function similarityOf({ weights }: Network): Usage {
  if (!weights.has('logit_scale')) return {};
  const [logScale = 0, bias = 0] = ['logit_scale', 'logit_bias'].map((name) => floatsIn(weights.take(name))[0]);
  return { postprocessing: { similarity: { scale: Math.exp(logScale), bias, activation: 'sigmoid' } } };
}
