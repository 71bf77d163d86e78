// Element-wise operators that a detector's decoding uses. The others are in `functions.ts`.
import type { ElementType } from '@inferloom/core';
import { dataTypeOf } from '../element-types';
import { unsupported } from '../errors';
import { add, clamp, divide, type ElementFunction, map, multiply, sigmoid, subtract } from '../tensor/map';
import { broadcastShapes } from './dims';
import type { Operator, Operators } from './operator';

const present = <T>(inputs: (T | undefined)[]): T[] => inputs.filter((input) => input !== undefined);

/** Broadcasts its inputs. With no `apply`, it has no `evaluate`. */
export const elementwise = (apply?: ElementFunction, type?: ElementType): Operator => ({
  isElementwise: true,
  infer: (inputs) => ({ type, shape: broadcastShapes(present(inputs).map(({ shape }) => shape)) }),
  evaluate: apply && ((inputs, _, output) => map(apply, present(inputs), output)),
});

const where = elementwise((condition, a, b) => (condition ? a : b));

const clip: Operator<{ min: number; max: number }> = {
  ...elementwise(),
  evaluate([x, least, most], { attributes: { min = -Infinity, max = Infinity } }, output) {
    const bound = (value: number) => ({ shape: [], data: Float32Array.of(value) });
    return map(clamp, [x, least ?? bound(min), most ?? bound(max)], output);
  },
};

const cast: Operator = {
  ...elementwise((x) => x),
  infer(_, { attributes }) {
    const type = dataTypeOf(attributes.to as number);
    return typeof type === 'string' ? { type } : unsupported('a cast to this type');
  },
  supports: ({ attributes }) => /bool|int|float(32|64)/.test(String(dataTypeOf(attributes.to as number))),
};

export const ARITHMETIC: Operators = {
  Add: elementwise(add),
  Sub: elementwise(subtract),
  Mul: elementwise(multiply),
  Div: elementwise(divide),
  Pow: elementwise((a, b) => a ** b),
  Neg: elementwise((x) => -x),
  Exp: elementwise(Math.exp),
  Sqrt: elementwise(Math.sqrt),
  Floor: elementwise(Math.floor),
  Ceil: elementwise(Math.ceil),
  Tanh: elementwise(Math.tanh),
  Relu: elementwise((x) => Math.max(x, 0)),
  Sigmoid: elementwise(sigmoid),
  Equal: elementwise((a, b) => Number(a === b), 'bool'),
  Where: { ...where, infer: (inputs, call) => ({ ...where.infer(inputs, call), type: inputs[1]?.type }) },
  Clip: clip,
  Cast: cast,
};
