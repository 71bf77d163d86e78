import { sizeOf } from '@inferloom/core';
import type { Buffer, FeatureMap } from '../program/buffers';
import type { Kernel } from '../program/kernels';
import type { Work } from '../program/program';
import { type Builder, operandOf, type Value } from './lower/values';

/** These give a view of their input, or read only its shape. */
const FREE = /^(Transpose|Slice|Split|Expand|Shape|ConstantOfShape|CheckShape)$/;
/** These do this many multiply-adds for each element of their output, given their second input's shape. */
const DEPTHS: Record<string, (shape: number[]) => number> = {
  MatMul: (shape) => shape.at(-2) ?? sizeOf(shape),
  MatMulInteger: (shape) => shape.at(-2) ?? sizeOf(shape),
  Gemm: (shape) => Math.max(...shape),
  Einsum: (shape) => Math.max(1, ...shape),
  Conv: (shape) => sizeOf(shape.slice(1)),
  ConvInteger: (shape) => sizeOf(shape.slice(1)),
  ConvTranspose: (shape) => sizeOf(shape) / (shape[1] as number),
};
/** A tight loop of multiply-adds is so many times faster than an element-wise operator. */
const PRODUCT_SPEED = 4;

const pixelsOf = ({ batch, size }: FeatureMap): number => batch * sizeOf(size);

/** Counts what the kernels do for a typical input. */
export function workOf(kernels: Kernel[], { tensors, operators }: Builder): Work {
  const values = new Map([...tensors].reverse().map(([value, tensor]): [Buffer | undefined, Value] => [tensor, value]));
  const shapeOf = (tensor?: Buffer) => (operandOf(values.get(tensor), 'typical')?.shape ?? [Number.NaN]) as number[];
  const work: Work = { multiplyAdds: 0, copied: 0, computed: 0, isDecoding: true };
  let most = 0;
  for (const kernel of kernels) {
    if (kernel.kind === 'reference' && !FREE.test(kernel.op)) {
      const { op, inputs, output } = kernel;
      const [read, written] = [sizeOf(shapeOf(inputs[0])), sizeOf(shapeOf(output))];
      const depth = DEPTHS[op]?.(shapeOf(inputs[1]));
      const computed = depth ? (written * depth) / PRODUCT_SPEED : Math.max(read, written);
      if (depth !== undefined) work.isDecoding = false;
      if (operators[op]?.moves) work.copied += written;
      else work.computed += computed;
      if (!operators[op]?.moves && !(computed <= most)) [most, work.costliest] = [computed, op];
    } else if (kernel.kind === 'import') {
      const isInput = values.get(kernel.input.tensor)?.kind === 'input';
      work.isDecoding &&= isInput;
      // What is imported was mostly exported first.
      if (!isInput) work.copied += 2 * pixelsOf(kernel.input) * kernel.input.channels;
    } else if (kernel.kind === 'product') {
      work.multiplyAdds += pixelsOf(kernel.output) * kernel.output.channels * kernel.heads[0].depth;
    } else if (kernel.kind === 'attention') {
      const [[queries, , own], keys] = [kernel.heads, kernel.rest[0] as FeatureMap];
      work.multiplyAdds += pixelsOf(kernel.output) * sizeOf(keys.size) * kernel.count * (queries.depth + own.depth);
    } else if ('filters' in kernel) {
      const { input, output, window, groups } = kernel;
      work.multiplyAdds += (pixelsOf(output) * output.channels * sizeOf(window.size) * input.channels) / groups;
    }
  }
  return work;
}
