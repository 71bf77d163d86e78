import * as z from 'zod/mini';
import { conform, whole } from '../../format';
import { settings } from '../../metadata/image-processor';
import type { Architecture, Checkpoint } from '../architecture';
import { silu } from '../blocks/activations';
import { dense } from '../blocks/dense';
import { ENCODER_FIELDS, encoderSettings, preNormEncoder, VIT_RENAMES } from '../blocks/encoder';
import { addEmbedding, addLogits, checkHead, classifies } from '../blocks/heads';
import type { Features, Network } from '../blocks/network';
import { classToken, embedPatches, PATCH_FIELDS, patchGrid, rowsOf } from '../blocks/patches';
import { firstToken, joinRows, tokensWhere, toRows, weightedMean } from '../blocks/pooling';
import { readProcessor } from '../blocks/preprocessing';
import { resizePositions } from './positions';

const configSchema = settings({
  ...ENCODER_FIELDS,
  ...PATCH_FIELDS,
  qkv_bias: z.boolean(),
  use_swiglu_ffn: z.boolean(),
  num_register_tokens: whole,
});

/** With or without registers. It takes images of the size that its processor makes. */
export async function readDinov2(checkpoint: Checkpoint): Promise<Architecture> {
  checkHead(checkpoint, /Model$|ForImageClassification$/);
  const config = conform(configSchema, checkpoint.config, 'config.json');
  const encoder = encoderSettings(config, { activation: 'gelu', epsilon: 1e-6 });
  const hasRegisters = checkpoint.type.endsWith('registers');
  const registers = hasRegisters ? (config.num_register_tokens ?? 4) : 0;
  const preprocessing = await readProcessor(checkpoint, 'Bit');
  const size = (preprocessing?.size?.toReversed() as [number, number] | undefined) ?? config.image_size ?? 224;
  const grid = patchGrid(size, config.patch_size ?? (hasRegisters ? 16 : 14), config.num_channels);
  return {
    renames: VIT_RENAMES,
    unused: registers > 0 ? /^classifier\.|mask_token$/ : /^classifier\.|(mask_token|register_tokens)$/,
    build(network) {
      const table = network.weights.take('embeddings.position_embeddings', [1, null, null]);
      const leading = [classToken(network, table)];
      if (registers > 0)
        leading.push(network.weight('embeddings.register_tokens', [1, registers, ...table.shape.slice(2)]));
      const tokens = embedPatches(network, grid, {
        projection: 'embeddings.patch_embeddings.projection',
        positions: resizePositions(rowsOf(table, 1), grid, hasRegisters),
        leading: network.op('Concat', leading, { axis: 1 }),
      });
      const isClassifier = classifies(network, checkpoint);
      const encoded = preNormEncoder(network, tokens, {
        ...encoder,
        hasBias: config.qkv_bias,
        hasLayerScale: true,
        mlp: config.use_swiglu_ffn ? (x, prefix) => swiGlu(network, x, prefix) : undefined,
        keep: isClassifier ? undefined : firstToken,
      });
      if (!isClassifier) return { ...addEmbedding(network, toRows(network, encoded)), preprocessing };

      const patches = tokensWhere(network, encoded.name, 'GreaterOrEqual', network.integer(1 + registers));
      const parts = [firstToken(network, encoded), weightedMean(network, encoded, patches)];
      const joined = joinRows(
        network,
        parts.map((part) => toRows(network, part)),
      );
      return { ...addLogits(network, joined, checkpoint), preprocessing };
    },
  };
}

function swiGlu(network: Network, tokens: Features, prefix: string): Features {
  const { name, width } = dense(network, tokens, `${prefix}.weights_in`);
  const [gate = '', value = ''] = network.opWithOutputs('Split', [name], { axis: 2 }, 2);
  const gated = network.apply('Mul', silu(network, { name: gate, width: width / 2 }), value);
  return dense(network, gated, `${prefix}.weights_out`, { outputs: tokens.width });
}
