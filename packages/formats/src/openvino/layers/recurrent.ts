import * as g from '@inferloom/graph/build';
import { type CellWeights, count, unsupported, type Value } from '@inferloom/graph/build';
import type { Attributes } from '../../attributes';
import type { Operands, Translator, Translators } from './operands';

type Gates = [Value, Value, Value, Value];

const gatesOf = (x: Value, axis: number, size: number, gates: number) =>
  g.split(x, axis, count(gates).fill(size)) as Gates;

/** Checks that the cell has the usual activations, and gives the size of its state. */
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
  const sum = g.add(g.add(g.matMul(input(0), input(3), true), g.matMul(input(1), input(4), true)), inputs[5] ?? 0);
  const [forget, inputGate, candidate, outputGate] = gatesOf(sum, 1, size, 4);
  const memory = g.add(g.multiply(g.sigmoid(forget), input(2)), g.multiply(g.sigmoid(inputGate), g.tanh(candidate)));
  return [g.multiply(g.sigmoid(outputGate), g.tanh(memory)), memory];
};

const gruCell: Translator = ({ attributes, input }) => {
  const size = readCell(attributes, 'sigmoid,tanh');
  const resetsLast = attributes.flag('linear_before_reset');
  const state = input(1);
  const [fromInput, filters] = [gatesOf(g.matMul(input(0), input(2), true), 1, size, 3), gatesOf(input(3), 0, size, 3)];
  const biases = gatesOf(input(4), 0, size, resetsLast ? 4 : 3);
  const gate = (index: 0 | 1): Value =>
    g.sigmoid(g.add(g.add(fromInput[index], g.matMul(state, filters[index], true)), biases[index]));
  const [update, reset] = [gate(0), gate(1)];
  const fromState = resetsLast
    ? g.multiply(reset, g.add(g.matMul(state, filters[2], true), biases[3]))
    : g.matMul(g.multiply(reset, state), filters[2], true);
  const candidate = g.tanh(g.add(g.add(fromInput[2], fromState), biases[2]));
  return g.add(g.multiply(g.subtract(1, update), candidate), g.multiply(update, state));
};

function sequence(cell: 'LSTM' | 'GRU', operands: Operands, weights: CellWeights, resetsLast = false): Value[] {
  const { attributes, input } = operands;
  const swapped = (state: Value): Value => g.transpose(state, [1, 0, 2]);
  const direction = attributes.choice('direction', ['forward', 'reverse', 'bidirectional']);
  const starts = (cell === 'LSTM' ? [input(1), input(2)] : [input(1)]).map(swapped);
  const options = { direction, starts, lengths: input(starts.length + 1), resetsLast };
  const { steps, last } = g.recurrentLayer(cell, input(), weights, options);
  return [g.transpose(steps, [0, 2, 1, 3]), ...last.map(swapped)];
}

const lstmSequence: Translator = (operands) => {
  const { attributes, input, inputs } = operands;
  readCell(attributes, 'sigmoid,tanh,tanh');
  if (inputs.length > 7) unsupported('a cell with peepholes');
  // OpenVINO's gates are forget, input, candidate and output.
  const gates = (index: number): Value => g.reorderGates(input(index), 1, [1, 3, 0, 2]);
  return sequence('LSTM', operands, { fromInput: gates(4), fromState: gates(5), bias: g.withZeroStateBias(gates(6)) });
};

const gruSequence: Translator = (operands) => {
  const { attributes, input } = operands;
  const size = readCell(attributes, 'sigmoid,tanh');
  const resetsLast = attributes.flag('linear_before_reset');
  const [update, reset, fromInput, fromState] = gatesOf(input(5), 1, size, resetsLast ? 4 : 3);
  const zeros = g.fullLike(update, 0);
  const bias = g.concat([update, reset, fromInput, zeros, zeros, resetsLast ? fromState : zeros], 1);
  return sequence('GRU', operands, { fromInput: input(3), fromState: input(4), bias }, resetsLast);
};

export const RECURRENT: Translators = {
  LSTMCell: lstmCell,
  GRUCell: gruCell,
  LSTMSequence: lstmSequence,
  GRUSequence: gruSequence,
};
