// What every kernel does with a vector of results: the layer's fused operations, and then the store.

import type { Operation } from '../../program/kernels';
import { type Code, type Int, i32x4, type Local, several, v128 } from '../assembler/code';
import type { Layer, StoredMap } from '../layers';
import { type Context, channelAddress } from './kernel';
import { load, ROUNDER, steps, store } from './storage';

/** Four channels of one pixel. `pixel` and `lane` count on from the addresses and from `channel`, at no cost. */
export interface Position {
  to: Int;
  other: Int;
  channel: Int;
  pixel?: number;
  lane?: number;
}

export type Finish = (value: Local, position: Position) => Code;

export function epilogue(context: Context, layer: Pick<Layer, 'output' | 'other' | 'epilogue'>): Finish {
  const { all, perChannel, multiplyAdd, vector } = context;
  const curves = curvesOf(context);
  const gates = new Map<Operation, Local>();

  return (value, { to, other, channel, pixel = 0, lane = 0 }) => {
    const element = (map: StoredMap): number => pixel * map.lanes + lane;
    const own = (values: Float32Array): Code => perChannel(values, channel, lane);

    function apply(operation: Operation, x: Local): Code {
      switch (operation.kind) {
        case 'affine':
          return multiplyAdd(x, own(operation.scale), own(operation.shift));
        case 'clip': {
          const raised = v128.max(x, all(operation.least));
          return operation.most === Infinity ? raised : v128.min(raised, all(operation.most));
        }
        case 'prelu':
          return multiplyAdd(v128.min(x, v128.zero), own(operation.slopes), v128.max(x, v128.zero));
        case 'sigmoid':
        case 'tanh':
          return curves[operation.kind](x);
        case 'add':
        case 'mul': {
          const map = layer.other as StoredMap;
          return v128[operation.kind](x, load(context, map, channelAddress(map, other, channel), element(map)));
        }
        case 'gate': {
          const gate = gates.get(operation) ?? vector();
          gates.set(operation, gate);
          return [gate.set(x), operation.by.map((each) => gate.set(apply(each, gate))), v128.mul(x, gate)];
        }
        case 'round': {
          const rounded = steps(context, operation, x);
          const isStored = layer.output.integers && operation === layer.epilogue.at(-1);
          return isStored ? rounded : v128.mul(v128.sub(rounded, all(ROUNDER)), all(operation.scale));
        }
      }
    }
    const { output } = layer;
    return [
      layer.epilogue.map((operation) => value.set(apply(operation, value))),
      store(context, output, channelAddress(output, to, channel), element(output), value),
    ];
  };
}

/** ln 2 in two parts, the first short enough to multiply exactly. */
const [LN2_HIGH, LN2_LOW] = [0.693359375, Math.LN2 - 0.693359375];
/** Of (e^r − 1) / r. */
const TAYLOR = [1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1];
const EXPONENT_BIAS = 127;

/** Takes e^x as 2^n × e^r, with r small enough for a short series. Good to about one part in a million. */
function curvesOf({ vector, all, multiplyAdd }: Context): Record<'sigmoid' | 'tanh', (x: Code) => Code> {
  const [r, rounded, n] = several(3, vector);
  const split = (x: Code): Code => [
    r.set(v128.min(v128.max(x, all(-80)), all(80))),
    rounded.set(multiplyAdd(r, all(Math.LOG2E), all(ROUNDER + EXPONENT_BIAS))),
    n.set(v128.sub(rounded, all(ROUNDER + EXPONENT_BIAS))),
    r.set(multiplyAdd(n, all(-LN2_LOW), multiplyAdd(n, all(-LN2_HIGH), r))),
  ];
  const series = (): Code => TAYLOR.map(all).reduce((sum, coefficient) => multiplyAdd(sum, r, coefficient));
  const power = i32x4.shiftLeft(rounded, 23);
  return {
    sigmoid: (x) => [
      split(v128.sub(v128.zero, x)),
      v128.div(all(1), multiplyAdd(multiplyAdd(series(), r, all(1)), power, all(1))),
    ],
    // From e^2x − 1, in which nothing cancels near 0.
    tanh: (x) => [
      split(v128.add(x, x)),
      r.set(multiplyAdd(v128.mul(series(), r), power, v128.sub(power, all(1)))),
      v128.div(r, v128.add(r, all(2))),
    ],
  };
}
