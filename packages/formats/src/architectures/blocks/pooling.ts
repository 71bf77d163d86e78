// From tokens [batch, tokens, width] to one vector. Each is a pool over all tokens, even the choice of one: the compiler
// has a layer for that, and so the layers after it need no second submission to a GPU.
import type { Features, Network } from './network';

/** `weights` are [batch or 1, tokens]. It gives one token, [batch, 1, width]. */
export function weightedMean(network: Network, tokens: Features, weights: string): Features {
  const shares = network.op('Div', [
    weights,
    network.op('Max', [meanAlongTokens(network, weights), network.scalar(1e-9)]),
  ]);
  const weighted = network.op('Mul', [tokens.name, network.op('Unsqueeze', [shares, network.integers([2])])]);
  return { name: meanAlongTokens(network, weighted), width: tokens.width };
}

export const meanAlongTokens = (network: Network, value: string): string =>
  network.op('ReduceMean', [value], { axes: [1] });

/** Weights for `weightedMean` that choose by index. `like` has the tokens along its second axis. */
export function tokensWhere(network: Network, like: string, op: 'Equal' | 'GreaterOrEqual', index: string): string {
  const chosen = network.op(op, [network.indicesAlong(like, 1), index]);
  return network.op('Unsqueeze', [network.toFloats(chosen), network.integers([0])]);
}

export const firstToken = (network: Network, tokens: Features): Features =>
  weightedMean(network, tokens, tokensWhere(network, tokens.name, 'Equal', network.integer(0)));

export function lastToken(network: Network, tokens: Features): Features {
  const last = network.op('Sub', [network.lengthOf(tokens.name, 1), network.integer(1)]);
  return weightedMean(network, tokens, tokensWhere(network, tokens.name, 'Equal', last));
}

/** [batch, width] from one token, or from a map of one pixel. */
export const toRows = (network: Network, x: Features): Features => network.apply('Flatten', x);

export const joinRows = (network: Network, parts: Features[]): Features => ({
  name: network.op(
    'Concat',
    parts.map(({ name }) => name),
    { axis: 1 },
  ),
  width: parts.reduce((sum, { width }) => sum + width, 0),
});
