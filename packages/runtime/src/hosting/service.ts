import {
  type Captured,
  capturesOf,
  failure,
  getOrInsert,
  type Image,
  type PartResult,
  type PlanNode,
} from '@inferloom/core';
import { ITEMS_AT_ONCE } from '@inferloom/core/run/run-step';
import { decodeValue, encodeValue } from '@inferloom/core/values/wire';
import type { Handlers } from '../service/serve';
import type { WorkerPipeline } from '../service/worker-pipeline';
import { untilAborted } from '../until-aborted';
import { describe, partsOf, sharedFiles } from './describe';
import { asInputError } from './input-errors';
import { checkItems, wireGuard } from './limits';
import { PixelBudget, type PixelReservation } from './pixel-budget';
import type { Hosting, HostingCalls } from './protocol';

const rethrow = (thrown: unknown): Promise<never> => Promise.reject(asInputError(thrown));

const budgets = new WeakMap<WorkerPipeline, PixelBudget>();

const reservePixels = (pipeline: WorkerPipeline, signal: AbortSignal): PixelReservation =>
  getOrInsert(budgets, pipeline, () => new PixelBudget((pipeline.hosting as Hosting).limits)).reserve(signal);

/** A server's calls, in the worker. */
export const hostingCalls: Handlers<HostingCalls> = {
  describe,
  sharedFiles,

  runRequest(pipeline, inputs, signal) {
    const { limits } = pipeline.hosting as Hosting;
    const { admit, release } = reservePixels(pipeline, signal);
    const running = pipeline.run(inputs, undefined, signal, { admitImage: admit, maxItems: limits.maxItems });
    return running.finally(release).catch(rethrow);
  },

  async imageSize(pipeline, { input, image }, signal) {
    const { admit, release } = reservePixels(pipeline, signal);
    const inputs = await pipeline.readRow({ [input]: image }, signal, { admitImage: admit }).finally(release);
    const { width, height } = inputs[input] as Image;
    return { outputs: { width, height }, timings: { inputsMs: 0, steps: {}, models: {} } };
  },

  async runModel({ loaded }, { model, inputs, outputs }, signal) {
    const timing = { ms: 0, calls: 0, items: 0 };
    const results = await loaded.bind(model, { signal, timing }).run(inputs, outputs).catch(rethrow);
    return { outputs: results, timings: { inputsMs: 0, steps: {}, models: { [model]: timing } } };
  },

  async runPart(pipeline, { id, body }, signal) {
    const { limits } = pipeline.hosting as Hosting;
    const node = (await partsOf(pipeline)).get(id);
    if (!node) throw failure('server-mismatch', "A model's file has changed on the server.", 'Reload the server.');
    const start = performance.now();
    // Items that share a frame hold it once, and a step works on only some of them at a time.
    const captured = checkCaptured(decodeValue(body, wireGuard(limits, 1 / ITEMS_AT_ONCE)), node);
    checkItems(captured.length, limits);
    const inputsMs = performance.now() - start;
    const running = pipeline.loaded.runPart(node, captured, signal, limits);
    const { timings, ...result } = await untilAborted(running, signal).catch(rethrow);

    const own = node.where.step;
    const within = Object.entries(timings.steps).filter(([step]) => `${step}.`.startsWith(`${own}.`));
    const steps = Object.fromEntries(within.map(([step, timing]) => [step.slice(own.length), timing]));
    const reply: PartResult = { ...result, timings: { steps, models: {} } };
    return { outputs: encodeValue(reply), timings: { inputsMs, ...timings } };
  },
};

function checkCaptured(value: unknown, node: PlanNode): Captured[] {
  const { length } = capturesOf(node);
  if (Array.isArray(value) && value.every((item) => Array.isArray(item) && item.length === length)) return value;
  throw failure('invalid-input', 'The body is not the items of this part.', `Send a list of lists of ${length}.`);
}
