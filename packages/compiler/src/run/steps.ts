// A run's steps: each segment as a whole, and each kernel between them.

import type { RowFilter, Tensor } from '@inferloom/core';
import type { View } from '@inferloom/graph/tensor/view';
import type { Buffer, FeatureMap } from '../program/buffers';
import {
  type ExportKernel,
  exportedBy,
  isLayer,
  type Kernel,
  type Layer,
  operandsOf,
  type ReferenceKernel,
  readsOf,
} from '../program/kernels';
import { type Program, type Schedule, scheduleFor } from '../program/program';
import type { ExtentOf } from '../program/sizes';

/** Layers that run one after another, with no reference operator between them. */
export interface Segment<Stored = FeatureMap> extends Pick<Schedule<Stored>, 'lastReaders'> {
  layers: Layer<Stored>[];
  roots: Stored[];
  results: Stored[];
  /** No segment runs after it. */
  isLast: boolean;
}

/** Takes the tensor of each of the segment's roots, and gives a view of each of its results, as [N,C,H,W]. */
export type SegmentRunner = (
  tensors: Tensor<'float32'>[],
  extentOf: ExtentOf,
  filters?: RowFilter[],
) => Promise<View[]>;

export type Step = ({ segment: Segment; run: SegmentRunner } | { kernel: ExportKernel | ReferenceKernel }) & {
  /** The buffers that no later step reads. */
  frees: Buffer[];
};

/** The steps that these outputs need. */
export function stepsFor<Stored extends FeatureMap>(
  wanted: readonly string[],
  program: Program<Stored>,
  runnerOf: (segment: Segment<Stored>) => SegmentRunner,
): Step[] {
  const outputs = wanted.map((name) => program.tensors.get(name) as Buffer);
  const { kernels, lastReaders } = scheduleFor([...outputs, ...program.checks], program.kernels);
  const freedBy = (kernel: Kernel): Buffer[] =>
    operandsOf(kernel).filter((operand) => lastReaders.get(operand) === kernel);
  const [exported, lastLayer] = [exportedBy(kernels), kernels.findLast(isLayer)];

  const steps: Step[] = [];
  let layers: Layer<Stored>[] = [];
  for (const [index, kernel] of kernels.entries()) {
    const next = kernels[index + 1];
    if (isLayer(kernel)) layers.push(kernel);
    else steps.push({ kernel, frees: freedBy(kernel) });
    if (layers.length === 0 || (next && isLayer(next))) continue;
    const segment: Segment<Stored> = {
      layers,
      roots: [...new Set(layers.flatMap(readsOf<Stored>).filter(({ tensor }) => tensor))],
      results: exported.filter((map) => layers.some(({ output }) => output === map)),
      lastReaders,
      isLast: kernel === lastLayer,
    };
    const frees = layers.flatMap(freedBy).filter(({ layout }) => layout === 'row-major');
    steps.push({ segment, frees, run: runnerOf(segment) });
    layers = [];
  }
  return steps;
}
