import { add, multiply, subtract } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { matMul, swapLast } from '@inferloom/graph/build/matmul';
import { concat } from '@inferloom/graph/build/move';
import type { CellActivation } from '@inferloom/graph/build/recurrent';
import { recurrentLayer, reorderGates } from '@inferloom/graph/build/recurrent';
import { reshape, squeeze, unsqueeze } from '@inferloom/graph/build/reshape';
import { slice, split } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { constant } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { count, isKnown } from '@inferloom/graph/ops/dims';
import { activate, activationOf, cellActivationOf } from '../activations';
import type { Settings } from '../settings';
import { type Context, channels, type LayerTranslator, type LayerTranslators } from './kind';

/** DL4J's gates are candidate, forget, output and input, and its peepholes the last three. ONNX's run the other way. */
const reversed = (x: Value, parts: number): Value => reorderGates(x, 0, count(parts).reverse());
const withZeros = (bias: Value): Value => reshape(concat([bias, multiply(bias, 0)], 0), [1, -1]);

const CLOSED_GATE = -1e9;
const LAYERS_PER_STEP = 20;

function cellActivation(settings: Settings): CellActivation {
  return cellActivationOf(settings) ?? unsupported(`the activation "${settings.type}" inside an LSTM`);
}

/** A masked step zeroes the state. So does one more feature, if its weights shut all three gates. */
function masked(x: Value, fromInput: Value, mask: Value, size: number): [Value, Value] {
  const maskWeights = constant('float32', [4 * size, 1], new Float32Array(4 * size).fill(CLOSED_GATE, size));
  return [concat([x, unsqueeze(subtract(1, mask), [2])], 2), concat([fromInput, maskWeights], 1)];
}

function lstm(given: Value, context: Context, direction: 'forward' | 'reverse' = 'forward'): Value {
  const { settings, parameters, mask } = context;
  const [size, hasPeepholes] = [settings.count('nOut'), settings.type.startsWith('Graves')];
  const own = parameters.take(4 * size, settings.count('nIn'));
  const fromState = parameters.take(4 * size, size);
  const peepholes = hasPeepholes ? reshape(reversed(parameters.take(3, size), 3), [1, -1]) : undefined;
  const bias = withZeros(reversed(parameters.take(4 * size), 4));
  const gate = cellActivation(activationOf(settings, 'gateActivationFn', 'sigmoid'));
  const cell = cellActivation(activationOf(settings));
  if (mask && !gate[0].endsWith('Sigmoid')) unsupported('a mask on gates that are not sigmoid');
  const [x, fromInput] = mask ? masked(given, own, mask, size) : [given, own];
  const [first, second] = [fromInput, fromState].map((each) => unsqueeze(reversed(each, 4), [0])) as [Value, Value];
  const weights = { fromInput: first, fromState: second, bias, peepholes };
  return squeeze(recurrentLayer('LSTM', x, weights, { direction, activations: [gate, cell, cell] }).steps, [2]);
}

function simple(x: Value, { settings, parameters, mask, budget }: Context): Value {
  const size = settings.count('nOut');
  const fromInput = parameters.take(size, settings.count('nIn'));
  const [fromState, bias] = [parameters.take(size, size), parameters.take(size)];
  if (settings.flag('hasLayerNorm')) unsupported('"hasLayerNorm" on a SimpleRnn');
  const activation = cellActivationOf(activationOf(settings));
  if (activation && !mask) {
    const weights = {
      fromInput: unsqueeze(fromInput, [0]),
      fromState: unsqueeze(fromState, [0]),
      bias: withZeros(bias),
    };
    return squeeze(recurrentLayer('RNN', x, weights, { activations: [activation] }).steps, [2]);
  }

  // ONNX has no such cell, so each step is written out.
  const time = x.shape[1];
  if (!isKnown(time)) return invalid('with these options it needs a fixed number of steps, which "shapes" sets');
  budget.spendLayers(LAYERS_PER_STEP * time);
  const recurrent = swapLast(fromState);
  let state: Value | undefined;
  const all = add(matMul(x, fromInput, true), bias);
  const steps = split(all, 1, count(time).fill(1)).map((step, at) => {
    state = activate(state ? add(step, matMul(state, recurrent)) : step, settings);
    if (mask) state = multiply(state, unsqueeze(slice(mask, [{ axis: 1, start: at, end: at + 1 }]), [2]));
    return state;
  });
  return concat(steps, 1);
}

/** `work` takes and gives [batch, time, features]. */
const recurrent = (work: (x: Value, context: Context) => Value): LayerTranslator => ({
  inputShapes: channels(3, 'rnnDataFormat'),
  build(context) {
    const x = ofRank(context.x, 3);
    return context.settings.isChannelsLast('rnnDataFormat') ? work(x, context) : swapLast(work(swapLast(x), context));
  },
});

export const RECURRENT: LayerTranslators = {
  LSTM: recurrent(lstm),
  GravesLSTM: recurrent(lstm),
  GravesBidirectionalLSTM: recurrent((x, context) => add(lstm(x, context), lstm(x, context, 'reverse'))),
  SimpleRnn: recurrent(simple),
};
