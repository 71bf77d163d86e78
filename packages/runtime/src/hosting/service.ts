import { type Captured, capturesOf, failure, locate, type PartResult, type PlanNode } from '@inferloom/core';
import { ITEMS_AT_ONCE } from '@inferloom/core/run/run-step';
import { decodeValue, encodeValue } from '@inferloom/core/values/wire';
import { describeRows } from '@inferloom/tables/rows/describe';
import { scoreRows } from '@inferloom/tables/rows/score';
import type { Endpoint } from 'comlink';
import type { HostMessage, HostReply, Notice } from '../protocol';
import type { Cancellable } from '../service/serve';
import type { WorkerPipeline } from '../service/worker-pipeline';
import { untilAborted } from '../until-aborted';
import { blameValues } from './input-errors';
import { describe, handOut, partsOf } from './describe';
import { checkItems, wireGuard } from './limits';
import { createOutbox } from './outbox';
import { PixelRoom } from './pixel-budget';
import type { HostCall, HostCalls, Hosting, Served } from './protocol';

/**
 * Answers a server's calls, in the worker. `afterMicrotasks` must call back before the next task, which may be a model
 * that blocks the thread.
 */
export function hostCalls(
  endpoint: Endpoint,
  cancellable: Cancellable,
  afterMicrotasks: (send: () => void) => void,
): void {
  const outbox = createOutbox<HostReply>(
    afterMicrotasks,
    (replies) => endpoint.postMessage({ notice: 'hosted', replies } satisfies Notice),
    ([id], thrown) =>
      outbox.add([id, { error: locate(thrown, {}, 'step-failed', 'Make the outputs plain data.').toJSON() }]),
  );
  endpoint.addEventListener('message', (event) => {
    for (const [id, call] of (event as MessageEvent<Partial<HostMessage>>).data.calls ?? [])
      void cancellable(id, (pipeline, signal) => answer(pipeline, call, signal)).then((reply) =>
        outbox.add([id, reply]),
      );
  });
}

const blame = (thrown: unknown): Promise<never> => Promise.reject(blameValues(thrown));

async function answer(pipeline: WorkerPipeline, call: HostCall, signal: AbortSignal): Promise<unknown> {
  switch (call.kind) {
    case 'describe':
      return describe(pipeline);
    case 'handOut':
      return handOut(pipeline);
    case 'run':
      return runWhole(pipeline, call, signal).catch(blame);
    case 'model':
      return runModel(pipeline, call, signal).catch(blame);
    case 'describeRows':
      return describeRows(pipeline);
    case 'rows':
      return scoreRows(pipeline, call.rows, signal);
    case 'part':
      return runPart(pipeline, call, signal).catch(blame);
  }
}

const rooms = new WeakMap<WorkerPipeline, PixelRoom>();

function runWhole(pipeline: WorkerPipeline, { inputs }: HostCall<'run'>, signal: AbortSignal): Promise<unknown> {
  const { limits } = pipeline.hosting as Hosting;
  if (!rooms.has(pipeline)) rooms.set(pipeline, new PixelRoom(limits));
  const { admit, leave } = (rooms.get(pipeline) as PixelRoom).enter(signal);
  return pipeline.run(inputs, undefined, signal, { admitPicture: admit, maxItems: limits.maxItems }).finally(leave);
}

async function runModel(
  { loaded }: WorkerPipeline,
  { model, inputs, outputs }: HostCall<'model'>,
  signal: AbortSignal,
): Promise<HostCalls['model'][1]> {
  const timing = { ms: 0, calls: 0, items: 0 };
  const results = await loaded.bind(model, { signal, timing }).run(inputs, outputs);
  return { outputs: results, timings: { inputsMs: 0, steps: {}, models: { [model]: timing } } };
}

async function runPart(
  pipeline: WorkerPipeline,
  { id, body }: HostCall<'part'>,
  signal: AbortSignal,
): Promise<Served<Uint8Array>> {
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
  const answer: PartResult = { ...result, timings: { steps, models: {} } };
  return { outputs: encodeValue(answer), timings: { inputsMs, ...timings } };
}

function checkCaptured(value: unknown, node: PlanNode): Captured[] {
  const { length } = capturesOf(node);
  if (Array.isArray(value) && value.every((item) => Array.isArray(item) && item.length === length)) return value;
  throw failure('invalid-input', 'The body is not the items of this part.', `Send a list of lists of ${length}.`);
}
