// A run's steps: each segment as a whole, and each kernel between them.

import type { Buffer } from '../../program/buffers';
import {
  type ExportKernel,
  exportedBy,
  isLayer,
  type Kernel,
  operandsOf,
  type ReferenceKernel,
  readsOf,
} from '../../program/kernels';
import { scheduleFor } from '../../program/program';
import type { Executable, Stage } from '../artifact';
import type { Layer, StoredMap } from '../layers';
import type { Segment } from '../plan/plan';
import type { ThreadPool } from './pool';
import { type SegmentRunner, segmentRunner } from './segment';

export type Step = ({ segment: Segment; run: SegmentRunner } | { kernel: ExportKernel | ReferenceKernel }) & {
  /** The buffers that no later step reads. */
  frees: Buffer[];
};

/** The steps that these outputs need. */
export function stepsFor(wanted: readonly string[], executable: Executable, pool: ThreadPool): Step[] {
  const { program, stages } = executable;
  const outputs = wanted.map((name) => program.tensors.get(name) as Buffer);
  const { kernels, lastReaders } = scheduleFor([...outputs, ...program.checks], program.kernels);
  const stageOf = new Map(stages.map((stage) => [stage.layer, stage]));
  const freedBy = (kernel: Kernel): Buffer[] =>
    operandsOf(kernel).filter((operand) => lastReaders.get(operand) === kernel);
  const [exported, lastLayer] = [exportedBy(kernels), kernels.findLast(isLayer)];

  const steps: Step[] = [];
  let layers: Layer[] = [];
  for (const [index, kernel] of kernels.entries()) {
    const next = kernels[index + 1];
    if (isLayer(kernel)) layers.push(kernel);
    else steps.push({ kernel, frees: freedBy(kernel) });
    if (layers.length === 0 || (next && isLayer(next))) continue;
    const segment: Segment = {
      stages: layers.map((layer) => stageOf.get(layer) as Stage),
      roots: [...new Set(layers.flatMap(readsOf<StoredMap>).filter(({ tensor }) => tensor))],
      results: exported.filter((map) => layers.some(({ output }) => output === map)),
      lastReaders,
    };
    const frees = layers.flatMap(freedBy).filter(({ layout }) => layout === 'row-major');
    steps.push({ segment, frees, run: segmentRunner(executable, segment, pool, kernel === lastLayer) });
    layers = [];
  }
  return steps;
}
