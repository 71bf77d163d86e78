import { type InferloomError, quoted, suggest, type Tensor, type TensorSpec } from '@inferloom/core';
import type { Description } from '@inferloom/runtime/hosting/protocol';
import type { InputTensor, Servable, ServedPipeline } from '@inferloom/serving';
import { badRequest, datatypeOf, inputFor } from '@inferloom/serving';
import type { InputMetadata, TensorMetadata, Servable as Translated } from '../types';

const specOf = ({ type, shape }: TensorMetadata): TensorSpec => ({
  type,
  shape: shape?.map((side) => (side < 0 ? null : side)),
});

/** A model version or a pipeline, under OVMS's names and with its checks. */
export function servableOf(pipeline: ServedPipeline, { inputs, outputs }: Translated): Servable {
  return {
    pipeline,
    platform: 'OpenVINO',
    inputs: inputs.map((input) =>
      inputFor(input.name, specOf(input), { key: input.keys.tensor, kind: 'tensor', filesKey: input.keys.images }),
    ),
    outputs: outputs.map((output) => ({
      name: output.name,
      ...specOf(output),
      take: (results) => results[output.name] as Tensor,
    })),
    check: (tensors) => checkTensors(tensors, inputs),
    run: (request, given) => request.run(given),
  };
}

/** The description of one that no worker has loaded yet. */
export function outlineOf({ name, config, inputs, outputs }: Translated): Description {
  const reason = 'It loads with its first request.';
  return {
    name,
    inputs: config.inputs as Description['inputs'],
    outputs: Object.fromEntries(outputs.map((output) => [output.name, 'tensor'])),
    tensors: {
      inputs: Object.fromEntries(inputs.map((input) => [input.keys.tensor, specOf(input)])),
      outputs: Object.fromEntries(outputs.map((output) => [output.name, specOf(output)])),
    },
    backend: { name: 'none', reason, threads: 0, threadsReason: reason, models: {} },
    notices: [],
    models: {},
    parts: [],
  };
}

// The sentences are OVMS's, since clients look for them.
function checkTensors(tensors: InputTensor[], inputs: InputMetadata[]): void {
  if (tensors.length !== inputs.length) {
    const reason = `Invalid number of inputs - Expected: ${inputs.length}; Actual: ${tensors.length}.`;
    throw badRequest(reason, `Send ${quoted(inputs.map(({ name }) => name))}.`);
  }
  for (const input of inputs) {
    const tensor = tensors.find(({ name }) => name === input.name);
    if (tensor) {
      checkTensor(tensor, input);
      continue;
    }
    const names = inputs.map(({ name }) => name);
    const unexpected = tensors.find(({ name }) => !names.includes(name))?.name.slice(0, 100);
    const remedy =
      unexpected === undefined
        ? 'Send each once.'
        : `There is no "${unexpected}". ${suggest(unexpected, names, 'inputs')}`;
    throw badRequest(`Missing input with specific name - Required input: ${input.name}.`, remedy);
  }
}

/** Images and ranges are left to the step `ovms.input`. Nothing is known of an input that has no shape. */
function checkTensor(tensor: InputTensor, { name, type, shape, layout, keys }: InputMetadata): void {
  const isEncoded = tensor.type === 'string' && (keys.images || (type === 'uint8' && shape?.length === 2));
  if (!shape || isEncoded) return;
  const invalid = (what: string, expected: unknown, actual: unknown): InferloomError =>
    badRequest(
      `Invalid ${what} - Expected: ${expected}; Actual: ${actual}; input name: ${name}.`,
      "Send what the model's metadata gives.",
    );
  if (tensor.type !== type) throw invalid('input precision', datatypeOf(type), datatypeOf(tensor.type));
  const differsAt = (axis: number): boolean => (shape[axis] ?? -1) >= 0 && shape[axis] !== tensor.shape[axis];
  const shapes = (): [string, string] => [`(${shape})`, `(${tensor.shape.slice(0, 32)})`];
  if (tensor.shape.length !== shape.length) throw invalid('number of shape dimensions', ...shapes());
  if (layout.startsWith('N') && differsAt(0)) throw invalid('input batch size', shape[0], tensor.shape[0]);
  if (shape.some((_, axis) => differsAt(axis))) throw invalid('input shape', ...shapes());
}
