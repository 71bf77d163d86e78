// What every kernel does with a vector of results: the layer's fused operations, and then the store.

import type { Operation, Rounding } from '../../program/kernels';
import { type Code, type Int, type Local, several, v128 } from '../assembler/code';
import type { Layer, StoredMap } from '../layers';
import { curvesOf } from './curves';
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

/** A rounding and the work after it, as table.ts makes them. */
export interface LookUp extends Rounding {
  read(context: Context, steps: Local): Code;
}

const COMBINE = { add: v128.add, mul: v128.mul, min: v128.strictMin, max: v128.strictMax };

export function epilogue(context: Context, layer: Pick<Layer, 'output' | 'other' | 'epilogue'>): Finish {
  const { all, perChannel, multiplyAdd, vector } = context;
  const curves = curvesOf(context);
  const forks = new Map<Operation, Local[]>();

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
        case 'curve':
          return curves[operation.curve](x);
        case 'combine': {
          const map = layer.other as StoredMap;
          return COMBINE[operation.by](x, load(context, map, channelAddress(map, other, channel), element(map)));
        }
        case 'fork': {
          const sides = forks.get(operation) ?? several(2, vector);
          forks.set(operation, sides);
          const [left, right] = [operation.left, operation.right].map((operations, index) => {
            const side = sides[index] as Local;
            return [side.set(x), operations.map((each) => side.set(apply(each, side))), side];
          });
          return COMBINE[operation.by](left as Code, right as Code);
        }
        case 'round': {
          const rounded = steps(context, operation, x);
          if ('read' in operation) return [x.set(rounded), (operation as LookUp).read(context, x)];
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
