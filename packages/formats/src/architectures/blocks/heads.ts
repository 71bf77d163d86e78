// A network's outputs, and what its config says of them.
import type { Postprocessing } from '@inferloom/core';
import { labelsFromJson } from '../../labels';
import { problemActivation } from '../../metadata/activation';
import { unsupportedSetting } from '../../metadata/config-files';
import type { Checkpoint, Usage } from '../architecture';
import { denseOnRows } from './dense';
import type { Features, Network } from './network';

/** Refuses a class whose head is not built, unless only the encoder is asked for. */
export function checkHead({ savedAs, embed }: Checkpoint, built: RegExp): void {
  if (savedAs && !embed && !built.test(savedAs)) throw unsupportedSetting('architectures', [savedAs]);
}

/** Whether the model gives logits, and not an embedding. */
export const classifies = ({ weights }: Network, { embed }: Checkpoint, prefix = 'classifier'): boolean =>
  !embed && (weights.has(`${prefix}.weight`) || weights.has(`${prefix}.bias`));

export function addEmbedding(network: Network, { name, width }: Features): Usage {
  network.output('embedding', name, ['batch', width]);
  return {};
}

export function addLogits(network: Network, rows: Features, { config }: Checkpoint, prefix = 'classifier'): Usage {
  const { name, width } = denseOnRows(network, rows, prefix);
  network.output('logits', name, ['batch', width]);
  return { labels: labelsOf(config), postprocessing: { activation: activationOf(config, width) } };
}

/** `logits` if the checkpoint has a classifier and no embedding is asked for, and else `embedding`. */
export const addOutput = (network: Network, rows: Features, checkpoint: Checkpoint, prefix?: string): Usage =>
  classifies(network, checkpoint, prefix) ? addLogits(network, rows, checkpoint, prefix) : addEmbedding(network, rows);

export function labelsOf({ id2label, label_names: names }: Checkpoint['config']): string[] | undefined {
  const listed = id2label ?? names;
  return listed ? labelsFromJson(listed, 'config.json') : undefined;
}

/** As transformers' pipelines choose it. */
function activationOf(config: Checkpoint['config'], classes: number): Postprocessing['activation'] {
  return problemActivation(config) ?? (classes === 1 ? 'sigmoid' : 'softmax');
}
