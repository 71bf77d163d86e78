import * as g from '@inferloom/graph/build';
import { type CellActivation, count, invalid, isKnown, unsupported, type Value } from '@inferloom/graph/build';
import { activate, activationOf, cellActivationOf } from '../activations';
import type { Settings } from '../settings';
import { type Context, channels, type LayerTranslator, type LayerTranslators } from './translator';

/** DL4J's gates are candidate, forget, output and input, and its peepholes the last three. ONNX's run the other way. */
const reversed = (x: Value, parts: number): Value => g.reorderGates(x, 0, count(parts).reverse());
const withZeros = (bias: Value): Value => g.unsqueeze(g.withZeroStateBias(bias), [0]);

const CLOSED_GATE = -1e9;
const LAYERS_PER_STEP = 20;

function cellActivation(settings: Settings): CellActivation {
  return cellActivationOf(settings) ?? unsupported(`the activation "${settings.type}" inside an LSTM`);
}

/** A masked step zeroes the state. This adds a feature that is 1 on such steps, whose weights close all three gates. */
function masked(x: Value, fromInput: Value, mask: Value, size: number): [Value, Value] {
  const maskWeights = g.constant('float32', [4 * size, 1], new Float32Array(4 * size).fill(CLOSED_GATE, size));
  return [g.concat([x, g.unsqueeze(g.subtract(1, mask), [2])], 2), g.concat([fromInput, maskWeights], 1)];
}

function lstm(given: Value, context: Context, direction: 'forward' | 'reverse' = 'forward'): Value {
  const { settings, parameters, mask } = context;
  const [size, hasPeepholes] = [settings.count('nOut'), settings.type.startsWith('Graves')];
  const own = parameters.take(4 * size, settings.count('nIn'));
  const fromState = parameters.take(4 * size, size);
  const peepholes = hasPeepholes ? g.reshape(reversed(parameters.take(3, size), 3), [1, -1]) : undefined;
  const bias = withZeros(reversed(parameters.take(4 * size), 4));
  const gate = cellActivation(activationOf(settings, 'gateActivationFn', 'sigmoid'));
  const cell = cellActivation(activationOf(settings));
  if (mask && !gate[0].endsWith('Sigmoid')) unsupported('a mask on gates that are not sigmoid');
  const [x, fromInput] = mask ? masked(given, own, mask, size) : [given, own];
  const [first, second] = [fromInput, fromState].map((each) => g.unsqueeze(reversed(each, 4), [0])) as [Value, Value];
  const weights = { fromInput: first, fromState: second, bias, peepholes };
  return g.squeeze(g.recurrentLayer('LSTM', x, weights, { direction, activations: [gate, cell, cell] }).steps, [2]);
}

function simple(x: Value, { settings, parameters, mask, budget }: Context): Value {
  const size = settings.count('nOut');
  const fromInput = parameters.take(size, settings.count('nIn'));
  const [fromState, bias] = [parameters.take(size, size), parameters.take(size)];
  if (settings.flag('hasLayerNorm')) unsupported('"hasLayerNorm" on a SimpleRnn');
  const activation = cellActivationOf(activationOf(settings));
  if (activation && !mask) {
    const [first, second] = [g.unsqueeze(fromInput, [0]), g.unsqueeze(fromState, [0])];
    const weights = { fromInput: first, fromState: second, bias: withZeros(bias) };
    return g.squeeze(g.recurrentLayer('RNN', x, weights, { activations: [activation] }).steps, [2]);
  }

  // ONNX has no such cell, so each step is written out.
  const time = x.shape[1];
  if (!isKnown(time)) return invalid('with these options it needs a fixed number of steps, which "shapes" sets');
  budget.spendLayers(LAYERS_PER_STEP * time);
  const recurrent = g.swapLast(fromState);
  let state: Value | undefined;
  const all = g.add(g.matMul(x, fromInput, true), bias);
  const steps = g.split(all, 1, count(time).fill(1)).map((step, at) => {
    state = activate(state ? g.add(step, g.matMul(state, recurrent)) : step, settings);
    if (mask) state = g.multiply(state, g.unsqueeze(g.slice(mask, [{ axis: 1, start: at, end: at + 1 }]), [2]));
    return state;
  });
  return g.concat(steps, 1);
}

/** `work` takes and gives [batch, time, features]. */
const recurrent = (work: (x: Value, context: Context) => Value): LayerTranslator => ({
  inputShapes: channels(3, 'rnnDataFormat'),
  build(context) {
    const x = g.ofRank(context.x, 3);
    return context.settings.isChannelsLast('rnnDataFormat')
      ? work(x, context)
      : g.swapLast(work(g.swapLast(x), context));
  },
});

export const RECURRENT: LayerTranslators = {
  LSTM: recurrent(lstm),
  GravesLSTM: recurrent(lstm),
  GravesBidirectionalLSTM: recurrent((x, context) => g.add(lstm(x, context), lstm(x, context, 'reverse'))),
  SimpleRnn: recurrent(simple),
};
