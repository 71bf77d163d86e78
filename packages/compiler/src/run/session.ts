// Runs a program: its segments on a back end, and the kernels between them in TypeScript.

import type { RowFilter, Session, Tensor, Tensors } from '@inferloom/core';
import { fromView } from '@inferloom/graph/tensor/convert';
import { contiguous } from '@inferloom/graph/tensor/move';
import type { FeatureMap, TensorBuffer } from '../program/buffers';
import type { Program } from '../program/program';
import type { LoadReference } from '../program/reference';
import { boundedCache } from './cache';
import { type Segment, type SegmentRunner, type Step, stepsFor } from './steps';
import { RunValues } from './values';

/** Steps, and the plans in them, are kept for so many choices of outputs. */
const CHOICES_KEPT = 8;

const ignore = (): void => {};

/** What holds a program's weights and runs its layers. */
export interface Device<Stored> {
  runnerOf(segment: Segment<Stored>): SegmentRunner;
  dispose(): void;
}

/** `prepare` makes the runners for some outputs before their first run. A profile passes its own `Values`. */
export async function openProgram<Stored extends FeatureMap>(
  program: Program<Stored>,
  device: Device<Stored>,
  loadReference: LoadReference,
  Values = RunValues,
): Promise<Session & { prepare(wanted: readonly string[]): void }> {
  const { inputs, outputs, batched, tensors, isPerItem, kernels } = program;
  const operators = await loadReference(kernels.flatMap((kernel) => (kernel.kind === 'reference' ? [kernel.op] : [])));
  const bufferOf = (name: string) => tensors.get(name) as TensorBuffer;
  const cachedSteps = boundedCache<Step[]>(CHOICES_KEPT);
  const prepare = (wanted: readonly string[]): Step[] =>
    cachedSteps(JSON.stringify(wanted.toSorted()), () => stepsFor(wanted, program, device.runnerOf));
  let previous: Promise<unknown> = Promise.resolve();

  async function run(feeds: Tensors, wanted: readonly string[], filters?: RowFilter[]): Promise<Tensors> {
    const fed = new Map(inputs.map(({ name }) => [bufferOf(name), feeds[name] as Tensor]));
    const values = new Values((isPerItem && Object.values(feeds)[0]?.shape[0]) || 1, operators);
    for (const [buffer, tensor] of fed) values.setInput(buffer, tensor);

    function tensorOf({ tensor }: FeatureMap): Tensor {
      const given = fed.get(tensor as TensorBuffer);
      if (given) return given;
      const view = values.get(tensor as TensorBuffer);
      return { type: view.type, shape: view.shape, data: contiguous(view) };
    }

    for (const step of prepare(wanted)) {
      if ('run' in step) {
        const { roots, results } = step.segment;
        const views = await step.run(roots.map(tensorOf) as Tensor<'float32'>[], values.extentOf, filters);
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
    prepare,
    // Reference operators read maps in the device's memory, so runs are queued.
    run(feeds, wanted, _, filters) {
      const result = previous.then(() => run(feeds, wanted, filters));
      previous = result.then(ignore, ignore);
      return result;
    },
    dispose: async () => device.dispose(),
  };
}
