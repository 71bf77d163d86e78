import { mapValues } from '../collections';
import { failure } from '../errors';
import type { StepNode } from '../plan/plan';
import { dropReason } from '../step';
import type { Image } from '../values/image';
import { fieldsOf, findMismatch, mapParts } from '../values/kinds';
import { storageOf, toMemory } from '../values/storage';
import type { Rows } from './frame';
import type { Row, Run } from './run';
import type { ModelTiming } from './timings';

/** How many items a step works on at a time: the largest batch, and the bound on tensors in flight. */
export const ITEMS_AT_ONCE = 16;

/** A step's inputs for one row. `undefined` when one that it needs was skipped, since it is then skipped too. */
export function readInputs({ step, inputs: references }: StepNode, frame: Rows, row: number): Row | undefined {
  const inputs: Row = {};
  for (const [name, reference] of Object.entries(references)) {
    const value = frame.read(reference, row);
    if (value !== null) inputs[name] = value;
    else if (!fieldsOf(step.inputs).some((field) => field.optional && field.name === name)) return undefined;
  }
  return inputs;
}

const isReduced = (value: unknown): boolean => storageOf(value as Image, 'file') !== undefined;

/** Only the step that accepted a reduced image may see it so. If it passes the image on, its readers get a plain one. */
const atFullSize = async (value: unknown): Promise<unknown> =>
  isReduced(value) ? { ...(await toMemory(value as Image)) } : value;

/** Runs a step on some rows, and writes each result to its place in the column. */
export async function runStep(node: StepNode, frame: Rows, rows: number[], column: unknown[], run: Run): Promise<void> {
  const { step, options } = node;
  const { signal, timings, resources, nextTask, itemsAtOnce = ITEMS_AT_ONCE } = run;
  const items = rows.map((row) => ({ row, inputs: readInputs(node, frame, row) })).filter(({ inputs }) => inputs);
  if (items.length === 0) return;
  if (!run.states.has(node)) await run.loadStep(node);

  const start = performance.now();
  const context = {
    options,
    signal,
    state: run.states.get(node),
    models: mapValues(node.models, (name) => run.bind(name, { signal, timing: timings.models[name] as ModelTiming })),
    stream: run.stream?.contextFor(node),
    onRunEnd: resources.onEnd,
  };

  const runItem = async ({ row, inputs = {} }: (typeof items)[number]): Promise<void> => {
    const wrongInput = findMismatch(inputs, step.inputs, 'in');
    if (wrongInput) throw failure('invalid-input', wrongInput, `Check what is connected to ${step.name}.`);
    const values = Object.values(inputs);
    if (resources.usesGpu && !step.images?.gpu) await toMemory(values.filter((value) => !isReduced(value)));
    run.beforeStep?.(node, inputs);
    const result = await (run.runItem?.(node, inputs, context, frame.indexOf(row)) ?? step.run(inputs, context));
    const reason = dropReason(result);
    if (reason !== undefined) return frame.drop(row, reason);
    const wrongOutput = findMismatch(result, step.outputs, 'result');
    if (wrongOutput) throw failure('step-failed', wrongOutput, `Make ${step.name} return what its "outputs" declare.`);
    column[row] = values.some(isReduced) ? await mapParts(result, step.outputs, atFullSize) : result;
  };

  for (let first = 0; first < items.length; first += itemsAtOnce) {
    if (first > 0) await nextTask();
    signal.throwIfAborted();
    await Promise.all(items.slice(first, first + itemsAtOnce).map(runItem));
  }
  timings.steps[node.where.step] = { ms: performance.now() - start, items: items.length };
}
