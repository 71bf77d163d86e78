import { failure, type InferloomError, quoted, suggest, type Tensor, type TensorSpec } from '@inferloom/core';
import type { Description } from '@inferloom/runtime/hosting/protocol';
import { DATATYPES } from '@inferloom/server/kserve/protocol';
import type { Served } from '@inferloom/serving/pipeline';
import type { Offer } from '@inferloom/serving/tensors/infer';
import { inputFor } from '@inferloom/serving/tensors/inputs';
import type { Servable } from '@inferloom/serving/tensors/servable';
import type { InputMetadata, TensorMetadata, Servable as Translated } from '../types';

const specOf = ({ type, shape }: TensorMetadata): TensorSpec => ({
  type,
  shape: shape?.map((side) => (side < 0 ? null : side)),
});

/** A model version or a pipeline, under OVMS's names and with its checks. */
export function servableOf(served: Served, { inputs, outputs }: Translated): Servable {
  return {
    served,
    platform: 'OpenVINO',
    inputs: inputs.map((input) =>
      inputFor(input.name, specOf(input), { key: input.keys.tensor, kind: 'tensor', filesKey: input.keys.images }),
    ),
    outputs: outputs.map((output) => ({
      name: output.name,
      ...specOf(output),
      take: (results) => results[output.name] as Tensor,
    })),
    check: (offers) => checkOffers(offers, inputs),
    run: (exchange, given) => exchange.run(given),
  };
}

/** What is known of one that no worker has loaded. */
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
function checkOffers(offers: Offer[], inputs: InputMetadata[]): void {
  if (offers.length !== inputs.length) {
    const reason = `Invalid number of inputs - Expected: ${inputs.length}; Actual: ${offers.length}.`;
    throw failure('invalid-input', reason, `Send ${quoted(inputs.map(({ name }) => name))}.`);
  }
  for (const input of inputs) {
    const offer = offers.find(({ name }) => name === input.name);
    if (offer) {
      checkOffer(offer, input);
      continue;
    }
    const names = inputs.map(({ name }) => name);
    const stray = offers.find(({ name }) => !names.includes(name))?.name.slice(0, 100);
    const remedy =
      stray === undefined ? 'Send each once.' : `There is no "${stray}". ${suggest(stray, names, 'inputs')}`;
    throw failure('invalid-input', `Missing input with specific name - Required input: ${input.name}.`, remedy);
  }
}

/** Pictures and ranges are left to the step `ovms.input`. Nothing is known of an input that has no shape. */
function checkOffer(offer: Offer, { name, type, shape, layout, keys }: InputMetadata): void {
  const isEncoded = offer.type === 'string' && (keys.images || (type === 'uint8' && shape?.length === 2));
  if (!shape || isEncoded) return;
  const invalid = (what: string, expected: unknown, actual: unknown): InferloomError =>
    failure(
      'invalid-input',
      `Invalid ${what} - Expected: ${expected}; Actual: ${actual}; input name: ${name}.`,
      "Send what the model's metadata gives.",
    );
  if (offer.type !== type) throw invalid('input precision', DATATYPES[type], DATATYPES[offer.type]);
  const misfits = (axis: number): boolean => (shape[axis] ?? -1) >= 0 && shape[axis] !== offer.shape[axis];
  const shapes = (): [string, string] => [`(${shape})`, `(${offer.shape.slice(0, 32)})`];
  if (offer.shape.length !== shape.length) throw invalid('number of shape dimensions', ...shapes());
  if (layout.startsWith('N') && misfits(0)) throw invalid('input batch size', shape[0], offer.shape[0]);
  if (shape.some((_, axis) => misfits(axis))) throw invalid('input shape', ...shapes());
}
