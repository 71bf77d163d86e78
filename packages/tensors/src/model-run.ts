import {
  defineStep,
  described,
  failure,
  type ModelInfo,
  optional,
  options,
  type Port,
  quoted,
  suggest,
  type Tensor,
} from '@inferloom/core';
import * as z from 'zod/mini';
import { REJECTION, refuseRejected } from './rejection';

/** Pairs a name in the config with the model's own port. */
type Binding = [name: string, port: Port];

export const runModel = defineStep({
  name: 'model.run',
  description:
    'Runs a model. Inputs and outputs go by the names in the model; where it has just one, `input` and `output` serve too. Outputs that nothing reads are not fetched.',
  options: options({
    model: described('The model to run.', z.string()),
    outputs: optional(
      "Names of your own for the model's outputs, such as `{ boxes: Identity:0 }`.",
      z.record(z.string(), z.string()),
    ),
  }),
  models: { model: {} },
  images: { gpu: true },
  rowwise: () => true,
  inputs: { '*': 'tensor' },
  outputs: { '*': 'tensor' },
  load({ options: { outputs: aliases = {} }, models: { model }, wiring }) {
    const inputs = wiring.inputs.map((name): Binding => [name, findPort(model, 'input', name)]);
    for (const port of model.inputs) {
      const names = inputs.filter(([, bound]) => bound === port).map(([name]) => name);
      if (names.length > 1)
        throw failure('invalid-config', `${quoted(names)} are the same input of the model.`, 'Keep one.');
    }
    const missing = model.inputs.filter((port) => !inputs.some(([, bound]) => bound === port));
    if (missing.length > 0) {
      const names = quoted(missing.map(({ name }) => name));
      throw failure('invalid-config', `Nothing is connected to the model's input ${names}.`, 'Add it under "in".');
    }
    const all = Object.keys(aliases).length > 0 ? Object.keys(aliases) : model.outputs.map(({ name }) => name);
    const outputs = (wiring.outputs === 'all' ? all : wiring.outputs).map(
      (name): Binding => [
        name,
        findPort(model, 'output', Object.hasOwn(aliases, name) ? (aliases[name] as string) : name),
      ],
    );
    const fetched = new Set(outputs.map(([, port]) => port.name));
    // If no step reads the rejections, they fail the run: otherwise the empty results would look valid.
    const refuses = !fetched.has(REJECTION) && model.outputs.some(({ name }) => name === REJECTION);
    return { inputs, outputs, refuses, fetched: refuses ? [...fetched, REJECTION] : [...fetched] };
  },
  async run(inputs, { models: { model }, state }) {
    for (const tensor of Object.values(inputs)) refuseUnscaled(tensor as Tensor, model);
    const feeds = Object.fromEntries(state.inputs.map(([name, port]) => [port.name, inputs[name] as Tensor]));
    const results = await model.run(feeds, state.fetched.length > 0 ? state.fetched : undefined);
    if (state.refuses) refuseRejected(results[REJECTION]);
    return Object.fromEntries(state.outputs.map(([name, port]) => [name, results[port.name] as Tensor]));
  },
  inputShapes: (state) => Object.fromEntries(state.inputs.map(([name, { type, shape }]) => [name, { type, shape }])),
  shapes(inputs, state) {
    const [batch = 1] = Object.values(inputs)[0]?.shape ?? [];
    const specs = state.outputs.map(([name, { type, shape }]) => [
      name,
      { type, shape: shape?.map((length, axis) => length ?? (axis === 0 ? batch : null)) },
    ]);
    return Object.fromEntries(specs);
  },
});

function refuseUnscaled({ unscaled }: Tensor, { name, preprocessing }: ModelInfo): void {
  if (!unscaled || !preprocessing?.scale.some((each) => each !== 1)) return;
  const reason = `The model "${name}" takes scaled pixels, and these run from 0 to 255.`;
  throw failure('invalid-config', reason, `Give image.toTensor "model: ${name}", or "scale".`);
}

function findPort(model: ModelInfo, side: 'input' | 'output', name: string): Port {
  const ports = side === 'input' ? model.inputs : model.outputs;
  const named = ports.find((each) => each.name === name) ?? ports.find(({ aliases }) => aliases?.includes(name));
  const [only, second] = ports.filter((each) => each.name !== REJECTION);
  const port = named ?? (name === side && !second ? only : undefined);
  if (port) return port;
  const remedy = suggest(
    name,
    ports.map((each) => each.name),
    `${side}s`,
  );
  throw failure('invalid-config', `The model "${model.name}" has no ${side} "${name}".`, remedy);
}
