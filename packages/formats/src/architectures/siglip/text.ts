import { conform } from '../../format';
import type { Usage } from '../architecture';
import { denseOnRows } from '../blocks/dense';
import { encoderSchema, encoderSettings, preNormEncoder } from '../blocks/encoder';
import { addEmbedding } from '../blocks/heads';
import type { Network } from '../blocks/network';
import { lastToken, toRows } from '../blocks/pooling';
import { lookUp, tokenInput } from '../blocks/tokens';

export const DEFAULTS = { activation: 'gelu_pytorch_tanh', epsilon: 1e-6 };

/** It has no mask: a text is padded to the full length, and read from the last token. */
export function readTextTower(config: unknown): (network: Network) => Usage {
  const encoder = encoderSettings(conform(encoderSchema, config, 'config.json'), DEFAULTS);
  return (network) => {
    const ids = tokenInput(network, 'input_ids');
    const words = lookUp(network, 'embeddings.token_embedding', ids);
    const positions = lookUp(network, 'embeddings.position_embedding', network.indicesAlong(ids, 1), words.width);
    const encoded = preNormEncoder(network, network.add(words, positions), { ...encoder, keep: lastToken });
    return addEmbedding(network, denseOnRows(network, toRows(network, encoded), 'head'));
  };
}
