// Turns a program's layers into those that the GPU runs.

import { sizeOf } from '@inferloom/core';
import { type FeatureMap, NO_PADS, type SizeRule } from '../../program/buffers';
import {
  type ConvLayer,
  hasHeads,
  isLayer,
  type Kernel,
  type Layer,
  type PoolLayer,
  type QuantiseLayer,
} from '../../program/kernels';
import { type Program, scheduleFor } from '../../program/program';
import type { GpuArtifact, LazyMatrix } from '../artifact';
import { type GpuLayer, quadsIn } from '../layers';
import { lanesOf, packMatrix, packTaps, spread } from './pack';

/** So many workgroups share the search for an item's range, and a quad of a global pool over `MANY_PIXELS`. */
const [RANGE_SHARES, POOL_SHARES, MANY_PIXELS] = [64, 16, 8192];

/** How many runs of channels the layer writes apart from one another: its groups, or its heads. */
function runsOf(layer: Layer): number {
  if (layer.kind === 'normalise') return layer.output.channels / layer.length;
  return layer.kind === 'conv' ? layer.groups : hasHeads(layer) ? layer.count : 1;
}

/** Two threads must not write parts of one quad. So runs that end inside one are padded, and a copy closes the gaps. */
function inWholeQuads(layer: GpuLayer, runs: number): GpuLayer[] {
  const { output, other, epilogue } = layer;
  if (runs === 1 || (output.channels / runs) % 4 === 0) return [layer];
  const padded: FeatureMap = { ...output, channels: runs * 4 * quadsIn(output.channels / runs) };
  const picks = [lanesOf(output, runs)];
  return [
    { ...layer, output: padded, other: undefined, epilogue: [] },
    { kind: 'copy', input: padded, output, other, epilogue, picks, factor: [1, 1], pads: NO_PADS },
  ];
}

/** A column of so many pixels for each item of a map, whatever its size. */
function columnFor(map: FeatureMap, height: number, channels = map.channels): FeatureMap {
  const rule: SizeRule = { kind: 'repeat', factor: [0, 0], pads: [height, 1, 0, 0] };
  return { ...map, channels, size: [height, 1], origin: { maps: [map], rule } };
}

/** A workgroup for each quad would leave most of a GPU idle on a large map, so its pixels are first pooled in shares. */
function inShares(layer: PoolLayer): GpuLayer[] {
  if (sizeOf(layer.input.size) < MANY_PIXELS) return [layer];
  const shares = columnFor(layer.input, POOL_SHARES);
  return [
    { ...layer, output: shares, other: undefined, epilogue: [] },
    { ...layer, input: shares },
  ];
}

function withRange(layer: QuantiseLayer): GpuLayer[] {
  const [shares, range] = [columnFor(layer.input, RANGE_SHARES, 2), columnFor(layer.input, 1, 2)];
  return [
    { kind: 'range', input: layer.input, output: shares, epilogue: [] },
    { kind: 'range', input: shares, output: range, epilogue: [] },
    { ...layer, rest: [range] },
  ];
}

export function emit(program: Program): GpuArtifact<LazyMatrix> {
  const matrices: LazyMatrix[] = [];
  function packed(layer: ConvLayer): GpuLayer {
    const { filters: _, output, groups, ...rest } = layer;
    if (layer.kind === 'depthwise') return { ...rest, output, groups, kind: 'depthwise', taps: packTaps(layer) };
    const { matrix, bytes } = packMatrix(layer);
    const [lanes, width] = [lanesOf(output, groups), groups * 4 * quadsIn(output.channels / groups)];
    const [scale, bias] = [spread(layer.scale, lanes, width), spread(layer.bias, lanes, width)];
    return { ...rest, output, groups, kind: 'conv', matrix: matrices.push(matrix) - 1, bytes, scale, bias };
  }
  const kernels = program.kernels.flatMap((kernel): (GpuLayer | Kernel)[] => {
    if (!isLayer(kernel)) return [kernel];
    if (kernel.kind === 'quantise') return withRange(kernel);
    if (kernel.kind === 'pool' && !kernel.window) return inShares(kernel);
    return inWholeQuads('filters' in kernel ? packed(kernel) : kernel, runsOf(kernel));
  });
  const schedule = scheduleFor([...program.tensors.values(), ...program.checks], kernels as Kernel[]);
  return { program: { ...program, ...schedule }, matrices };
}
