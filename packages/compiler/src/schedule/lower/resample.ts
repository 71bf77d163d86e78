// Operators that change a map's size by other means than a sliding window.

import { count, isKnown } from '@inferloom/graph/ops/dims';
import { knownList, listOf } from '@inferloom/graph/ops/operands';
import { FAR } from '@inferloom/graph/ops/slices';
import { refuse } from '../../errors';
import { extent, NO_PADS, type Pads, perAxis, type Size } from '../../program/buffers';
import { filled, type ResizeLayer } from '../../program/kernels';
import { HEIGHT, WIDTH } from '../../program/views';
import { checkGrowth } from './growth';
import { addCopy, addLayer } from './layers';
import { resizeSettings } from './layout';
import { planarOf, rootOf } from './tensors';
import {
  constantAt,
  floats,
  floatsAt,
  type Lowering,
  type Lowerings,
  type MapValue,
  type Node,
  operandOf,
  optionalAt,
} from './values';
import { inLayout, viewOf } from './views';
import { windowOf, windowOver } from './windows';

const GRIDS = /^((pytorch_)?half_pixel|align_corners|asymmetric|tf_half_pixel_for_nn)$/;

function sizingOf(node: Node, { map }: MapValue, scalesAt: number): Pick<ResizeLayer, 'size' | 'scales' | 'target'> {
  const sizes = node.inputs[3];
  const lengths = listOf(operandOf(sizes));
  if (!sizes || lengths?.length === 0) {
    const [images, channels, ...scales] =
      knownList(optionalAt(node, scalesAt), node.attributes.scales as number[]) ?? [];
    const fits = images === 1 && channels === 1 && scales.every((scale) => scale > 0);
    return fits ? { scales: perAxis((axis) => scales[axis] ?? 1) } : refuse('a resize of the batch or the channels');
  }
  if (
    lengths
      ?.slice(0, 2)
      .some((length, axis) => isKnown(length) && isKnown(map.shape[axis]) && length !== map.shape[axis])
  )
    refuse('a resize of the batch or the channels');
  if (lengths?.slice(2).every(isKnown) && String(lengths.slice(0, 2)) === String(map.shape.slice(0, 2)))
    return { size: perAxis((axis) => Number(lengths[axis + 2] ?? 1)) };
  // A broadcast zero has the shape and takes no memory.
  const target = rootOf(node.builder, node.lower('ConstantOfShape', [sizes]), 'nchw', map.channels);
  return { target: target ?? refuse('a resize to a size that only a run settles') };
}

const resize: Lowering = (node) => {
  const { mode, grid, rounding, scalesAt } = resizeSettings(node);
  if (
    !/^(nearest|(bi)?linear)$/.test(mode) ||
    !GRIDS.test(grid) ||
    !/^(floor|ceil|round_prefer_(floor|ceil))$/.test(rounding)
  )
    refuse(`a ${mode} resize on this grid`);
  const value = planarOf(node);
  const sizing = sizingOf(node, value, scalesAt);
  // Older versions round up when they shrink.
  if (node.opset < 11 && mode === 'nearest' && sizing.scales?.some((scale) => scale < 1)) refuse('this resize');
  const sampling = mode === 'nearest' ? rounding : 'linear';
  const layer = { kind: 'resize', input: value.map, grid, sampling, ...sizing } as ResizeLayer;
  return inLayout(addLayer(node.builder, layer), 'nchw', value.axes.length);
};

/** Spreads channels over pixels. They lie as [group, place in the block, channel of the group]. */
function spread({ builder }: Node, { map, axes }: MapValue, factor: Size, groups: number, pads: Pads): MapValue {
  const places = factor[0] * factor[1];
  const channels = map.channels / places;
  if (!Number.isInteger(channels)) refuse('channels that do not fill whole blocks');
  const width = channels / groups;
  const order = count(places).flatMap((place) =>
    count(channels).map((channel) => (Math.floor(channel / width) * places + place) * width + (channel % width)),
  );
  const input = groups > 1 ? addCopy(builder, map, { picks: [order] }) : map;
  return inLayout(
    addCopy(builder, input, { picks: [count(channels)], factor, pads, spreads: true }, channels),
    'nchw',
    axes.length,
  );
}

const depthToSpace: Lowering = (node) => {
  const side = Number(node.attributes.blocksize);
  const value = planarOf(node);
  if (!(side >= 1) || value.axes.length !== 4) refuse('this block size');
  return spread(
    node,
    value,
    [side, side],
    node.attributes.mode === 'CRD' ? value.map.channels / side ** 2 : 1,
    NO_PADS,
  );
};

/**
 * Each of the stride's places in the output sees only some of the filter's taps. So it is a small convolution with
 * channels for every place, which are then spread. No product is spent on the zeros between pixels.
 */
const convTranspose: Lowering = (node) => {
  const {
    group = 1,
    output_padding: extra = [],
    output_shape: wanted,
    auto_pad: automatic = 'NOTSET',
  } = node.attributes;
  if (wanted || String(automatic).startsWith('SAME')) refuse('a transposed convolution with automatic padding');
  const { shape, data } = constantAt(node, 1);
  const [inputs = 0, width = 0, ...kernel] = shape;
  const [value, groups] = [planarOf(node, inputs), Number(group)];
  if (inputs !== value.map.channels || inputs % groups !== 0) refuse('a weight of the wrong size');
  const window = windowOf(node, value, kernel);
  const { size, stride, dilation, pads } = window;
  const reach = perAxis((axis) => extent(window, axis) + ((extra as number[])[axis] ?? 0) - (pads[axis + 2] as number));
  const taps = perAxis((axis) => Math.ceil(Math.max(extent(window, axis), reach[axis]) / stride[axis]));
  const [places, depth] = [stride[0] * stride[1], inputs / groups];

  const length = places * width * inputs * taps[0] * taps[1];
  checkGrowth(length, data.length, 'so sparse a transposed convolution');
  const weights = new Float32Array(length);
  for (const [index, weight] of data.entries()) {
    const [y, x] = [(Math.floor(index / size[1]) % size[0]) * dilation[0], (index % size[1]) * dilation[1]];
    const pair = Math.floor(index / (size[0] * size[1]));
    const [input, place] = [Math.floor(pair / width), (y % stride[0]) * stride[1] + (x % stride[1])];
    const output = (Math.floor(input / depth) * places + place) * width + (pair % width);
    const [row, column] = [taps[0] - 1 - Math.floor(y / stride[0]), taps[1] - 1 - Math.floor(x / stride[1])];
    weights[((output * depth + (input % depth)) * taps[0] + row) * taps[1] + column] = weight;
  }
  const own = node.inputs[2] ? floatsAt(node, 2, groups * width) : filled(groups * width, 0);
  const bias = count(groups * places * width).map(
    (i) => own[Math.floor(i / (places * width)) * width + (i % width)] as number,
  );
  const filters = floats(weights, [bias.length, depth, ...taps]);
  const border = taps.map((each) => each - 1);
  const map = node.lower('Conv', [inLayout(value.map), filters, floats(bias)], { group, pads: [...border, ...border] });
  if (map.kind !== 'map') return refuse('this transposed convolution');
  const crop = [-pads[0], -pads[1], ...perAxis((axis) => reach[axis] - taps[axis] * stride[axis])] as const;
  return spread(node, { ...map, axes: value.axes }, stride, groups, crop);
};

/** Along the height, the width or a sequence, it is a crop, and then a pool of single pixels if it has steps. */
const crop: Lowering = (node) => {
  const { builder, inputs, attributes } = node;
  const [value] = inputs;
  if (value?.kind !== 'map') return undefined;
  const [starts = [], ends = [], axes, steps] = ['starts', 'ends', 'axes', 'steps'].map((name, at) =>
    knownList(optionalAt(node, at + 1), attributes[name] as number[]),
  );
  const [pads, stride] = [[0, 0, 0, 0] as [number, number, number, number], [1, 1] as [number, number]];
  for (const [index, from] of starts.entries()) {
    const [factor, ...more] = value.axes.at(axes?.[index] ?? index) ?? [];
    if ((factor !== HEIGHT && factor !== WIDTH) || more.length > 0) return undefined;
    const [length, to, step] = [value.map.shape[factor], ends[index] as number, steps?.[index] ?? 1];
    const start = from < 0 && isKnown(length) ? Math.max(0, from + length) : from;
    const end = to < 0 ? to : isKnown(length) ? Math.min(0, to - length) : to >= FAR ? 0 : Number.NaN;
    if (start < 0 || Number.isNaN(end) || step < 1) return undefined;
    [pads[factor - 2], pads[factor], stride[factor - 2]] = [-start, end, step];
  }
  const input = addCopy(builder, value.map, { pads });
  const window = windowOver([1, 1], stride);
  const map = String(stride) === '1,1' ? input : addLayer(builder, { kind: 'pool', input, reduce: 'mean', window });
  return viewOf(map, value.axes, value.offset);
};

export const RESAMPLE: Lowerings = {
  Resize: resize,
  Upsample: resize,
  DepthToSpace: depthToSpace,
  ConvTranspose: convTranspose,
  Slice: crop,
};
