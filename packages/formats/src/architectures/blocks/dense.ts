// Dense layers and layer norms, on rows [batch, width] and on tokens [batch, tokens, width].
import type { StoredWeight } from '../../safetensors/read';
import type { Activation } from './activations';
import type { Features, Network } from './network';

/** A dense layer's weights, with the matrix as PyTorch stores it: [outputs, inputs]. */
export interface DenseWeights {
  matrix: StoredWeight;
  bias?: StoredWeight;
}

export interface DenseOptions {
  outputs?: number;
  hasBias?: boolean;
}

export function takeDense(
  { weights }: Network,
  prefix: string,
  inputs: number,
  { outputs, hasBias = true }: DenseOptions = {},
): DenseWeights {
  const matrix = weights.take(`${prefix}.weight`, [outputs ?? null, inputs]);
  return { matrix, bias: hasBias ? weights.take(`${prefix}.bias`, matrix.shape.slice(0, 1)) : undefined };
}

/** Gemm reads the matrix as it is stored, where MatMul would need a transposed copy. */
function multiplyRows(network: Network, rows: string, { matrix, bias }: DenseWeights): Features {
  const operands = [matrix, bias ?? []].flat().map((weight) => network.stored(weight));
  return { name: network.op('Gemm', [rows, ...operands], { transB: 1 }), width: matrix.shape[0] as number };
}

/** The reshapes cost the compiler nothing. */
export function multiplyTokens(network: Network, tokens: Features, weights: DenseWeights): Features {
  const { name, width } = multiplyRows(network, network.reshape(tokens.name, [-1, tokens.width]), weights);
  const leading = network.op('Shape', [tokens.name], { end: 2 });
  const shape = network.op('Concat', [leading, network.integers([width])], { axis: 0 });
  return { name: network.op('Reshape', [name, shape]), width };
}

export const denseOnRows = (network: Network, rows: Features, prefix: string, options?: DenseOptions): Features =>
  multiplyRows(network, rows.name, takeDense(network, prefix, rows.width, options));

export const dense = (network: Network, tokens: Features, prefix: string, options?: DenseOptions): Features =>
  multiplyTokens(network, tokens, takeDense(network, prefix, tokens.width, options));

/** Two dense layers on tokens, with an activation between them. */
export function feedForward(
  network: Network,
  tokens: Features,
  [first, second]: [string, string],
  activation: Activation,
): Features {
  return dense(network, activation(network, dense(network, tokens, first)), second, { outputs: tokens.width });
}

export function layerNorm(network: Network, { name, width }: Features, prefix: string, epsilon: number): Features {
  const terms = ['weight', 'bias'].map((part) => network.weight(`${prefix}.${part}`, [width]));
  return { name: network.op('LayerNormalization', [name, ...terms], { epsilon: { float: epsilon } }), width };
}
