// What the scheduler makes of a graph: fused kernels, the layouts of their buffers, and how long those live. It is plain
// data, and knows no device.

import type { Session } from '@inferloom/core';
import type { Buffer, FeatureMap, TensorBuffer } from './buffers';
import { type Kernel, operandsOf } from './kernels';

/** Kernels in the order that they run. A segment is a run of consecutive layers. */
export interface Schedule<Stored = FeatureMap> {
  kernels: Kernel<Stored>[];
  /** A buffer lives from the kernel that writes it to this one. An output has no entry: it lives to the end. */
  lastReaders: Map<Buffer, Kernel<Stored>>;
}

/** The size of a run on a typical input. */
export interface Work {
  /** Of the layers, by the plain method. */
  multiplyAdds: number;
  /** Elements that are copied outside the layers, and that are computed there. NaN if only a run can tell. */
  copied: number;
  computed: number;
  /** The reference operators do no products, and no layer reads what they give, as in a detector's decoding. */
  isDecoding: boolean;
  /** The reference operator that computes the most. */
  costliest?: string;
}

export interface Program<Stored = FeatureMap>
  extends Schedule<Stored>,
    Pick<Session, 'inputs' | 'outputs' | 'batched'> {
  /** The buffer of each input and output. */
  tensors: Map<string, TensorBuffer>;
  /** Every run computes these, since their kernels check what lowering assumed of free lengths. */
  checks: TensorBuffer[];
  /** The model fixes its batch at 1. Layers still take a whole batch, and the other kernels run for each item. */
  isPerItem: boolean;
  work: Work;
}

/** The kernels that these outputs need. */
export function scheduleFor<Stored extends FeatureMap>(outputs: Buffer[], all: Kernel<Stored>[]): Schedule<Stored> {
  const lastReaders: Schedule<Stored>['lastReaders'] = new Map();
  const isNeeded = (buffer: Buffer): boolean => lastReaders.has(buffer) || outputs.includes(buffer);
  for (const kernel of all.toReversed()) {
    if (!isNeeded(kernel.output)) continue;
    for (const operand of operandsOf(kernel)) if (!isNeeded(operand)) lastReaders.set(operand, kernel);
  }
  return { kernels: all.filter(({ output }) => isNeeded(output)), lastReaders };
}
