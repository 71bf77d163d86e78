import * as g from '@inferloom/graph/build';
import {
  type Cell,
  type CellActivation,
  type CellWeights,
  invalid,
  unsupported,
  type Value,
} from '@inferloom/graph/build';
import type { Layer } from '../config';
import { leavesOf } from '../python-json';
import { activationName, hardSigmoidSlope } from './activations';
import {
  type Call,
  firstInput,
  floats,
  KerasTensor,
  kerasTensorOf,
  maskOf,
  type Translator,
  type Translators,
  weightOf,
} from './call';
import { type Steps, skipMasked } from './masked-steps';

/** Where ONNX's gates are among Keras's. */
const GATES = { LSTM: [0, 3, 1, 2], GRU: [0, 1, 2], RNN: [0] };

const reversed = (x: Value): Value => g.reverse(x, [1]);

function cellActivation(call: Call, option: string, fallback: string): CellActivation {
  const name = activationName(call, option, fallback);
  const known = new Map<string, CellActivation>([
    ['tanh', ['Tanh']],
    ['sigmoid', ['Sigmoid']],
    ['relu', ['Relu']],
    ['softsign', ['Softsign']],
    ['softplus', ['Softplus']],
    ['elu', ['Elu', 1]],
    ['linear', ['Affine', 1, 0]],
    ['hard_sigmoid', ['HardSigmoid', hardSigmoidSlope(call), 0.5]],
  ]);
  return known.get(name) ?? unsupported(`${option}="${name}" in a recurrent layer`);
}

function activationsOf(cell: Cell, call: Call): CellActivation[] {
  const own = cellActivation(call, 'activation', 'tanh');
  if (cell === 'RNN') return [own];
  const gates = cellActivation(call, 'recurrent_activation', 'sigmoid');
  return cell === 'GRU' ? [gates, own] : [gates, own, own];
}

function weightsOf(cell: Cell, call: Call, features: number, resetsLast: boolean): CellWeights {
  const units = call.options.integer('units');
  const [order, width] = [GATES[cell], GATES[cell].length * units];
  const matrix = (index: number, rows: number): Value =>
    g.unsqueeze(g.swapLast(g.reorderGates(weightOf(call, index, [rows, width]), 1, order)), [0]);
  const weights = { fromInput: matrix(0, features), fromState: matrix(1, units) };
  if (!call.options.flag('use_bias', true)) return weights;
  const given = g.reorderGates(weightOf(call, 2, resetsLast ? [2, width] : [width]), -1, order);
  const both = resetsLast ? g.flat(given) : g.withZeroStateBias(given);
  return { ...weights, bias: g.unsqueeze(both, [0]) };
}

/** Keras 2 lists the starting states among the inputs. */
function startsOf({ inputs, argument }: Call): KerasTensor[] {
  const given = argument(1, 'initial_state');
  return inputs.length > 1 ? inputs.slice(1) : leavesOf(given ?? []).map(kerasTensorOf);
}

/** Keras 3 hands a layer its input's mask only when that input is its one tensor. */
function stepMask(call: Call): Value | undefined {
  const dropsMask = call.savedBy.major >= 3 && call.argument(1, 'initial_state') && !call.options.get('mask');
  return dropsMask ? undefined : maskOf(call);
}

const recurrent =
  (cell: Cell): Translator =>
  (call) => {
    const { options } = call;
    options.ignore('dropout', 'recurrent_dropout', 'unroll', 'implementation', 'unit_forget_bias', 'use_cudnn');
    options.ignore('input_dim', 'input_length');
    options.off('stateful', 'time_major', 'num_constants', 'constants');
    const [given, mask] = [g.ofRank(g.cast(firstInput(call), 'float32'), 3), stepMask(call)];
    const resetsLast = cell === 'GRU' && options.flag('reset_after');
    const [weights, activations] = [weightsOf(cell, call, g.lengthOf(given, 2), resetsLast), activationsOf(cell, call)];
    const starts = startsOf(call).map((each) => g.ofRank(floats(each), 2));
    if (starts.length > 0 && starts.length !== (cell === 'LSTM' ? 2 : 1))
      invalid(`it is given ${starts.length} states`);

    function run(x: Value, lengths?: Value): Steps {
      const from = starts.map((each) => g.unsqueeze(each, [0]));
      const { steps, last } = g.recurrentLayer(cell, x, weights, { activations, resetsLast, lengths, starts: from });
      return { steps: g.squeeze(steps, [2]), states: last.map((each) => g.squeeze(each, [0])) };
    }
    const ordered = options.flag('go_backwards') ? reversed : (x: Value) => x;
    const zeroes = options.flag('zero_output_for_mask');
    const { steps, states } = mask
      ? skipMasked(ordered(given), ordered(g.ofRank(mask, 2)), starts, zeroes, run)
      : run(ordered(given));
    const last = mask ? g.gather(steps, -1, 1) : (states[0] as Value);
    const output = options.flag('return_sequences')
      ? new KerasTensor(steps, call.savedBy.losesMasks ? undefined : maskOf(call))
      : last;
    return options.flag('return_state') ? [output, ...states] : output;
  };

const JOINS = {
  concat: (a: Value, b: Value) => g.concat([a, b], -1),
  sum: g.add,
  mul: g.multiply,
  ave: (a: Value, b: Value) => g.divide(g.add(a, b), 2),
};

const bidirectional: Translator = (call) => {
  const { layer, options, run } = call;
  options.ignore('layer', 'backward_layer');
  options.off('num_constants', 'constants');
  const [x, starts] = [new KerasTensor(firstInput(call), stepMask(call)), startsOf(call)];
  const hasSteps = Boolean(layer.children[0]?.options.return_sequences);
  const [[forward, ...first], [backward, ...second]] = layer.children.map((child: Layer, side) => {
    const own = starts.slice((side * starts.length) / 2, ((side + 1) * starts.length) / 2);
    return run(child, [x, ...own], { zero_output_for_mask: hasSteps });
  }) as [[KerasTensor, ...KerasTensor[]], [KerasTensor, ...KerasTensor[]]];
  const sides = [forward.value, hasSteps ? reversed(backward.value) : backward.value] as const;
  const isApart = !options.has('merge_mode');
  const outputs = isApart ? sides : [JOINS[options.choice('merge_mode', ['concat', 'sum', 'mul', 'ave'])](...sides)];
  return [...outputs.map((each) => new KerasTensor(each, forward.mask)), ...first, ...second];
};

export const RECURRENT: Translators = {
  LSTM: recurrent('LSTM'),
  GRU: recurrent('GRU'),
  SimpleRNN: recurrent('RNN'),
  Bidirectional: bidirectional,
};
