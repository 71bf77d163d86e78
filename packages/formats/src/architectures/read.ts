import { type FilePart, isRecord, type ModelFiles, type ReadOptions } from '@inferloom/core';
import * as z from 'zod/mini';
import { conform, type ReadModel } from '../format';
import { ConfigFiles, unsupportedSetting } from '../metadata/config-files';
import { settings } from '../metadata/image-processor';
import { partOf } from '../safetensors/part';
import { readSafetensors, type StoredWeights } from '../safetensors/read';
import { readShards } from '../safetensors/shards';
import { isSafetensors } from '../sniff';
import type { Architecture } from './architecture';
import { Network } from './blocks/network';
import { familyOf } from './families';

/** Tensors that a library saves though they are no weights. */
const BUFFERS = /(num_batches_tracked|position_ids|token_type_ids)$/;
/** Each of these changes a network of any family, unless it is empty. */
const REFUSED = ['quantization_config', 'pruned_heads', 'auto_map', 'model_args'];

const nameSchema = settings({ model_type: z.string(), architecture: z.string(), architectures: z.array(z.string()) });

async function readArchitecture(own: Omit<ModelFiles, 'bytes'>, embed: ReadOptions['embed']): Promise<Architecture> {
  const files = new ConfigFiles(own);
  const config = await files.json('config.json', z.looseObject({}));
  const { model_type: type = '', architecture, architectures } = conform(nameSchema, config, 'config.json');
  const checkpoint = { files, config, type: architecture ?? type, savedAs: architectures?.[0], embed };
  const read = familyOf(checkpoint);
  for (const name of REFUSED) {
    const value = config[name];
    if (isRecord(value) && Object.keys(value).length > 0) throw unsupportedSetting(name, value);
  }
  return read(checkpoint);
}

/** Checks a checkpoint's configs, and gives the part of its file that is needed, if that is not all of it. */
export async function neededPart(
  files: Omit<ModelFiles, 'bytes'>,
  embed: ReadOptions['embed'],
): Promise<FilePart | undefined> {
  const { tower } = await readArchitecture(files, embed);
  if (!tower || !files.name?.endsWith('.safetensors')) return undefined;
  return partOf(tower.name, files.address, (name) => !tower.others.test(name));
}

/** Translates a checkpoint from transformers, sentence-transformers or timm, in one file or in shards. */
export async function readCheckpoint(files: ModelFiles, { embed }: ReadOptions): Promise<ReadModel> {
  // A damaged file is reported first, since it may be no checkpoint at all.
  const whole = isSafetensors(files.bytes) ? readSafetensors(files) : undefined;
  const { renames = [], unused, tower, build } = await readArchitecture(files, embed);
  const isWanted = (name: string): boolean => !BUFFERS.test(name) && !tower?.others.test(name);
  const weights: StoredWeights = new Map();
  for (const [stored, read] of whole ?? (await readShards(files, isWanted))) {
    if (isWanted(stored))
      weights.set(
        renames.reduce((name, [from, to]) => name.replace(from, to), stored),
        read,
      );
  }
  const network = new Network(weights);
  const usage = await build(network);
  network.weights.checkAllTaken(unused);
  return { runnable: network.finish(), ...usage };
}
