import { type Captured, capturesOf, failure, type PartResult, type PlanNode, type Tensors } from '@inferloom/core';
import { ITEMS_AT_ONCE } from '@inferloom/core/run/run-step';
import { decodeValue, encodeValue } from '@inferloom/core/values/wire';
import type { Handlers } from '../service/serve';
import type { WorkerPipeline } from '../service/worker-pipeline';
import { untilAborted } from '../until-aborted';
import { describe, partsOf, sharedFiles } from './describe';
import { asInputError } from './input-errors';
import { checkItems, wireGuard } from './limits';
import { PixelBudget } from './pixel-budget';
import type { Hosting, HostingCalls, Timed } from './protocol';

type Argument<Name extends keyof HostingCalls> = Parameters<HostingCalls[Name]>[0];

const rethrow = (thrown: unknown): Promise<never> => Promise.reject(asInputError(thrown));

/** A server's calls, in the worker. */
export const hostingCalls: Handlers<HostingCalls> = {
  describe,
  sharedFiles,
  runRequest: (pipeline, inputs, signal) => runRequest(pipeline, inputs, signal).catch(rethrow),
  runModel: (pipeline, request, signal) => runModel(pipeline, request, signal).catch(rethrow),
  runPart: (pipeline, request, signal) => runPart(pipeline, request, signal).catch(rethrow),
};

const budgets = new WeakMap<WorkerPipeline, PixelBudget>();

function runRequest(
  pipeline: WorkerPipeline,
  inputs: Argument<'runRequest'>,
  signal: AbortSignal,
): Promise<Timed<Record<string, unknown>>> {
  const { limits } = pipeline.hosting as Hosting;
  if (!budgets.has(pipeline)) budgets.set(pipeline, new PixelBudget(limits));
  const { admit, release } = (budgets.get(pipeline) as PixelBudget).reserve(signal);
  return pipeline.run(inputs, undefined, signal, { admitPicture: admit, maxItems: limits.maxItems }).finally(release);
}

async function runModel(
  { loaded }: WorkerPipeline,
  { model, inputs, outputs }: Argument<'runModel'>,
  signal: AbortSignal,
): Promise<Timed<Tensors>> {
  const timing = { ms: 0, calls: 0, items: 0 };
  const results = await loaded.bind(model, { signal, timing }).run(inputs, outputs);
  return { outputs: results, timings: { inputsMs: 0, steps: {}, models: { [model]: timing } } };
}

async function runPart(
  pipeline: WorkerPipeline,
  { id, body }: Argument<'runPart'>,
  signal: AbortSignal,
): Promise<Timed<Uint8Array>> {
  const { limits } = pipeline.hosting as Hosting;
  const node = (await partsOf(pipeline)).get(id);
  if (!node) throw failure('server-mismatch', "A model's file has changed on the server.", 'Reload the server.');
  const start = performance.now();
  // Items that share a frame hold it once, and a step works on only some of them at a time.
  const captured = checkCaptured(decodeValue(body, wireGuard(limits, 1 / ITEMS_AT_ONCE)), node);
  checkItems(captured.length, limits);
  const inputsMs = performance.now() - start;
  const { timings, ...result } = await untilAborted(pipeline.loaded.runPart(node, captured, signal, limits), signal);

  const own = node.where.step;
  const within = Object.entries(timings.steps).filter(([step]) => `${step}.`.startsWith(`${own}.`));
  const steps = Object.fromEntries(within.map(([step, timing]) => [step.slice(own.length), timing]));
  const reply: PartResult = { ...result, timings: { steps, models: {} } };
  return { outputs: encodeValue(reply), timings: { inputsMs, ...timings } };
}

function checkCaptured(value: unknown, node: PlanNode): Captured[] {
  const { length } = capturesOf(node);
  if (Array.isArray(value) && value.every((item) => Array.isArray(item) && item.length === length)) return value;
  throw failure('invalid-input', 'The body is not the items of this part.', `Send a list of lists of ${length}.`);
}
