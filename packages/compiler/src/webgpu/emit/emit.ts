// Turns a program's layers into those that the GPU runs.

import { type FeatureMap, NO_PADS } from '../../program/buffers';
import { type ConvLayer, hasHeads, isLayer, type Kernel, type Layer, type QuantiseLayer } from '../../program/kernels';
import { type Program, scheduleFor } from '../../program/program';
import type { GpuArtifact, LazyMatrix } from '../artifact';
import { type GpuLayer, quadsIn } from '../layers';
import { lanesOf, packMatrix, packTaps, spread } from './pack';

/** So many workgroups share the search for an item's range. */
const RANGE_SHARES = 64;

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

function withRange(layer: QuantiseLayer): GpuLayer[] {
  const [shares, range] = [RANGE_SHARES, 1].map((height): FeatureMap => {
    const size = [height, 1] as const;
    return { ...layer.input, channels: 2, size, origin: { maps: [layer.input], rule: { kind: 'resize', size } } };
  }) as [FeatureMap, FeatureMap];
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
    return inWholeQuads('filters' in kernel ? packed(kernel) : kernel, runsOf(kernel));
  });
  const schedule = scheduleFor([...program.tensors.values(), ...program.checks], kernels as Kernel[]);
  return { program: { ...program, ...schedule }, matrices };
}
