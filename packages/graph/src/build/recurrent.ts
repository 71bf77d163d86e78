import { invalid } from '../errors';
import type { Attributes } from '../graph';
import { count, type Dim, isSameShape, mayEqual, show } from '../ops/dims';
import { cast } from './elementwise';
import { lengthOf, ofRank } from './known';
import { concat, expand, fullLike, lengthsOf, shapeFrom, transpose } from './move';
import { split } from './slice';
import { emitSeveral, type Value } from './value';

const GATES = { LSTM: 4, GRU: 3, RNN: 1 };

export type Cell = keyof typeof GATES;

/**
 * As ONNX has them, each with a first axis for the directions. An LSTM's gates are input, output, forget and
 * candidate; a GRU's are update, reset and candidate.
 */
export interface CellWeights {
  /** [directions, gates × size, features] */
  fromInput: Value;
  /** [directions, gates × size, size] */
  fromState: Value;
  /** [directions, 2 × gates × size]: the input's, then the state's. */
  bias?: Value;
  /** [directions, 3 × size], for the input, output and forget gates. */
  peepholes?: Value;
}

/** One of ONNX's for recurrent layers, such as `Relu`, with its alpha and beta if it takes them. */
export type CellActivation = [name: string, alpha?: number, beta?: number];

export interface RecurrentOptions {
  direction?: 'forward' | 'reverse' | 'bidirectional';
  /** [directions, batch or 1, size]: the state, then an LSTM's memory. Zeros by default. */
  starts?: Value[];
  /** How many steps of each item count. */
  lengths?: Value;
  /** For one direction: the gates', the candidate's, then an LSTM's output's. A simple RNN has one. */
  activations?: CellActivation[];
  /** A GRU applies its reset gate after the product with the state. */
  resetsLast?: boolean;
}

/** Puts the equal parts of an axis in another order: part `order[i]` comes i-th. */
export function reorderGates(x: Value, axis: number, order: number[]): Value {
  const gates = split(x, axis, count(order.length).fill(lengthOf(x, axis) / order.length));
  const parts = order.map((gate) => gates[gate] as Value);
  return concat(parts, axis);
}

/** ONNX's bias, for a cell that has none on its state. */
export const withZeroStateBias = (bias: Value): Value => concat([bias, fullLike(bias, 0)], -1);

function onnxActivations(all: CellActivation[]): Attributes {
  const [alphas, betas] = [1, 2].map((at) => all.flatMap((each) => each[at] ?? [])) as [number[], number[]];
  return {
    activations: { strings: all.map(([name]) => name) },
    ...(alphas.length > 0 && { activation_alpha: { floats: alphas } }),
    ...(betas.length > 0 && { activation_beta: { floats: betas } }),
  };
}

/**
 * Runs a cell over [batch, time, features], whose batch and time may be free. `steps` is
 * [batch, time, directions, size], and `last` is like `starts`.
 */
export function recurrentLayer(
  cell: Cell,
  x: Value,
  weights: CellWeights,
  options: RecurrentOptions = {},
): { steps: Value; last: Value[] } {
  const { fromInput, fromState, bias, peepholes } = weights;
  const { direction = 'forward', activations, resetsLast } = options;
  const features = ofRank(x, 3).shape[2];
  const [directions, size] = [direction === 'bidirectional' ? 2 : 1, lengthOf(fromState, -1)];
  const rows = GATES[cell] * size;
  const expected: [Value | undefined, Dim[]][] = [
    [fromInput, [directions, rows, lengthOf(fromInput, -1)]],
    [fromState, [directions, rows, size]],
    [bias, [directions, 2 * rows]],
    [peepholes, [directions, 3 * size]],
  ];
  const fits = expected.every(([weight, shape]) => !weight || isSameShape(weight.shape, shape));
  if (!fits || !size || !mayEqual(features, fromInput.shape[2]))
    invalid(`weights of ${show(fromInput.shape)} and ${show(fromState.shape)} do not suit ${show(x.shape)}`);

  // A constant that was saved for a batch of one serves any batch.
  const [state, memory] = (options.starts ?? []).map((each) =>
    expand(each, shapeFrom(directions, lengthsOf(x, 0), size)),
  );
  const lengths = options.lengths && expand(cast(options.lengths, 'int32'), lengthsOf(x, 0));
  const inputs = [transpose(x, [1, 0, 2]), fromInput, fromState, bias, lengths, state, memory, peepholes];
  const attributes = {
    direction,
    hidden_size: size,
    ...(resetsLast && { linear_before_reset: 1 }),
    ...(activations && onnxActivations(count(directions).flatMap(() => activations))),
  };
  const listed = inputs.slice(0, inputs.findLastIndex(Boolean) + 1);
  const [all, ...last] = emitSeveral(cell, listed, attributes, cell === 'LSTM' ? 3 : 2);
  return { steps: transpose(all as Value, [2, 0, 1, 3]), last };
}
