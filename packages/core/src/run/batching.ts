import { mapValues } from '../collections';
import type { LoadedModel } from '../engine';
import { failure, locate } from '../errors';
import type { Model, Port, RowFilter, Tensors } from '../model';
import { quoted, suggest } from '../suggest';
import { castTensor } from '../values/convert';
import { describeValue } from '../values/kinds';
import { storageOf, toMemory } from '../values/storage';
import { describeTensor, fitsShape, isTensor, joinTensors, type Tensor, unstack } from '../values/tensor';
import type { ModelTiming } from './timings';

export interface Binding {
  signal: AbortSignal;
  timing: ModelTiming;
}

interface Call extends Binding {
  inputs: Tensors;
  outputs: readonly string[];
  filters?: RowFilter[];
  resolve(outputs: Tensors): void;
  reject(error: unknown): void;
}

type Batch = [Call, ...Call[]];

export interface BatchOptions {
  /** Resolves in a later task, once waiting messages, such as a cancellation, have been seen. */
  nextTask(): Promise<void>;
  /** The most calls in a batch that joins separate runs. Without it, they are kept apart. */
  acrossRuns?: number;
}

const recipeOf = (tensor?: Tensor): unknown => storageOf(tensor, 'images')?.recipe;

/** Gives the model as one step of one run sees it. Calls that wait at the same time go to the engine together. */
export function batchModel(model: LoadedModel, { nextTask, acrossRuns }: BatchOptions): (binding: Binding) => Model {
  const { run: _, dispose, device, takesImages, tuning, batched, fingerprint, ...info } = model;
  const { name, inputs, outputs } = info;
  const shared: Call[] = [];

  async function runBatch(calls: Batch): Promise<void> {
    const [first] = calls;
    const start = performance.now();
    const recipesOf = (input: string) => new Set(calls.map((call) => recipeOf(call.inputs[input])));
    // Tensors of images can be joined on the GPU only if they have the same recipe.
    if (inputs.some((port) => recipesOf(port.name).size > 1)) await toMemory(calls.map((call) => call.inputs));
    const batch = calls.length > 1 ? joinInputs(calls) : first.inputs;
    const signal = calls.every((call) => call.signal === first.signal) ? first.signal : undefined;
    const results = await model.run(batch, first.outputs, signal, first.filters);
    const split = calls.length > 1 ? splitOutputs(results, calls.length) : [results];
    const ms = performance.now() - start;
    for (const timing of new Set(calls.map((call) => call.timing))) timing.ms += ms;
    // Counted once, so that the sum over a server's requests is the number of batches.
    first.timing.calls += 1;
    for (const [index, call] of calls.entries()) {
      call.timing.items += 1;
      call.resolve(split[index] as Tensors);
    }
  }

  async function settle(batch: Call[]): Promise<void> {
    for (const { signal, reject } of batch) if (signal.aborted) reject(signal.reason);
    const calls = batch.filter(({ signal }) => !signal.aborted);
    try {
      if (calls.length > 0) await runBatch(calls as Batch);
    } catch (thrown) {
      const runs = new Set(calls.map(({ signal }) => signal));
      if (runs.size === 1) for (const call of calls) call.reject(thrown);
      // One run's bad input must not fail the others.
      else for (const run of runs) await settle(calls.filter(({ signal }) => signal === run));
    }
  }

  async function flush(waiting: Call[]): Promise<void> {
    await nextTask();
    for (const [index, calls] of groupCalls(waiting.splice(0), batched, acrossRuns).entries()) {
      if (index > 0) await nextTask();
      await settle(calls);
    }
  }

  return ({ signal, timing }) => {
    const waiting = acrossRuns ? shared : [];
    const run = async (
      given: Tensors,
      wanted: readonly string[] = outputs.map((port) => port.name),
      filters?: RowFilter[],
    ): Promise<Tensors> => {
      try {
        checkNames(wanted, outputs, 'output');
        const staysOnGpu = (port: Port): boolean =>
          Boolean(takesImages && port.type === 'float32' && recipeOf(given[port.name]));
        await toMemory(inputs.filter((port) => !staysOnGpu(port)).map((port) => given[port.name]));
        const checked = checkInputs(inputs, given);
        return await new Promise<Tensors>((resolve, reject) => {
          const call = { inputs: checked, outputs: wanted, filters, signal, timing, resolve, reject };
          if (waiting.push(call) === 1) void flush(waiting);
        });
      } catch (thrown) {
        signal.throwIfAborted();
        throw locate(thrown, { model: name }, 'step-failed', 'Check the inputs against the model.');
      }
    };
    return { ...info, run };
  };
}

function checkNames(given: readonly string[], ports: Port[], side: 'input' | 'output'): void {
  const names = ports.map(({ name }) => name);
  const stray = given.find((name) => !names.includes(name));
  if (stray)
    throw failure('tensor-mismatch', `The model has no ${side} "${stray}".`, suggest(stray, names, `${side}s`));
}

function checkInputs(ports: Port[], given: Tensors): Tensors {
  checkNames(Object.keys(given), ports, 'input');
  const entries = ports.map((port) => {
    const tensor = given[port.name];
    if (!isTensor(tensor)) {
      const reason = `The model's input "${port.name}" is ${describeValue(tensor)}.`;
      throw failure('tensor-mismatch', reason, `Give a tensor for each of ${quoted(ports.map(({ name }) => name))}.`);
    }
    if (!fitsShape(tensor.shape, port)) {
      const reason = `The model's input "${port.name}" takes ${describeTensor(port)}, but got ${describeTensor(tensor)}.`;
      const remedy = 'Give it that shape; for a picture, check the size and layout in image.toTensor.';
      throw failure('tensor-mismatch', reason, remedy);
    }
    try {
      return [port.name, castTensor(tensor, port.type)];
    } catch (thrown) {
      throw locate(thrown, { input: port.name }, 'tensor-mismatch', `Pass ${port.type}.`);
    }
  });
  return Object.fromEntries(entries);
}

/** Calls share a batch when each holds one item, of the same shapes, and wants the same outputs. */
function groupCalls(calls: Call[], batched: boolean, most = Infinity): Batch[] {
  const batches: Batch[] = [];
  const open = new Map<unknown, Batch>();
  for (const call of calls) {
    const shapes = Object.values(call.inputs).map(({ shape }) => shape);
    const key =
      batched && shapes.every(([items]) => items === 1) ? JSON.stringify([shapes, call.outputs, call.filters]) : call;
    const batch = open.get(key);
    if (batch && batch.length < most) batch.push(call);
    else open.set(key, batches[batches.push([call]) - 1] as Batch);
  }
  return batches;
}

function joinInputs(calls: Batch): Tensors {
  return mapValues(calls[0].inputs, ({ shape }, name) => {
    const items = calls.map(({ inputs }) => inputs[name] as Tensor);
    return joinTensors(items, [calls.length, ...shape.slice(1)]);
  });
}

function splitOutputs(outputs: Tensors, count: number): Tensors[] {
  const split = Array.from({ length: count }, (): Tensors => ({}));
  for (const [name, tensor] of Object.entries(outputs)) {
    if (tensor.shape[0] !== count) {
      const reason = `For a batch of ${count}, the output "${name}" is ${describeTensor(tensor)}.`;
      throw failure('tensor-mismatch', reason, 'Set "batch: false" on this model.');
    }
    for (const [index, item] of unstack(tensor).entries()) {
      (split[index] as Tensors)[name] = { type: item.type, shape: [1, ...item.shape], data: item.data };
    }
  }
  return split;
}
