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
import { sliced, type View } from '@inferloom/graph/tensor/view';
import { mismatch } from '../errors';
import type { Buffer, FeatureMap, TensorBuffer } from '../program/buffers';
import type { ExportKernel, ReferenceKernel } from '../program/kernels';
import { lazyArray } from '../program/reference';
import { extentsAt, measureRoot } from '../program/sizes';
import { applyView, shapeOf } from '../program/views';

const NO_DATA = new Float32Array();
/** The least and the most int64 only stand for the ends of an axis. */
const isRounded = (x: number): boolean => !Number.isSafeInteger(x) && Math.abs(x) !== 2 ** 63;
const ALONG_BATCH: Call = { attributes: { axis: 0 }, opset: 0, index: 0, count: 1 };

/** The live buffers of one run. For a program that runs item by item, it holds each item's apart. */
export class RunValues {
  readonly #items: Map<Buffer | undefined, Evaluated>[];
  readonly #operators: Operators;

  /** For the whole batch. A map's roots must have been computed. */
  readonly extentOf = extentsAt((root) => {
    const shape = (root.tensor?.constant ?? this.#items[0]?.get(root.tensor))?.shape ?? [];
    return measureRoot(root, shape.with(0, (shape[0] as number) * this.#items.length));
  });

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
        const numbers = toView({ type: tensor.type, shape, data }).data;
        if (tensor.type.endsWith('int64') && numbers.some(isRounded)) mismatch('an integer is past 2^53');
        return numbers;
      };
      item.set(buffer, lazyArray(tensor.type === 'float16' ? 'float32' : tensor.type, shape, read));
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

  /** Its shape stays, since the extents of later maps may follow from it. */
  free(buffer: Buffer): void {
    for (const item of this.#items) {
      const { type, shape } = item.get(buffer) ?? {};
      if (type && shape) item.set(buffer, { type, shape, data: NO_DATA });
    }
  }

  runReference({ op, inputs, call, output }: ReferenceKernel): void {
    for (const item of this.#items) {
      const operands = inputs.map((input) => input?.constant ?? item.get(input));
      item.set(output, this.#evaluate(op, operands, call));
    }
  }

  runExport({ input, view, output, isShapeOnly }: ExportKernel): void {
    const { batch, size } = this.extentOf(input);
    const shape = shapeOf(view, [batch / this.#items.length, input.channels, ...size]) as number[];
    for (const item of this.#items) {
      const tensor = isShapeOnly ? { shape, data: NO_DATA } : applyView(view, item.get(input) as View);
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
