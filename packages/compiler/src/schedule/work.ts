import { type Port, sizeOf } from '@inferloom/core';
import type { GraphModel } from '@inferloom/graph/model';
import { BASIC_OPERATORS } from '@inferloom/graph/ops/basic';
import { type Buffer, isOnePixel, sourceOf } from '../program/buffers';
import type { Kernel } from '../program/kernels';
import type { Work } from '../program/program';
import { type Builder, operandOf, type Value } from './lower/values';

/** These give a view of their input, or read only its shape. */
const FREE = /^(Transpose|Slice|Split|Expand|Shape)$/;
/** With the basic operators, what the decoding of detectors and classifiers is made of. */
const DECODING = /^(WeightedSum|Shape|Range|ConstantOfShape|Softmax|Reduce(Sum|Mean|Max|L2))$/;

/** Counts what the kernels do for a typical input. */
export function workOf(kernels: Kernel[], { tensors, operators }: Builder, { inputs, outputs }: GraphModel): Work {
  const values = new Map([...tensors].map(([value, tensor]): [Buffer | undefined, Value] => [tensor, value]));
  const lengthOf = (tensor?: Buffer): number =>
    sizeOf((operandOf(values.get(tensor), 'typical')?.shape ?? [Number.NaN]) as number[]);
  const work = { multiplyAdds: 0, copied: 0, computed: 0, isImageNetwork: isImageModel(inputs, outputs) };
  let segments = 0;
  for (const kernel of kernels) {
    if (kernel.kind === 'reference') {
      const { op, inputs, output } = kernel;
      if (!Object.hasOwn(BASIC_OPERATORS, op) && !DECODING.test(op)) work.isImageNetwork = false;
      if (FREE.test(op)) continue;
      if (operators[op]?.moves) work.copied += lengthOf(output);
      else work.computed += Math.max(lengthOf(inputs[0]), lengthOf(output));
    } else if (kernel.kind === 'import') {
      const source = sourceOf(kernel.input);
      const isInput = values.get(source)?.kind === 'input';
      if (!isInput) work.copied += lengthOf(source);
      if (!isInput || ++segments > 1) work.isImageNetwork = false;
    } else if ('filters' in kernel && !isOnePixel(kernel.output)) {
      const { input, output, window, groups } = kernel;
      work.multiplyAdds += sizeOf([
        output.batch,
        output.channels,
        ...output.size,
        ...window.size,
        input.channels / groups,
      ]);
    }
  }
  return work;
}

function isImageModel([image, ...others]: Port[], outputs: Port[]): boolean {
  const isImage = image?.shape?.length === 4 && (image.shape[0] ?? 1) === 1;
  return isImage && others.length === 0 && outputs.every(({ type }) => type === 'float32');
}
