// The encoder of vision transformers, whose layers normalise before attention and before the feed-forward part.
import * as z from 'zod/mini';
import { settings } from '../../metadata/image-processor';
import { type Activation, activationNamed } from './activations';
import { type AttentionSettings, attention } from './attention';
import { feedForward, layerNorm } from './dense';
import type { Features, Network } from './network';

export const count = z.int().check(z.gte(1));

export const ENCODER_FIELDS = {
  num_hidden_layers: count,
  num_attention_heads: count,
  hidden_act: z.string(),
  layer_norm_eps: z.number().check(z.gte(0)),
};
export const encoderSchema = settings(ENCODER_FIELDS);

export interface EncoderSettings {
  layers: number;
  heads: number;
  activation: Activation;
  epsilon: number;
}

/** All families have twelve layers and heads by default. */
export function encoderSettings(
  config: z.output<typeof encoderSchema>,
  defaults: { activation: string; epsilon: number },
): EncoderSettings {
  return {
    layers: config.num_hidden_layers ?? 12,
    heads: config.num_attention_heads ?? 12,
    activation: activationNamed('hidden_act', config.hidden_act ?? defaults.activation),
    epsilon: config.layer_norm_eps ?? defaults.epsilon,
  };
}

export interface PreNormSettings extends EncoderSettings, AttentionSettings {
  /** Chooses the only token that is read afterwards. The last layer then skips the others. */
  keep?(network: Network, tokens: Features): Features;
  /** Takes the place of `mlp.fc1`, the activation and `mlp.fc2`. */
  mlp?(tokens: Features, prefix: string): Features;
  /** Each branch is multiplied by a learnt vector. */
  hasLayerScale?: boolean;
}

/** Its weights are under `layers.N`, as `norm1`, `attention`, `norm2` and `mlp`, and then `norm`. */
export function preNormEncoder(network: Network, input: Features, settings: PreNormSettings): Features {
  const { layers, activation, epsilon, keep, hasLayerScale } = settings;
  const { mlp = (x, prefix) => feedForward(network, x, [`${prefix}.fc1`, `${prefix}.fc2`], activation) } = settings;
  let tokens = input;
  for (let index = 0; index < layers; index++) {
    const layer = `layers.${index}`;
    const scaled = (branch: Features, name: string): Features =>
      hasLayerScale ? network.apply('Mul', branch, network.weight(`${layer}.${name}.lambda1`, [branch.width])) : branch;
    const kept = (x: Features): Features => (keep && index === layers - 1 ? keep(network, x) : x);

    const normalised = layerNorm(network, tokens, `${layer}.norm1`, epsilon);
    const attended = attention(network, [kept(normalised), normalised, normalised], `${layer}.attention`, settings);
    tokens = network.add(kept(tokens), scaled(attended, 'layer_scale1'));
    const fed = mlp(layerNorm(network, tokens, `${layer}.norm2`, epsilon), `${layer}.mlp`);
    tokens = network.add(tokens, scaled(fed, 'layer_scale2'));
  }
  return layerNorm(network, tokens, 'norm', epsilon);
}

/** From the older names of transformers' ViT and DINOv2. */
export const VIT_RENAMES: [RegExp, string][] = [
  [/^(vit|dinov2|dinov2_with_registers)\./, ''],
  [/^encoder\.layer\./, 'layers.'],
  [/attention\.attention\.(q|k|v)(uery|ey|alue)/, 'attention.$1_proj'],
  [/attention\.output\.dense/, 'attention.o_proj'],
  [/intermediate\.dense/, 'mlp.fc1'],
  [/output\.dense/, 'mlp.fc2'],
  [/layernorm_before/, 'norm1'],
  [/layernorm_after/, 'norm2'],
  [/^layernorm\./, 'norm.'],
];
