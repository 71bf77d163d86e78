import * as z from 'zod/mini';
import { conform } from '../../format';
import { settings } from '../../metadata/image-processor';
import type { Architecture, Checkpoint } from '../architecture';
import { ENCODER_FIELDS, encoderSettings, preNormEncoder, VIT_RENAMES } from '../blocks/encoder';
import { addOutput, checkHead } from '../blocks/heads';
import { classToken, embedPatches, PATCH_FIELDS, patchGrid, rowsOf } from '../blocks/patches';
import { firstToken, toRows } from '../blocks/pooling';
import { readProcessor } from '../blocks/preprocessing';

const configSchema = settings({ ...ENCODER_FIELDS, ...PATCH_FIELDS, qkv_bias: z.boolean() });

/** Its embedding is the class token, which is what the classifier reads. */
export async function readVit(checkpoint: Checkpoint): Promise<Architecture> {
  checkHead(checkpoint, /Model$|ForImageClassification$/);
  const config = conform(configSchema, checkpoint.config, 'config.json');
  const encoder = encoderSettings(config, { activation: 'gelu', epsilon: 1e-12 });
  const grid = patchGrid(config.image_size ?? 224, config.patch_size ?? 16, config.num_channels);
  const preprocessing = await readProcessor(checkpoint, 'ViT');
  return {
    renames: VIT_RENAMES,
    unused: /^(pooler|classifier|decoder)\.|mask_token$/,
    build(network) {
      const table = network.weights.take('embeddings.position_embeddings', [1, grid.rows * grid.columns + 1, null]);
      const tokens = embedPatches(network, grid, {
        projection: 'embeddings.patch_embeddings.projection',
        positions: rowsOf(table, 1),
        leading: classToken(network, table),
      });
      const encoded = preNormEncoder(network, tokens, { ...encoder, hasBias: config.qkv_bias, keep: firstToken });
      return { ...addOutput(network, toRows(network, encoded), checkpoint), preprocessing };
    },
  };
}
