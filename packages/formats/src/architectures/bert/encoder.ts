import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { attention } from '../blocks/attention';
import { feedForward, layerNorm } from '../blocks/dense';
import type { Features, Network } from '../blocks/network';
import { firstToken } from '../blocks/pooling';
import { lookUp, penaltyOf, tokenInput } from '../blocks/tokens';
import type { BertConfig } from './config';
import { relativeBias } from './relative-bias';

export interface Encoded {
  tokens: Features;
  /** The attention mask as floats, [batch, tokens]. */
  mask: string;
}

/** Adds the inputs and the layers. With `isFirstOnly`, the last layer computes only the first token. */
export function encode(network: Network, config: BertConfig, isFirstOnly: boolean): Encoded {
  const { variant, layers, heads, activation, epsilon } = config;
  const ids = tokenInput(network, 'input_ids');
  const mask = network.toFloats(tokenInput(network, 'attention_mask'));
  const padding = penaltyOf(network, mask, [1, 2]);
  const bias = variant === 'mpnet' ? network.op('Add', [padding, relativeBias(network, ids, heads)]) : padding;
  const firstRow = (): string => network.op('Slice', [bias, ...[0, 1, 2].map((each) => network.integers([each]))]);

  let tokens = layerNorm(network, embed(network, ids, config), 'embeddings.LayerNorm', epsilon);
  for (let index = 0; index < layers; index++) {
    const [at, isNarrowed] = [`layers.${index}`, isFirstOnly && index === layers - 1];
    const queries = isNarrowed ? firstToken(network, tokens) : tokens;
    const settings = { heads, mask: isNarrowed && variant === 'mpnet' ? firstRow() : bias };
    const attended = attention(network, [queries, tokens, tokens], `${at}.attention`, settings);
    tokens = layerNorm(network, network.add(queries, attended), `${at}.norm1`, epsilon);
    const fed = feedForward(network, tokens, [`${at}.mlp.fc1`, `${at}.mlp.fc2`], activation);
    tokens = layerNorm(network, network.add(tokens, fed), `${at}.norm2`, epsilon);
  }
  return { tokens, mask };
}

function embed(network: Network, ids: string, { variant, padId }: BertConfig): Features {
  const words = lookUp(network, 'embeddings.word_embeddings', ids);
  const plus = (sum: Features, table: string, indices: string): Features =>
    network.add(sum, lookUp(network, `embeddings.${table}_embeddings`, indices, words.width));
  const countsFromPad = variant === 'roberta' || variant === 'mpnet';
  const placed = plus(
    words,
    'position',
    countsFromPad ? positionsAfter(network, ids, padId) : network.indicesAlong(ids, 1),
  );
  if (variant === 'bert') return plus(placed, 'token_type', tokenInput(network, 'token_type_ids'));
  // RoBERTa's tokenisers give no types, so every token has the first.
  return variant === 'roberta' ? plus(placed, 'token_type', network.integer(0)) : placed;
}

/** Padding has the position `padId`, and other tokens count on from it. */
function positionsAfter(network: Network, ids: string, padId: number): string {
  const pad = network.integer(padId);
  const isWord = network.op('Cast', [network.op('Not', [network.op('Equal', [ids, pad])])], { to: ONNX_TYPES.int64 });
  const counts = network.op('CumSum', [isWord, network.integer(1)]);
  return network.op('Add', [network.op('Mul', [counts, isWord]), pad]);
}
