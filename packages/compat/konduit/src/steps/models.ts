import {
  choice,
  count,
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
  withDefault,
} from '@inferloom/core';
import { permute } from '@inferloom/graph/tensor/rearrange';
import { elementType, truncated } from '@inferloom/tensors/arrays/convert';
import * as z from 'zod/mini';
import { convert, RECORDS } from './cells';
import { DATA, lookUp, onlyKey } from './data';
import { fit } from './fit';

const modelOptions = {
  model: described('The model to run.', z.string()),
  format: optional('Refuses a model of another format.', choice('DL4J')),
};

const namesOf = (ports: Port[]): string[] => ports.map(({ name }) => name);

function checkFormat(model: ModelInfo, format: string | undefined): void {
  if (format === undefined || model.format === format) return;
  const reason = `The model "${model.name}" is no ${format} zip: its format is ${model.format}.`;
  throw failure('invalid-model', reason, 'Name the zip that ModelSerializer wrote, or change the type of the step.');
}

function checkCount(model: ModelInfo, side: 'inputs' | 'outputs', given = 0): void {
  if (side === 'outputs' ? given <= model.outputs.length : given === 0 || given === model.inputs.length) return;
  const reason = `The step names ${given} ${side}, and the model has ${quoted(namesOf(model[side]))}.`;
  throw failure('invalid-config', reason, 'Give one name for each.');
}

const isScalar = (cell: unknown): boolean =>
  typeof cell !== 'object' && !(typeof cell === 'string' && cell.includes('['));

/** For each input of the model, the cells that make its batch. */
function cellsFor(records: unknown[][], inputs: Port[]): unknown[][] {
  const width = records[0]?.length ?? 0;
  const isTable = records.every((cells) => cells.length === width);
  if (isTable && inputs.length === 1 && width > 1 && records.every((cells) => cells.every(isScalar)))
    return [[records.map((cells) => cells.map((cell, column) => convert(cell, 'number', `Column ${column + 1}`)))]];
  if (isTable && width === inputs.length) return inputs.map((_, column) => records.map((cells) => cells[column]));
  if (records.length === inputs.length && records.every((cells) => cells.length > 0)) return records;
  const reason = `The model takes ${quoted(namesOf(inputs))}, and got ${records.flat().length} values in ${records.length} records.`;
  throw failure('invalid-input', reason, 'Send a tensor for each input, and list them under "input_names".');
}

export const runRecords = defineStep({
  name: 'konduit.runRecords',
  description:
    'Runs a model on records, by position, and gives a record for each output. It casts, adds a missing batch dimension, and takes pictures and rows of numbers.',
  options: options({
    ...modelOptions,
    outputs: optional('How many outputs to give. By default, all.', count),
    types: withDefault('The element types to give them in.', z.array(elementType), []),
    channelsFirst: withDefault('For Keras: sequences come out as `[batch, features, time]`.', z.boolean(), false),
  }),
  models: { model: {} },
  inputs: { records: RECORDS },
  outputs: { records: RECORDS },
  load({ options: { format, outputs }, models: { model } }) {
    checkFormat(model, format);
    checkCount(model, 'outputs', outputs);
    return namesOf(model.outputs.slice(0, outputs));
  },
  async run({ records }, { options: { types, channelsFirst }, models: { model }, state: fetched }) {
    const cells = cellsFor(records, model.inputs);
    const feeds = model.inputs.map((port, index) => [port.name, fit(cells[index] as unknown[], port, channelsFirst)]);
    const results = await model.run(Object.fromEntries(feeds), fetched);
    const tensors = fetched.map((name, index) => {
      const result = results[name] as Tensor;
      const arranged = channelsFirst && result.shape.length === 3 ? permute(result, [0, 2, 1]) : result;
      return [types[index] ? truncated(arranged, types[index]) : arranged];
    });
    return { records: tensors };
  },
});

const hasName = ({ name, aliases = [] }: Port, key: string): boolean => name === key || aliases.includes(key);

export const runData = defineStep({
  name: 'konduit.runData',
  description: "Runs a model on a map of values, with the same conversions, and gives a map of the model's outputs.",
  options: options({
    ...modelOptions,
    inputs: optional(
      "The keys to feed. By default the model's own names; a lone input takes the lone tensor.",
      z.array(z.string()),
    ),
    outputs: optional("The outputs to give. By default all, by the model's own names.", z.array(z.string())),
    byPosition: withDefault('Those names are labels, in the order of the ports.', z.boolean(), false),
  }),
  models: { model: {} },
  inputs: { data: DATA },
  outputs: { data: DATA },
  load({ options: { format, inputs, outputs, byPosition }, models: { model } }) {
    checkFormat(model, format);
    if (byPosition) checkCount(model, 'inputs', inputs?.length);
    if (byPosition) checkCount(model, 'outputs', outputs?.length);
    const keys = model.inputs.map((port, index) => {
      const byIndex = byPosition || model.inputs.length === 1 ? inputs?.[index] : undefined;
      return (byPosition ? undefined : inputs?.find((key) => hasName(port, key))) ?? byIndex ?? port.name;
    });
    const labels = outputs ?? (byPosition && model.outputs.length === 1 ? ['default'] : namesOf(model.outputs));
    const fetched = labels.map((label, index) => {
      const port = byPosition ? model.outputs[index] : model.outputs.find((each) => hasName(each, label));
      if (port) return port.name;
      const remedy = suggest(label, namesOf(model.outputs), 'outputs');
      throw failure('invalid-config', `The model "${model.name}" has no output "${label}".`, remedy);
    });
    return { keys, labels, fetched };
  },
  async run({ data }, { models: { model }, state: { keys, labels, fetched } }) {
    const feeds = model.inputs.map((port, index) => {
      const key = keys[index] as string;
      const isOnly = keys.length === 1 && !Object.hasOwn(data, key);
      return [port.name, fit([lookUp(data, isOnly ? onlyKey(data, `Send "${key}".`) : key)], port)];
    });
    const results = await model.run(Object.fromEntries(feeds), [...new Set(fetched)]);
    return { data: Object.fromEntries(labels.map((label, index) => [label, results[fetched[index] as string]])) };
  },
});
