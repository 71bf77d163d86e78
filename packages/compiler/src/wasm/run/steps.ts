// A run's steps: each segment as a whole, and each kernel between them.

import { type Buffer, type FeatureMap, rootOf } from '../../program/buffers';
import { type ExportKernel, exportedBy, isLayer, operandsOf, type ReferenceKernel } from '../../program/kernels';
import { scheduleFor } from '../../program/program';
import type { Executable } from '../artifact';
import type { ImportLayer } from '../layers';
import type { ThreadPool } from './pool';
import { type SegmentRunner, segmentRunner } from './segment';

/** `kernel` is its import. */
export interface SegmentStep {
  kernel: ImportLayer;
  results: FeatureMap[];
  run: SegmentRunner;
}

export type Step = (SegmentStep | { kernel: ExportKernel | ReferenceKernel }) & {
  /** The buffers that no later step reads. */
  frees: Buffer[];
};

/** The steps that these outputs need. */
export function stepsFor(wanted: readonly string[], executable: Executable, pool: ThreadPool): Step[] {
  const { program, stages } = executable;
  const outputs = wanted.map((name) => program.tensors.get(name) as Buffer);
  const { kernels, lastReaders } = scheduleFor(outputs, program.kernels);
  const needed = new Set(kernels);
  const lastImport = kernels.findLast(({ kind }) => kind === 'import');
  return kernels.flatMap((kernel): Step[] => {
    const frees = operandsOf(kernel).filter((operand) => lastReaders.get(operand) === kernel);
    if (!isLayer(kernel)) return [{ kernel, frees }];
    if (kernel.kind !== 'import') return [];
    const isOwn = (map: FeatureMap): boolean => rootOf(map) === rootOf(kernel.output);
    const results = exportedBy(kernels).filter(isOwn);
    const own = stages.filter(({ layer }) => needed.has(layer) && isOwn(layer.output));
    const run = segmentRunner(executable, { stages: own, results, lastReaders }, pool, kernel === lastImport);
    return [{ kernel, frees, results, run }];
  });
}
