// Operators that pad, repeat or resample.
import { invalid, unsupported } from '../errors';
import { axisIn, count, type Dim, isKnown, product, quotient, show, total, unknown } from './dims';
import { dimsIn, knownList } from './operands';
import type { Operator, Operators } from './operator';

const pad: Operator<{ pads: number[] }> = {
  infer([{ shape }, given, , listed], { attributes }) {
    const pads = attributes.pads ?? dimsIn(given);
    const axes = knownList(listed)?.map((axis) => axisIn(shape.length, axis)) ?? count(shape.length);
    if (pads.length !== 2 * axes.length) invalid(`${pads.length} pads do not suit ${axes.length} dimensions`);
    return {
      shape: shape.map((length, axis) => {
        const added = pads.filter((amount, at) => amount !== 0 && axes[at % axes.length] === axis);
        return added.length === 0 ? length : total([length, ...added]);
      }),
    };
  },
};

const tile: Operator = {
  infer([{ shape }, given]) {
    const repeats = dimsIn(given);
    if (repeats.length !== shape.length) invalid(`${show(shape)} cannot be repeated by ${show(repeats)}`);
    return { shape: shape.map((length, axis) => product([length, repeats[axis] as Dim])) };
  },
};

/** ONNX Runtime multiplies in float32. */
function scaled(length: Dim, scale: Dim): Dim {
  if (Number.isInteger(scale)) return product([length, scale]);
  return isKnown(length) && isKnown(scale) ? Math.floor(Math.fround(length * Math.fround(scale))) : unknown();
}

const resize: Operator<{ axes: number[]; keep_aspect_ratio_policy: string }> = {
  infer([{ shape }, ...inputs], { attributes: { axes: listed, keep_aspect_ratio_policy: policy = 'stretch' }, opset }) {
    if (policy !== 'stretch') unsupported('a resize that keeps the aspect ratio');
    const axes = listed?.map((axis) => axisIn(shape.length, axis)) ?? count(shape.length);
    const sizes = inputs[2] ? dimsIn(inputs[2]) : [];
    const targets = sizes.length > 0 ? sizes : dimsIn(inputs[opset < 11 ? 0 : 1]);
    if (targets.length !== axes.length) invalid(`${show(shape)} cannot be resized by ${show(targets)}`);
    return {
      shape: shape.map((length, axis) => {
        const target = targets[axes.indexOf(axis)];
        return target === undefined ? length : sizes.length > 0 ? target : scaled(length, target);
      }),
    };
  },
};

/** Moves square blocks of pixels to or from the channels of [N,C,H,W]. */
const blocks = (isToDepth: boolean): Operator<{ blocksize: number }> => ({
  infer([{ shape }], { attributes: { blocksize = 0 } }) {
    const fail = (): never => invalid(`${show(shape)} cannot be cut into blocks of ${blocksize}`);
    if (shape.length !== 4 || !(blocksize >= 1)) fail();
    return {
      shape: shape.map((length, axis) => {
        const factor = [1, blocksize ** 2][axis] ?? blocksize;
        if ((axis === 1) === isToDepth) return product([length, factor]);
        return quotient(length, factor) ?? (isKnown(length) ? fail() : unknown());
      }),
    };
  },
});

export const SPATIAL: Operators = {
  Pad: pad,
  Tile: tile,
  Resize: resize,
  SpaceToDepth: blocks(true),
  DepthToSpace: blocks(false),
};
