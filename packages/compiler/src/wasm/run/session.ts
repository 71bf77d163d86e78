// Runs a program: its segments in WASM, and the kernels between them in TypeScript.

import type { Session, Tensor, Tensors } from '@inferloom/core';
import { fromView } from '@inferloom/graph/tensor/convert';
import { contiguous } from '@inferloom/graph/tensor/move';
import type { FeatureMap, TensorBuffer } from '../../program/buffers';
import { loadReference } from '../../program/reference';
import type { Executable } from '../artifact';
import { boundedCache } from './cache';
import type { ThreadPool } from './pool';
import { type Step, stepsFor } from './steps';
import { RunValues } from './values';

/** Steps, and the plans in them, are kept for so many choices of outputs. */
const CHOICES_KEPT = 8;

const ignore = (): void => {};

/** A profile passes its own `Values`. */
export async function openSession(executable: Executable, pool: ThreadPool, Values = RunValues): Promise<Session> {
  const { inputs, outputs, batched, tensors, isPerItem, kernels } = executable.program;
  const operators = await loadReference(kernels.flatMap((kernel) => (kernel.kind === 'reference' ? [kernel.op] : [])));
  const bufferOf = (name: string) => tensors.get(name) as TensorBuffer;
  const cachedSteps = boundedCache<Step[]>(CHOICES_KEPT);
  let previous: Promise<unknown> = Promise.resolve();

  async function run(feeds: Tensors, wanted: readonly string[]): Promise<Tensors> {
    const fed = new Map(inputs.map(({ name }) => [bufferOf(name), feeds[name] as Tensor]));
    const values = new Values((isPerItem && Object.values(feeds)[0]?.shape[0]) || 1, operators);
    for (const [buffer, tensor] of fed) values.setInput(buffer, tensor);

    function tensorOf({ tensor }: FeatureMap): Tensor {
      const given = fed.get(tensor as TensorBuffer);
      if (given) return given;
      const view = values.get(tensor as TensorBuffer);
      return { type: view.type, shape: view.shape, data: contiguous(view) };
    }

    for (const step of cachedSteps(JSON.stringify(wanted), () => stepsFor(wanted, executable, pool))) {
      if ('run' in step) {
        const { roots, results } = step.segment;
        const views = await step.run(roots.map(tensorOf) as Tensor<'float32'>[], values.extentOf);
        for (const [index, view] of views.entries()) values.setMap(results[index] as FeatureMap, view);
      } else if (step.kernel.kind === 'export') values.runExport(step.kernel);
      else values.runReference(step.kernel);
      for (const buffer of step.frees) values.free(buffer);
    }
    const typeOf = (name: string) => outputs.find((port) => port.name === name)?.type as Tensor['type'];
    return Object.fromEntries(
      wanted.map((name) => [name, fromView({ ...values.get(bufferOf(name)), type: typeOf(name) })]),
    );
  }

  return {
    inputs,
    outputs,
    batched,
    // Reference operators read maps in the module's memory, so runs are queued.
    run(feeds, wanted) {
      const result = previous.then(() => run(feeds, wanted));
      previous = result.then(ignore, ignore);
      return result;
    },
    dispose: async () => pool.dispose(),
  };
}
