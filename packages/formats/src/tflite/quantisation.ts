// Operators work on the real numbers that integers stand for. An 8-bit result is then rounded by QuantizeLinear and
// DequantizeLinear, which is the form that engines turn back into integer kernels.

import { sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Constant, invalid, isFloat, show, unsupported, type Value } from '@inferloom/graph/build';
import { typeOf } from './constants';
import type { Quantisation, Tensor } from './document';

/** A tensor of the file, translated. */
export interface Translated {
  /** In the type that the file gives it. */
  stored: Value;
  /** What that stands for. It is `stored` itself unless the tensor is quantised. */
  readonly real: Value;
  quantisation?: Quantisation;
}

const RANGES: Record<string, [number, number]> = { int8: [-128, 127], uint8: [0, 255], int16: [-32768, 32767] };

export const isBytes = ({ stored, quantisation }: Translated): boolean =>
  quantisation !== undefined && stored.type.endsWith('int8');

/** Wider integers are quantised only as biases. Elsewhere, converters leave scales on them that mean nothing. */
export function quantisationOf(tensor: Tensor, isConstant = false): Quantisation | undefined {
  const [{ name, shape, quantisation }, type] = [tensor, typeOf(tensor)];
  if (!quantisation || isFloat(type) || !(RANGES[type] || isConstant)) return undefined;
  const { scales, zeros, hasDetails } = quantisation;
  if (hasDetails || (scales.length > 1 && !isConstant)) unsupported(`the quantisation of "${name}"`);
  // Some converters give a bias the axis of its filters.
  const axis = scales.length > 1 && shape.length > 1 ? quantisation.axis : 0;
  const [least, most] = RANGES[type] ?? [0, 0];
  const fits =
    (scales.length === 1 || scales.length === shape[axis]) &&
    scales.every((scale) => scale >= 0 && Number.isFinite(scale)) &&
    zeros.every((zero) => zero >= least && zero <= most);
  if (!fits) invalid(`the scales or zero points of "${name}" do not suit ${type} ${show(shape)}`);
  return { ...quantisation, axis, zeros: scales.map((_, at) => zeros[at] ?? zeros[0] ?? 0) };
}

function parametersOf(type: Value['type'], { scales, zeros }: Quantisation): [scale: Value, zero: Value] {
  const shape = scales.length > 1 ? [scales.length] : [];
  return [g.constant('float32', shape, scales), g.constant(type, shape, zeros)];
}

/** A node that is never folded, so that an engine gets the integers. `axis` is that of the scales. */
export function dequantiseNode(stored: Value, quantisation: Quantisation, axis = 0): Value {
  const inputs = [stored, ...parametersOf(stored.type, quantisation)];
  const result = { type: 'float32' as const, shape: stored.shape };
  return g.addNode({ op: 'DequantizeLinear', inputs, attributes: { axis } }, [result])[0] as Value;
}

function dequantiseConstant({ shape, data }: Constant, { scales, zeros, axis }: Quantisation): Value {
  const floats = new Float32Array(data.length);
  const run = scales.length > 1 ? sizeOf(shape.slice(axis + 1) as number[]) : data.length;
  for (let start = 0, at = 0; start < data.length; start += run, at = (at + 1) % scales.length) {
    const [scale, zero] = [scales[at] as number, zeros[at] as number];
    for (let i = start; i < start + run; i++) floats[i] = ((data[i] as number) - zero) * scale;
  }
  return g.constant('float32', shape, floats);
}

function dequantise(stored: Value, quantisation: Quantisation): Value {
  if (g.isConstant(stored)) return dequantiseConstant(stored, quantisation);
  if (stored.type.endsWith('int8')) return dequantiseNode(stored, quantisation);
  const [scale, zero] = parametersOf('float32', quantisation);
  return g.multiply(g.subtract(g.cast(stored, 'float32'), zero), scale);
}

/** The real numbers are made only if they are read, which those of a layer's weights may never be. */
export function fromStored(stored: Value, quantisation?: Quantisation): Translated {
  let real = quantisation ? undefined : stored;
  return {
    stored,
    quantisation,
    get real() {
      real ??= dequantise(stored, quantisation as Quantisation);
      return real;
    },
  };
}

/** The numbers that a node's bytes can stand for. Converters turn a uint8 input into int8 with the same ones. */
function gridOf({ node }: Value): string {
  const [, scale, zero] = node?.inputs ?? [];
  return `${scale?.data} ${Number(zero?.data?.[0]) + (zero?.type === 'int8' ? 128 : 0)}`;
}

/** An operator's result, in the type and at the scale of the tensor that it goes to. */
export function fromResult(result: Value, tensor: Tensor): Translated {
  const [type, quantisation] = [typeOf(tensor), quantisationOf(tensor)];
  if (result.type === type) return fromStored(result, quantisation);
  if (!quantisation || result.type !== 'float32') return invalid(`it gives ${result.type} for ${type}`);
  // ONNX has no node for 16 bits at this opset, and a constant is better folded.
  if (type.endsWith('int8') && !g.isConstant(result)) {
    const stored = g.emit('QuantizeLinear', [result, ...parametersOf(type, quantisation)]);
    const isRounded = result.node?.op === 'DequantizeLinear' && gridOf(result) === gridOf(stored);
    return isRounded ? { stored, quantisation, real: result } : fromStored(stored, quantisation);
  }
  const [scale, zero] = parametersOf('float32', quantisation);
  const codes = g.clip(g.add(g.apply('Round', [g.divide(result, scale)]), zero), ...(RANGES[type] as [number, number]));
  const stored = g.cast(codes, type);
  return { stored, quantisation, real: g.multiply(g.subtract(codes, zero), scale) };
}
