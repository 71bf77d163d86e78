import { failure, locate } from '../errors';
import type { LoadedModel, Model, Port, RowFilter, Tensors } from '../model';
import { quoted, suggest } from '../suggest';
import { castTensor } from '../values/convert';
import { describeValue } from '../values/kinds';
import { picturesOf } from '../values/pictures';
import { toCpu } from '../values/resident';
import { describeTensor, fitsShape, isTensor, joinTensors, type Tensor, unstack } from '../values/tensor';
import type { ModelTiming } from './timings';

interface Call {
  inputs: Tensors;
  outputs: readonly string[];
  filters?: RowFilter[];
  resolve(outputs: Tensors): void;
  reject(error: unknown): void;
}

export interface Binding {
  signal: AbortSignal;
  timing: ModelTiming;
  /** Resolves in a later task, once waiting messages, such as a cancellation, have been seen. */
  nextTask(): Promise<void>;
}

/** The model as one step of one run sees it: calls made in the same task go to the engine together. */
export function bindModel(model: LoadedModel, { signal, timing, nextTask }: Binding): Model {
  const { name, inputs, outputs, labels, preprocessing, identity } = model;
  const waiting: Call[] = [];
  const fail = (thrown: unknown): unknown =>
    signal.aborted
      ? signal.reason
      : locate(thrown, { model: name }, 'step-failed', 'Check the inputs against the model.');

  async function runBatch(calls: [Call, ...Call[]]): Promise<void> {
    const [first] = calls;
    const start = performance.now();
    const recipesOf = (input: string) => new Set(calls.map((call) => picturesOf(call.inputs[input])?.recipe));
    // Pictures join on the GPU only under one recipe.
    if (inputs.some((port) => recipesOf(port.name).size > 1)) await toCpu(calls.map((call) => call.inputs));
    const batch = calls.length > 1 ? joinInputs(calls) : first.inputs;
    const results = await model.run(batch, first.outputs, signal, first.filters);
    timing.ms += performance.now() - start;
    timing.calls += 1;
    timing.items += calls.length;
    const split = calls.length > 1 ? splitOutputs(results, calls.length) : [results];
    for (const [index, call] of calls.entries()) call.resolve(split[index] as Tensors);
  }

  async function flush(): Promise<void> {
    await nextTask();
    for (const [index, calls] of groupCalls(waiting.splice(0), model.batched).entries()) {
      try {
        if (index > 0) await nextTask();
        signal.throwIfAborted();
        await runBatch(calls);
      } catch (thrown) {
        for (const call of calls) call.reject(thrown);
      }
    }
  }

  const run: Model['run'] = async (given, wanted = outputs.map((port) => port.name), filters = undefined) => {
    try {
      checkOutputs(model, wanted);
      const staysOnGpu = (port: Port): boolean =>
        Boolean(model.gpu?.takesPictures && port.type === 'float32' && picturesOf(given[port.name])?.recipe);
      await toCpu(inputs.filter((port) => !staysOnGpu(port)).map((port) => given[port.name]));
      const call = { inputs: checkInputs(model, given), outputs: wanted, filters };
      return await new Promise<Tensors>((resolve, reject) => {
        if (waiting.push({ ...call, resolve, reject }) === 1) void flush();
      });
    } catch (thrown) {
      throw fail(thrown);
    }
  };

  return { name, inputs, outputs, labels, preprocessing, identity, run };
}

function checkOutputs(model: LoadedModel, wanted: readonly string[]): void {
  const names = model.outputs.map(({ name }) => name);
  const stray = wanted.find((name) => !names.includes(name));
  if (stray) throw failure('tensor-mismatch', `The model has no output "${stray}".`, suggest(stray, names, 'outputs'));
}

function checkInputs(model: LoadedModel, given: Tensors): Tensors {
  const names = model.inputs.map(({ name }) => name);
  const stray = Object.keys(given).find((name) => !names.includes(name));
  if (stray) throw failure('tensor-mismatch', `The model has no input "${stray}".`, suggest(stray, names, 'inputs'));
  const entries = model.inputs.map((port) => {
    const tensor = given[port.name];
    if (!isTensor(tensor)) {
      const reason = `The model's input "${port.name}" is ${describeValue(tensor)}.`;
      throw failure('tensor-mismatch', reason, `Give a tensor for each of ${quoted(names)}.`);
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
function groupCalls(calls: Call[], batched: boolean): [Call, ...Call[]][] {
  const groups = new Map<unknown, [Call, ...Call[]]>();
  for (const call of calls) {
    const shapes = Object.values(call.inputs).map(({ shape }) => shape);
    const key =
      batched && shapes.every(([items]) => items === 1) ? JSON.stringify([shapes, call.outputs, call.filters]) : call;
    const group = groups.get(key);
    if (group) group.push(call);
    else groups.set(key, [call]);
  }
  return [...groups.values()];
}

function joinInputs(calls: [Call, ...Call[]]): Tensors {
  const entries = Object.entries(calls[0].inputs).map(([name, { shape }]) => [
    name,
    joinTensors(
      calls.map(({ inputs }) => inputs[name] as Tensor),
      [calls.length, ...shape.slice(1)],
    ),
  ]);
  return Object.fromEntries(entries);
}

function splitOutputs(outputs: Tensors, count: number): Tensors[] {
  const split = Array.from({ length: count }, (): Tensors => ({}));
  for (const [name, tensor] of Object.entries(outputs)) {
    if (tensor.shape[0] !== count) {
      const reason = `For a batch of ${count}, the output "${name}" is ${describeTensor(tensor)}.`;
      throw failure('tensor-mismatch', reason, 'Set "batch: false" on this model.');
    }
    for (const [index, item] of unstack(tensor).entries()) {
      (split[index] as Tensors)[name] = { ...item, shape: [1, ...item.shape] };
    }
  }
  return split;
}
