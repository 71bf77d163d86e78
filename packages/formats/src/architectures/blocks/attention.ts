import { unsupportedSetting } from '../../metadata/config-files';
import { dense } from './dense';
import type { Features, Network } from './network';

/** The queries, keys and values, each [batch, tokens, width]. */
export type Operands = [queries: Features, keys: Features, values: Features];

export interface AttentionSettings {
  heads: number;
  /** Added to the scores [batch, heads, queries, keys]. */
  mask?: string;
  /** The queries, keys and values have biases. The output always has one. */
  hasBias?: boolean;
}

/** Scaled dot-product attention, in the form that the compiler makes one kernel of. */
export function attend(
  network: Network,
  [queries, keys, values]: Operands,
  { heads, mask }: AttentionSettings,
): Features {
  const { width } = queries;
  if (width % heads !== 0) throw unsupportedSetting('num_attention_heads', heads);
  const split = ({ name }: Features, perm: number[]): string =>
    network.op('Transpose', [network.reshape(name, [0, 0, heads, width / heads])], { perm });
  const products = network.op('MatMul', [split(queries, [0, 2, 1, 3]), split(keys, [0, 2, 3, 1])]);
  const scores = network.op('Mul', [products, network.scalar(Math.sqrt(heads / width))]);
  const weights = network.op('Softmax', [mask ? network.op('Add', [scores, mask]) : scores], { axis: -1 });
  const mixed = network.op('MatMul', [weights, split(values, [0, 2, 1, 3])]);
  return { name: network.reshape(network.op('Transpose', [mixed], { perm: [0, 2, 1, 3] }), [0, 0, width]), width };
}

/** Attention between its four dense layers, `q_proj`, `k_proj`, `v_proj` and `o_proj`. */
export function attention(network: Network, inputs: Operands, prefix: string, settings: AttentionSettings): Features {
  const outputs = inputs[0].width;
  const projected = inputs.map((input, i) =>
    dense(network, input, `${prefix}.${'qkv'[i]}_proj`, { outputs, hasBias: settings.hasBias }),
  );
  return dense(network, attend(network, projected as Operands, settings), `${prefix}.o_proj`, { outputs });
}
