import * as g from '@inferloom/graph/build';
import { unsupported, type Value } from '@inferloom/graph/build';
import type { Operator } from './operands';

/** Where each group of an LSTM's inputs starts. A group has the input, forget, candidate and output gates. */
const [FROM_INPUT, FROM_STATE, BIASES] = [1, 5, 12];
/** The peepholes, the projection and the layer norms. */
const EXTRAS = [9, 10, 11, 16, 17, 20, 21, 22, 23];
const ONNX_GATES = [0, 3, 1, 2];
const TANH = 4;

/** Each run starts from zeros. The limit that the converter puts on the cell, which Keras lacks, is left out. */
export const lstm: Operator = (operands) => {
  if (EXTRAS.some((index) => operands.has(index)) || !operands.has(FROM_INPUT) || operands.choice(0) !== TANH)
    unsupported('an LSTM with peepholes, a projection, layer norms, coupled gates or another activation than tanh');
  function gates(first: number): Value {
    const parts = ONNX_GATES.map((gate) => operands.input(first + gate));
    return g.unsqueeze(g.concat(parts, 0), [0]);
  }
  const order = operands.flag(3) ? [1, 0, 2] : [0, 1, 2];
  const { steps } = g.recurrentLayer('LSTM', g.transpose(g.ofRank(operands.input(), 3), order), {
    fromInput: gates(FROM_INPUT),
    fromState: gates(FROM_STATE),
    bias: g.withZeroStateBias(gates(BIASES)),
  });
  return g.transpose(g.squeeze(steps, [2]), order);
};
