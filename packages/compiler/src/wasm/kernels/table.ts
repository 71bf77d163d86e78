// A rounded value is one of 256, so the curves that follow a rounding are looked up in a table, as a quantised SiLU is.

import { roundToEven } from '@inferloom/graph/tensor/cast';
import { clamp, sigmoid } from '@inferloom/graph/tensor/map';
import type { Combination, Curve, Operation, Rounding } from '../../program/kernels';
import { type Code, i32, i32x4, times, v128 } from '../assembler/code';
import type { Layer } from '../layers';
import type { LookUp } from './epilogue';
import { ROUNDER } from './storage';

type Scalar = (x: number) => number;

const CURVES: Partial<Record<Curve, Scalar>> = {
  sigmoid,
  tanh: Math.tanh,
  exp: Math.exp,
  softplus: (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x))),
};
const COMBINE: Record<Combination, (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  mul: (a, b) => a * b,
  min: Math.min,
  max: Math.max,
};

const stepsOf = ({ scale, least, most }: Rounding, x: number): number =>
  clamp(roundToEven(Math.fround(x / scale)), least, most);
const sole = (values: Float32Array): number | undefined =>
  values.every((each) => each === values[0]) ? values[0] : undefined;

/** The operation as a function, if it treats all channels alike and reads no other map. */
function scalarOf(operation: Operation): Scalar | undefined {
  switch (operation.kind) {
    case 'affine': {
      const [scale, shift] = [sole(operation.scale), sole(operation.shift)];
      return scale === undefined || shift === undefined ? undefined : (x) => x * scale + shift;
    }
    case 'clip':
      return (x) => clamp(x, operation.least, operation.most);
    case 'curve':
      return CURVES[operation.curve];
    case 'round':
      return (x) => stepsOf(operation, x) * operation.scale;
    case 'fork': {
      const [left, right] = [composed(operation.left), composed(operation.right)];
      return left && right && ((x) => COMBINE[operation.by](left(x), right(x)));
    }
    default:
      return undefined;
  }
}

function composed(operations: Operation[]): Scalar | undefined {
  const functions = operations.map(scalarOf);
  if (!functions.every((each) => each !== undefined)) return undefined;
  return (x) => functions.reduce((value, apply) => Math.fround(apply(value)), x);
}

const hasCurve = (operation: Operation): boolean =>
  operation.kind === 'curve' || (operation.kind === 'fork' && [...operation.left, ...operation.right].some(hasCurve));

/** A rounding leaves its steps in the low bits of each lane, and the table is in the order of their last byte. */
function lookUp(rounding: Rounding, valueAt: Scalar): LookUp {
  const table = new Float32Array(256);
  for (let steps = rounding.least; steps <= rounding.most; steps++)
    table[steps & 0xff] = valueAt(Math.fround(steps * rounding.scale));
  return {
    ...rounding,
    read({ data, offsetOf }, steps) {
      const address = (lane: number): Code[] => i32.add(data, i32.mul(i32x4.lowByte(steps, lane), 4));
      return times(3, (index) => index + 1).reduce<Code>(
        (found, lane) => v128.loadLane(address(lane), offsetOf(table), found, lane),
        v128.loadSplat(address(0), offsetOf(table)),
      );
    },
  };
}

/** The layer's epilogue, with a table in place of each rounding and the curves that follow it. */
export function tabulated({ epilogue, output }: Layer): Operation[] {
  const operations: Operation[] = [];
  for (let at = 0; at < epilogue.length; at++) {
    const first = epilogue[at] as Operation;
    const stop = epilogue.findIndex((operation, index) => index > at && !scalarOf(operation));
    const run = epilogue.slice(at + 1, stop < 0 ? undefined : stop);
    if (first.kind !== 'round' || !run.some(hasCurve)) {
      operations.push(first);
      continue;
    }
    at += run.length;
    // A map of integers is given the steps of its last rounding.
    const stored = stop < 0 && output.integers && (run.pop() as Rounding);
    const apply = composed(run) as Scalar;
    operations.push(lookUp(first, stored ? (x) => ROUNDER + stepsOf(stored, apply(x)) : apply));
  }
  return operations;
}
