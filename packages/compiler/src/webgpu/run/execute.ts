// One run of a variant: its inputs go in, its dispatches are one pass of one submission, and its results come back.

import { type Image, sizeOf, storageOf, type Tensor } from '@inferloom/core';
import type { GpuContext } from '@inferloom/gpu/context';
import type { View } from '@inferloom/graph/tensor/view';
import type { FeatureMap } from '../../program/buffers';
import type { Span } from '../../run/spans';
import type { Segment } from '../../run/steps';
import type { Plan, Shapes } from '../plan/plan';
import type { Memory } from './memory';
import { type MapFilter, readResults } from './results';
import type { Variant } from './variants';

export interface Request {
  shapes: Shapes;
  /** For each root: its tensor, and the items of it that this run takes. */
  inputs: [Tensor<'float32'>, Span][];
  filters: MapFilter[];
}

export interface Outcome {
  views: View[];
  /** A number was outside what float16 holds well, so the results may be wrong. */
  isOutOfRange: boolean;
}

function writeImage(context: GpuContext, image: Image, to: GPUBuffer, address: number): void {
  const stored = storageOf(image, 'gpu');
  if (stored?.device !== context.device) context.write(to, address, image.data);
  else context.encoder.copyBufferToBuffer(stored.buffer, 0, to, address, 4 * image.width * image.height);
}

export async function execute(
  context: GpuContext,
  memory: Memory,
  { roots, results }: Segment,
  [{ dispatches, pipelines = [], isHalf }, plan]: [Variant, Plan],
  { shapes, inputs, filters }: Request,
): Promise<Outcome> {
  const isNew = await memory.load(plan);
  const { maps, inputs: to } = memory.buffers;
  for (const [index, [tensor, [first, last]]] of inputs.entries()) {
    const root = roots[index] as FeatureMap;
    const [address, length] = [plan.addresses.get(root) as number, sizeOf(tensor.shape.slice(1))];
    if (shapes.recipeOf(root)) {
      for (const [item, image] of storageOf(tensor, 'images')?.images.slice(first, last).entries() ?? [])
        writeImage(context, image, to, address + 4 * item * image.width * image.height);
    } else if (isNew || !root.tensor?.constant)
      context.write(to, address, tensor.data.subarray(first * length, last * length));
  }

  if (isHalf) context.encoder.clearBuffer(maps, 0, 16);
  const pass = context.encoder.beginComputePass();
  for (const [index, { offsets, across, down }] of plan.launches.entries()) {
    if (across === 0) continue;
    pass.setPipeline(pipelines[index] as GPUComputePipeline);
    pass.setBindGroup(0, memory.bindGroup(dispatches[index]?.buffer), offsets, 0, 1);
    pass.dispatchWorkgroups(across, down);
  }
  pass.end();

  const [views, mark] = await Promise.all([
    readResults(context, maps, plan, shapes, results, filters),
    isHalf ? context.read(maps, 4) : undefined,
  ]);
  return { views, isOutOfRange: mark !== undefined && new Float32Array(mark)[0] !== 0 };
}
