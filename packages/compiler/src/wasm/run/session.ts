// Runs a program: its segments in WASM, and the kernels between them in TypeScript.

import { InferloomError, type Session, sizeOf, type Tensor, type Tensors } from '@inferloom/core';
import { type Evaluated, evaluate, type Inputs, type Operator } from '@inferloom/graph/ops/operator';
import { fromView, toView } from '@inferloom/graph/tensor/convert';
import { contiguous } from '@inferloom/graph/tensor/move';
import { sliced, type View } from '@inferloom/graph/tensor/view';
import { mismatch } from '../../errors';
import { type Buffer, type FeatureMap, rootOf, sourceOf, type TensorBuffer } from '../../program/buffers';
import {
  type ExportKernel,
  exportedBy,
  isLayer,
  type Kernel,
  operandsOf,
  type ReferenceKernel,
} from '../../program/kernels';
import { scheduleFor } from '../../program/program';
import { lazyArray, loadReference } from '../../program/reference';
import { sizesAt } from '../../program/sizes';
import type { Executable, Stage } from '../artifact';
import type { ThreadPool } from './pool';
import { measure, segmentRunner } from './segment';

/** The live buffers of a run, or of one item if the program runs item by item. */
type Values = Map<Buffer | undefined, Evaluated>;

const SELECTIONS_KEPT = 8;
const ALONG_BATCH = { attributes: { axis: 0 }, opset: 0, index: 0, count: 1 };
const ignore = (): void => {};

/** One of `count` equal parts of an input. Its elements are read only on demand, since it may stand for pixels. */
function itemOf(tensor: Tensor, index: number, count: number): Evaluated {
  const shape = count > 1 ? tensor.shape.with(0, 1) : tensor.shape;
  const [start, end] = [index * sizeOf(shape), (index + 1) * sizeOf(shape)];
  return lazyArray(
    tensor.type,
    shape,
    () => toView({ ...tensor, data: (tensor.data as Float32Array).subarray(start, end) }).data,
  );
}

function exported({ input, isFlat, isShapeOnly }: ExportKernel, values: Values): Evaluated {
  let view = values.get(input) as View;
  if (isShapeOnly) {
    const [batch, size] = measure(rootOf(input), (values.get(sourceOf(input)) as View).shape);
    view = { shape: [batch, input.channels, ...sizesAt(size)(input)], data: new Float32Array() };
  }
  const [batch = 0, ...rest] = view.shape;
  return { ...(isFlat ? { shape: [batch, sizeOf(rest)], data: contiguous(view) } : view), type: 'float32' };
}

export async function openSession(executable: Executable, pool: ThreadPool): Promise<Session> {
  const { inputs, outputs, batched, tensors, isPerItem, kernels: all } = executable.program;
  const operators = await loadReference(all.flatMap((kernel) => (kernel.kind === 'reference' ? [kernel.op] : [])));
  const stages = new Map(executable.stages.map((stage): [Kernel, Stage] => [stage.layer, stage]));
  const selections = new Map<string, ReturnType<typeof select>>();
  let previous: Promise<unknown> = Promise.resolve();

  /** The kernels that these outputs need, and a runner for each segment among them. */
  function select(wanted: readonly string[]) {
    const { kernels, lastReaders } = scheduleFor(
      wanted.map((name) => tensors.get(name) as Buffer),
      all,
    );
    const imports = kernels.filter((kernel) => kernel.kind === 'import');
    const segments = imports.map((entry) => {
      const isOwn = (map: FeatureMap): boolean => rootOf(map) === rootOf(entry.output);
      const layers = kernels.filter(isLayer).filter(({ output }) => isOwn(output));
      const results = exportedBy(kernels).filter(isOwn);
      const segment = { stages: layers.map((layer) => stages.get(layer) as Stage), results, lastReaders };
      return { results, run: segmentRunner(executable, segment, pool, entry === imports.at(-1)) };
    });
    return { steps: kernels.filter((kernel) => !isLayer(kernel) || kernel.kind === 'import'), lastReaders, segments };
  }

  function compute(
    op: string,
    operands: (Evaluated | undefined)[],
    call = ALONG_BATCH as ReferenceKernel['call'],
  ): Evaluated {
    try {
      return evaluate(operators[op] as Operator, operands as Inputs<Evaluated>, call);
    } catch (thrown) {
      if (thrown instanceof InferloomError) mismatch(thrown.reason.replace(/\.$/, ''));
      throw thrown;
    }
  }

  async function run(feeds: Tensors, wanted: readonly string[]): Promise<Tensors> {
    const key = JSON.stringify(wanted);
    if (!selections.has(key) && selections.size === SELECTIONS_KEPT) selections.clear();
    const { steps, lastReaders, segments } = selections.get(key) ?? select(wanted);
    selections.set(key, { steps, lastReaders, segments });

    const fed = new Map(inputs.map(({ name }) => [tensors.get(name), feeds[name] as Tensor]));
    const count = (isPerItem && Object.values(feeds)[0]?.shape[0]) || 1;
    const items = Array.from(
      { length: count },
      (_, index): Values => new Map([...fed].map(([buffer, tensor]) => [buffer, itemOf(tensor, index, count)])),
    );
    function joined(buffer: TensorBuffer): Evaluated {
      const parts = items.map((values) => buffer.constant ?? (values.get(buffer) as Evaluated));
      return count > 1 ? compute('Concat', parts) : (parts[0] as Evaluated);
    }

    let next = 0;
    for (const kernel of steps) {
      if (kernel.kind === 'reference') {
        for (const values of items) {
          const operands = kernel.inputs.map((input) => input?.constant ?? values.get(input));
          values.set(kernel.output, compute(kernel.op, operands, kernel.call));
        }
      } else if (kernel.kind === 'export') {
        for (const values of items) values.set(kernel.output, exported(kernel, values));
      } else {
        const [source, segment] = [sourceOf(kernel.input), segments[next++] as (typeof segments)[0]];
        const views = await segment.run((fed.get(source) ?? tensorFrom(joined(source))) as Tensor<'float32'>);
        for (const [index, view] of views.entries()) {
          const length = (view.shape[0] as number) / count;
          for (const [item, values] of items.entries())
            values.set(segment.results[index], {
              ...sliced(view, { axis: 0, start: item * length, length }),
              type: 'float32',
            });
        }
      }
      for (const operand of operandsOf(kernel))
        if (lastReaders.get(operand) === kernel) for (const values of items) values.delete(operand);
    }
    return Object.fromEntries(wanted.map((name) => [name, fromView(joined(tensors.get(name) as TensorBuffer))]));
  }

  return {
    inputs,
    outputs,
    batched,
    // Reference operators read the maps where they lie, so runs take turns.
    run(feeds, wanted) {
      const result = previous.then(() => run(feeds, wanted));
      previous = result.then(ignore, ignore);
      return result;
    },
    dispose: async () => pool.dispose(),
  };
}

const tensorFrom = (view: Evaluated): Tensor => ({ type: view.type, shape: view.shape, data: contiguous(view) });
