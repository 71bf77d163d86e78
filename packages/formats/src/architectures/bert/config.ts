import * as z from 'zod/mini';
import { conform } from '../../format';
import { unsupportedSetting } from '../../metadata/config-files';
import { settings } from '../../metadata/image-processor';
import type { Checkpoint } from '../architecture';
import { activationNamed } from '../blocks/activations';
import { count, ENCODER_FIELDS, type EncoderSettings, encoderSettings } from '../blocks/encoder';

export interface BertConfig extends EncoderSettings {
  variant: 'bert' | 'distilbert' | 'roberta' | 'mpnet';
  /** RoBERTa and MPNet count positions from after this id. */
  padId: number;
}

const configSchema = settings({
  ...ENCODER_FIELDS,
  pad_token_id: z.int(),
  position_embedding_type: z.string(),
  is_decoder: z.boolean(),
});
const distilledSchema = settings({ n_layers: count, n_heads: count, activation: z.string() });

export function readBertConfig({ type, config: json }: Checkpoint): BertConfig {
  const config = conform(configSchema, json, 'config.json');
  const { position_embedding_type: positions = 'absolute' } = config;
  if (positions !== 'absolute') throw unsupportedSetting('position_embedding_type', positions);
  if (config.is_decoder) throw unsupportedSetting('is_decoder', true);
  if (type === 'distilbert') {
    const {
      n_layers: layers = 6,
      n_heads: heads = 12,
      activation = 'gelu',
    } = conform(distilledSchema, json, 'config.json');
    return {
      variant: type,
      layers,
      heads,
      activation: activationNamed('activation', activation),
      epsilon: 1e-12,
      padId: 0,
    };
  }
  const variant = type === 'bert' || type === 'mpnet' ? type : 'roberta';
  const padId = variant === 'mpnet' ? 1 : (config.pad_token_id ?? 1);
  return { variant, padId, ...encoderSettings(config, { activation: 'gelu', epsilon: 1e-12 }) };
}

/** Each variant names the same layers in its own way. */
export const RENAMES: [RegExp, string][] = [
  [/^(bert|distilbert|roberta|mpnet)\./, ''],
  [/\.gamma$/, '.weight'],
  [/\.beta$/, '.bias'],
  [/^(encoder|transformer)\.layer\./, 'layers.'],
  [/attention\.self\.(q|k|v)(uery|ey|alue)/, 'attention.$1_proj'],
  [/attention\.(q|k|v|o)(ut)?_lin/, 'attention.$1_proj'],
  [/attention\.attn\.(q|k|v|o)/, 'attention.$1_proj'],
  [/attention\.output\.dense/, 'attention.o_proj'],
  [/attention\.(output\.)?LayerNorm|sa_layer_norm/, 'norm1'],
  [/intermediate\.dense|ffn\.lin1/, 'mlp.fc1'],
  [/output\.dense|ffn\.lin2/, 'mlp.fc2'],
  [/output\.LayerNorm|output_layer_norm/, 'norm2'],
];
