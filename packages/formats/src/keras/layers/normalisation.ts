import * as g from '@inferloom/graph/build';
import { axisIn, unsupported, type Value } from '@inferloom/graph/build';
import { type Call, inputOf, keepingMask, maskOf, type Translators, weightOf } from './call';
import { literal } from './operands';

const axesOf = (x: Value, { options }: Call): number[] =>
  options.integers('axis', -1).map((axis) => axisIn(x.shape.length, axis));

/** Shapes a weight so that it broadcasts along these axes of `x`. */
function reshapeAlong(weight: Value, x: Value, axes: number[]): Value {
  const shape = x.shape.map((_, axis) => (axes.includes(axis) ? g.lengthOf(x, axis) : 1));
  return g.reshape(weight, shape.slice(Math.min(...axes)));
}

function gainAndShift(call: Call): { gain?: Value; shift?: Value } {
  const gain = call.options.flag('scale', true) ? weightOf(call, 0) : undefined;
  return { gain, shift: call.options.flag('center', true) ? weightOf(call, gain ? 1 : 0) : undefined };
}

function rescaled(x: Value, call: Call, axes: number[]): Value {
  const { gain, shift } = gainAndShift(call);
  const scaled = gain ? g.multiply(x, reshapeAlong(gain, x, axes)) : x;
  return shift ? g.add(scaled, reshapeAlong(shift, x, axes)) : scaled;
}

function batch(x: Value, call: Call): Value {
  const { options } = call;
  options.ignore('momentum', 'synchronized', 'fused', 'mask', 'renorm_clipping', 'renorm_momentum');
  options.off('renorm', 'virtual_batch_size');
  const [axis, ...others] = axesOf(x, call);
  if (others.length > 0) unsupported('a batch norm over several axes');
  const [mean, variance] = [weightOf(call, -2), weightOf(call, -1)];
  return g.batchNorm(x, { ...gainAndShift(call), mean, variance, epsilon: options.number('epsilon', 1e-3) }, axis);
}

function layer(x: Value, call: Call): Value {
  call.options.off('rms_scaling');
  const [axes, epsilon] = [axesOf(x, call), call.options.number('epsilon', 1e-3)];
  const { gain, shift } = gainAndShift(call);
  if (!gain || String(axes) !== String(x.shape.length - 1))
    return rescaled(g.standardise(x, axes, epsilon), call, axes);
  const weights = (shift ? [gain, shift] : [gain]).map((each) => reshapeAlong(each, x, axes));
  return g.emit('LayerNormalization', [x, ...weights], { axis: -1, epsilon: { float: epsilon } });
}

function group(x: Value, call: Call): Value {
  const { options } = call;
  const [axis = 1] = axesOf(x, call);
  if (maskOf(call) && call.savedBy.major < 3) unsupported('a group norm of a masked sequence');
  const groups = options.integer('groups', 32);
  const order = g.leadingOrder(x, [0, axis]);
  const epsilon = options.number('epsilon', 1e-3);
  const normal = g.groupNorm(g.transpose(x, order), groups === -1 ? g.lengthOf(x, axis) : groups, epsilon);
  return rescaled(g.transpose(normal, g.inverse(order)), call, [axis]);
}

function rootMeanSquare(x: Value, call: Call): Value {
  const axes = axesOf(x, call);
  const size = g.sqrt(g.add(g.reduce('ReduceMean', g.squared(x), axes), call.options.number('epsilon', 1e-6)));
  return g.multiply(g.divide(x, size), reshapeAlong(weightOf(call, 0), x, axes));
}

/** Normalises by the statistics that `adapt` saved as weights, or by those in the config. */
function adapted(x: Value, call: Call): Value {
  const { options } = call;
  const axes = options.integers('axis', []).map((axis) => axisIn(x.shape.length, axis));
  const [mean, variance] = ['mean', 'variance'].map((name, index) => {
    const given = options.get(name);
    const numbers = given === undefined ? weightOf(call, index) : literal(given, 'float32');
    return numbers.data?.length === 1 ? g.reshape(numbers, []) : reshapeAlong(numbers, x, axes);
  }) as [Value, Value];
  const deviation = g.max(g.sqrt(variance), 1e-7);
  return options.flag('invert') ? g.add(g.multiply(x, deviation), mean) : g.divide(g.subtract(x, mean), deviation);
}

function rescaling(x: Value, { options }: Call): Value {
  const [scale, offset] = [options.get('scale'), options.get('offset') ?? 0];
  const scaled = g.multiply(x, literal(scale, 'float32'));
  return offset === 0 ? scaled : g.add(scaled, literal(offset, 'float32'));
}

export const NORMALISATION: Translators = {
  BatchNormalization: keepingMask(batch),
  LayerNormalization: keepingMask(layer),
  GroupNormalization: keepingMask(group),
  RMSNormalization: (call) => rootMeanSquare(inputOf(call), call),
  UnitNormalization: keepingMask((x, call) => g.unitLength(x, axesOf(x, call), call.savedBy.major < 3 ? 1e-12 : 1e-24)),
  Normalization: keepingMask(adapted),
  Rescaling: keepingMask(rescaling),
};
