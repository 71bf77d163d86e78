import { InferloomError, sizeOf, type Tensor } from '@inferloom/core';
import {
  type Call,
  type Evaluated,
  evaluate,
  type Inputs,
  type Operator,
  type Operators,
} from '@inferloom/graph/ops/operator';
import { toView } from '@inferloom/graph/tensor/convert';
import { contiguous } from '@inferloom/graph/tensor/move';
import { sliced, type View } from '@inferloom/graph/tensor/view';
import { mismatch } from '../../errors';
import { type Buffer, type FeatureMap, rootOf, sourceOf, type TensorBuffer } from '../../program/buffers';
import type { ExportKernel, ReferenceKernel } from '../../program/kernels';
import { lazyArray } from '../../program/reference';
import { sizesAt } from '../../program/sizes';
import { measure } from './segment';

const ALONG_BATCH: Call = { attributes: { axis: 0 }, opset: 0, index: 0, count: 1 };

/** The live buffers of one run. For a program that runs item by item, it holds each item's apart. */
export class RunValues {
  readonly #items: Map<Buffer | undefined, Evaluated>[];
  readonly #operators: Operators;

  constructor(items: number, operators: Operators) {
    this.#items = Array.from({ length: items }, () => new Map());
    this.#operators = operators;
  }

  /** Its elements are read only on demand, since it may stand for pixels that an import reads itself. */
  setInput(buffer: TensorBuffer, tensor: Tensor): void {
    const shape = this.#items.length > 1 ? tensor.shape.with(0, 1) : tensor.shape;
    const length = sizeOf(shape);
    for (const [index, item] of this.#items.entries()) {
      const read = (): Evaluated['data'] => {
        const data = (tensor.data as Float32Array).subarray(index * length, (index + 1) * length);
        return toView({ type: tensor.type, shape, data }).data;
      };
      item.set(buffer, lazyArray(tensor.type, shape, read));
    }
  }

  setMap(map: FeatureMap, view: View): void {
    const length = (view.shape[0] as number) / this.#items.length;
    for (const [index, item] of this.#items.entries())
      item.set(map, { ...sliced(view, { axis: 0, start: index * length, length }), type: 'float32' });
  }

  /** The tensor for the whole batch. */
  get(buffer: TensorBuffer): Evaluated {
    const parts = this.#items.map((item) => buffer.constant ?? (item.get(buffer) as Evaluated));
    return parts.length > 1 ? this.#evaluate('Concat', parts, ALONG_BATCH) : (parts[0] as Evaluated);
  }

  delete(buffer: Buffer): void {
    for (const item of this.#items) item.delete(buffer);
  }

  runReference({ op, inputs, call, output }: ReferenceKernel): void {
    for (const item of this.#items) {
      const operands = inputs.map((input) => input?.constant ?? item.get(input));
      item.set(output, this.#evaluate(op, operands, call));
    }
  }

  runExport({ input, output, isFlat, isShapeOnly }: ExportKernel): void {
    for (const item of this.#items) {
      const view = isShapeOnly ? shapeOnly(input, item.get(sourceOf(input)) as View) : (item.get(input) as View);
      const [batch = 0, ...rest] = view.shape;
      const tensor = isFlat ? { shape: [batch, sizeOf(rest)], data: contiguous(view) } : view;
      item.set(output, { ...tensor, type: 'float32' });
    }
  }

  #evaluate(op: string, operands: (Evaluated | undefined)[], call: Call): Evaluated {
    try {
      return evaluate(this.#operators[op] as Operator, operands as Inputs<Evaluated>, call);
    } catch (thrown) {
      // The operators blame the model, but at run time it is the input that does not fit.
      if (thrown instanceof InferloomError) mismatch(thrown.reason.replace(/\.$/, ''));
      throw thrown;
    }
  }
}

/** A view with the map's shape and no elements. */
function shapeOnly(map: FeatureMap, source: View): View {
  const [batch, size] = measure(rootOf(map), source.shape);
  return { shape: [batch, map.channels, ...sizesAt(size)(map)], data: new Float32Array() };
}
