import { sigmoid } from '@inferloom/graph/build/activations';
import { add, apply, multiply, subtract } from '@inferloom/graph/build/elementwise';
import { matMul } from '@inferloom/graph/build/matmul';
import { concat, fullLike, transpose } from '@inferloom/graph/build/move';
import { recurrentLayer } from '@inferloom/graph/build/recurrent';
import { split } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import type { Attributes } from '../attributes';
import type { Operands, Translator, Translators } from './operands';

type Gates = [Value, Value, Value, Value];

const tanh = (x: Value): Value => apply('Tanh', [x]);
const gatesOf = (x: Value, axis: number, size: number, gates: number) =>
  split(x, axis, count(gates).fill(size)) as Gates;

/** Gives the size of the state, once the cell has proved to be the usual one. */
function readCell(attributes: Attributes, usual: string): number {
  const activations = attributes.text('activations', '').replaceAll(' ', '').toLowerCase();
  if (activations && activations !== usual) unsupported(`activations="${activations}"`);
  // The usual activations take no parameters.
  attributes.ignore('activations_alpha', 'activations_beta');
  if (attributes.number('clip', 0) !== 0) unsupported('a clip');
  return attributes.integer('hidden_size');
}

const lstmCell: Translator = ({ attributes, input, inputs }) => {
  const size = readCell(attributes, 'sigmoid,tanh,tanh');
  if (inputs.length > 6) unsupported('a cell with peepholes');
  const sum = add(add(matMul(input(0), input(3), true), matMul(input(1), input(4), true)), inputs[5] ?? 0);
  const [forget, inputGate, candidate, outputGate] = gatesOf(sum, 1, size, 4);
  const memory = add(multiply(sigmoid(forget), input(2)), multiply(sigmoid(inputGate), tanh(candidate)));
  return [multiply(sigmoid(outputGate), tanh(memory)), memory];
};

const gruCell: Translator = ({ attributes, input }) => {
  const size = readCell(attributes, 'sigmoid,tanh');
  const resetsLast = attributes.flag('linear_before_reset');
  const state = input(1);
  const [fromInput, filters] = [gatesOf(matMul(input(0), input(2), true), 1, size, 3), gatesOf(input(3), 0, size, 3)];
  const biases = gatesOf(input(4), 0, size, resetsLast ? 4 : 3);
  const gate = (index: 0 | 1): Value =>
    sigmoid(add(add(fromInput[index], matMul(state, filters[index], true)), biases[index]));
  const [update, reset] = [gate(0), gate(1)];
  const fromState = resetsLast
    ? multiply(reset, add(matMul(state, filters[2], true), biases[3]))
    : matMul(multiply(reset, state), filters[2], true);
  const candidate = tanh(add(add(fromInput[2], fromState), biases[2]));
  return add(multiply(subtract(1, update), candidate), multiply(update, state));
};

/** `weights` are ONNX's W, R and B. */
function sequence(
  op: 'LSTM' | 'GRU',
  { attributes, input }: Operands,
  states: Value[],
  weights: Value[],
  resetsLast = false,
): Value[] {
  const [fromInput, fromState, bias] = weights as [Value, Value, Value];
  const { steps, last } = recurrentLayer(
    op,
    input(),
    { fromInput, fromState, bias },
    {
      direction: attributes.choice('direction', ['forward', 'reverse', 'bidirectional']),
      starts: states.map((each) => transpose(each, [1, 0, 2])),
      lengths: input(states.length + 1),
      resetsLast,
    },
  );
  return [transpose(steps, [0, 2, 1, 3]), ...last.map((each) => transpose(each, [1, 0, 2]))];
}

const lstmSequence: Translator = (operands) => {
  const { attributes, input, inputs } = operands;
  const size = readCell(attributes, 'sigmoid,tanh,tanh');
  if (inputs.length > 7) unsupported('a cell with peepholes');
  const [fromInput, fromState, bias] = [4, 5, 6].map((index) => {
    const [forget, inputGate, candidate, outputGate] = gatesOf(input(index), 1, size, 4);
    return concat([inputGate, outputGate, forget, candidate], 1);
  }) as [Value, Value, Value];
  const weights = [fromInput, fromState, concat([bias, fullLike(bias, 0)], 1)];
  return sequence('LSTM', operands, [input(1), input(2)], weights);
};

const gruSequence: Translator = (operands) => {
  const { attributes, input } = operands;
  const size = readCell(attributes, 'sigmoid,tanh');
  const resetsLast = attributes.flag('linear_before_reset');
  const [update, reset, fromInput, fromState] = gatesOf(input(5), 1, size, resetsLast ? 4 : 3);
  const zeros = fullLike(update, 0);
  const bias = concat([update, reset, fromInput, zeros, zeros, resetsLast ? fromState : zeros], 1);
  return sequence('GRU', operands, [input(1)], [input(3), input(4), bias], resetsLast);
};

export const RECURRENT: Translators = {
  LSTMCell: lstmCell,
  GRUCell: gruCell,
  LSTMSequence: lstmSequence,
  GRUSequence: gruSequence,
};
