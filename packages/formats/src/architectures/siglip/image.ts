import * as z from 'zod/mini';
import { conform } from '../../format';
import { unsupportedSetting } from '../../metadata/config-files';
import { settings } from '../../metadata/image-processor';
import type { Checkpoint, Usage } from '../architecture';
import { attend, type Operands } from '../blocks/attention';
import { dense, feedForward, layerNorm, multiplyTokens } from '../blocks/dense';
import { ENCODER_FIELDS, type EncoderSettings, encoderSettings, preNormEncoder } from '../blocks/encoder';
import { addEmbedding, addLogits, classifies } from '../blocks/heads';
import type { Features, Network } from '../blocks/network';
import { embedPatches, PATCH_FIELDS, patchGrid, rowsOf } from '../blocks/patches';
import { meanAlongTokens, toRows } from '../blocks/pooling';
import { readProcessor } from '../blocks/preprocessing';
import { DEFAULTS } from './text';

const configSchema = settings({ ...ENCODER_FIELDS, ...PATCH_FIELDS, vision_use_head: z.boolean() });

export async function readImageTower(checkpoint: Checkpoint, json: unknown): Promise<(network: Network) => Usage> {
  const config = conform(configSchema, json, 'config.json');
  const isClassifier = !checkpoint.embed && checkpoint.savedAs?.endsWith('ForImageClassification');
  if (config.vision_use_head === false && !isClassifier) throw unsupportedSetting('vision_use_head', false);
  const encoder = encoderSettings(config, DEFAULTS);
  const grid = patchGrid(config.image_size ?? 224, config.patch_size ?? 16, config.num_channels);
  const preprocessing = await readProcessor(checkpoint, 'Siglip');
  return (network) => {
    const positions = network.weights.take('embeddings.position_embedding.weight', [grid.rows * grid.columns, null]);
    const tokens = embedPatches(network, grid, { projection: 'embeddings.patch_embedding', positions });
    const encoded = preNormEncoder(network, tokens, encoder);
    const usage = classifies(network, checkpoint)
      ? addLogits(network, toRows(network, { ...encoded, name: meanAlongTokens(network, encoded.name) }), checkpoint)
      : addEmbedding(network, toRows(network, poolByAttention(network, encoded, encoder)));
    return { ...usage, preprocessing };
  };
}

/** One learnt query attends to all the patches. Its three projections are stored as one. */
function poolByAttention(
  network: Network,
  tokens: Features,
  { heads, activation, epsilon }: EncoderSettings,
): Features {
  const { width } = tokens;
  const probe = { name: network.repeatFor('pixels', network.weight('head.probe', [1, 1, width])), width };
  const matrices = network.weights.take('head.attention.in_proj_weight', [3 * width, width]);
  const biases = { ...network.weights.take('head.attention.in_proj_bias', [3 * width]), shape: [3, width] };
  const operands = [probe, tokens, tokens].map((input, i) =>
    multiplyTokens(network, input, {
      matrix: rowsOf(matrices, i * width, (i + 1) * width),
      bias: { ...rowsOf(biases, i, i + 1), shape: [width] },
    }),
  );
  const attended = attend(network, operands as Operands, { heads });
  const pooled = dense(network, attended, 'head.attention.o_proj', { outputs: width });
  const normalised = layerNorm(network, pooled, 'head.layernorm', epsilon);
  return network.add(pooled, feedForward(network, normalised, ['head.mlp.fc1', 'head.mlp.fc2'], activation));
}
