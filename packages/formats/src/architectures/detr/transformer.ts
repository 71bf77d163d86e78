import type { Activation } from '../blocks/activations';
import { attention } from '../blocks/attention';
import { feedForward, layerNorm } from '../blocks/dense';
import type { Features, Network } from '../blocks/network';
import { meanAlongTokens } from '../blocks/pooling';
import { sinePositions } from './positions';

const EPSILON = 1e-5;

export interface TransformerSettings {
  encoder: { layers: number; heads: number };
  decoder: { layers: number; heads: number };
  activation: Activation;
  queries: number;
}

/** From a feature map to a vector for each query. Positions are added to queries and keys, but never to values. */
export function transform(network: Network, map: Features, settings: TransformerSettings): Features {
  const { encoder, decoder, activation, queries } = settings;
  const { width } = map;
  const addAndNormalise = (x: Features, branch: Features, prefix: string): Features =>
    layerNorm(network, network.add(x, branch), `${prefix}_layer_norm`, EPSILON);
  const feed = (x: Features, at: string): Features =>
    addAndNormalise(x, feedForward(network, x, [`${at}.fc1`, `${at}.fc2`], activation), `${at}.final`);
  function attendToSelf(x: Features, positions: string, at: string, heads: number): Features {
    const placed = network.apply('Add', x, positions);
    return addAndNormalise(x, attention(network, [placed, placed, x], `${at}.self_attn`, { heads }), `${at}.self_attn`);
  }

  const pixelPositions = sinePositions(network, map);
  const pixels = network.op('Transpose', [map.name], { perm: [0, 2, 3, 1] });
  let memory = { name: network.reshape(pixels, [0, -1, width]), width };
  for (let index = 0; index < encoder.layers; index++) {
    const at = `encoder.layers.${index}`;
    memory = feed(attendToSelf(memory, pixelPositions, at, encoder.heads), at);
  }

  const keys = network.apply('Add', memory, pixelPositions);
  const table = network.weights.take('query_position_embeddings.weight', [queries, width]);
  const queryPositions = network.stored({ ...table, shape: [1, queries, width] });
  // The queries start as zeros. Made from the memory, they have its batch, and the compiler keeps them among its layers.
  const zeros = network.constant(new Float32Array(queries * width), [1, queries, width]);
  let hidden = { name: network.op('Mul', [meanAlongTokens(network, memory.name), zeros]), width };
  for (let index = 0; index < decoder.layers; index++) {
    const at = `decoder.layers.${index}`;
    hidden = attendToSelf(hidden, queryPositions, at, decoder.heads);
    const placed = network.apply('Add', hidden, queryPositions);
    const attended = attention(network, [placed, keys, memory], `${at}.encoder_attn`, { heads: decoder.heads });
    hidden = feed(addAndNormalise(hidden, attended, `${at}.encoder_attn`), at);
  }
  return layerNorm(network, hidden, 'decoder.layernorm', EPSILON);
}
