import {
  allocate,
  defineStep,
  described,
  describeTensor,
  failure,
  optional,
  options,
  type Port,
  quoted,
  sizeOf,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import { REJECTION, refuseRejected } from '@inferloom/tensors/rejection';
import * as z from 'zod/mini';
import { cellsOf, looseName, plain, type Row, recordOf, rowsOf, store } from './rows';

export const score = defineStep({
  name: 'table.score',
  description:
    'Scores rows, in one call, with a model that has an input for each field, as PMML has. Each row gives a record of the outputs. A value that is absent, `null` or empty is missing, and a missing result is `null`. A row that the model rejects, as for a missing value that it has no rule for, fails the run.',
  options: options({
    model: described('The model to run.', z.string()),
    columns: optional("The names for rows that are lists. By default, the model's inputs.", z.array(z.string())),
    keepRejected: withDefault(
      'Fails no run for a rejected row, and gives each record the reason, or `null`, as `_error`.',
      z.boolean(),
      false,
    ),
  }),
  models: { model: {} },
  inputs: { rows: 'json' },
  outputs: { rows: 'json[]' },
  rowwise: () => true,
  load({ options: { columns }, models: { model } }) {
    const wide = model.inputs.find(({ shape }) => shape?.slice(1).some((length) => (length ?? 1) !== 1));
    if (wide) {
      const reason = `The model's input "${wide.name}" is ${describeTensor(wide)}, and not one field.`;
      throw failure('invalid-config', reason, 'Use table.toTensor and model.run.');
    }
    return columns ?? model.inputs.map(({ name }) => name);
  },
  async run(inputs, { options: { keepRejected }, models: { model }, state: columns }) {
    const rows = rowsOf(inputs.rows).map((row, i) =>
      Array.isArray(row) ? recordOf(columns, cellsOf(row, columns, i)) : row,
    );
    if (rows.length === 0) return { rows };
    checkNames(rows, model.inputs);
    const feeds = model.inputs.map((port) => [port.name, columnOf(rows, port)]);
    const given = await model.run(Object.fromEntries(feeds));
    const { [REJECTION]: rejections, ...others } = given;
    if (!keepRejected) refuseRejected(rejections);
    const results = keepRejected ? given : others;

    const [names, tensors] = [Object.keys(results), Object.values(results)];
    const bad = tensors.findIndex(({ shape }) => shape[0] !== rows.length);
    if (bad >= 0) {
      const reason = `For ${rows.length} rows, the output "${names[bad]}" is ${describeTensor(tensors[bad] as Tensor)}.`;
      throw failure('tensor-mismatch', reason, 'Use model.run for this model.');
    }
    const cellsAt = (row: number): unknown[] => tensors.map((tensor) => resultAt(tensor, row));
    return { rows: rows.map((_, row) => recordOf(names, cellsAt(row))) };
  },
});

/** A model can score a row that has no values, so a wrong name would otherwise give a wrong answer and no error. */
function checkNames(rows: Row[], ports: readonly Port[]): void {
  const fields = ports.map(({ name }) => name);
  const byLetters = new Map(fields.map((name) => [looseName(name), name]));
  const known = new Set(fields);
  for (const [index, row] of rows.entries()) {
    const keys = Object.keys(row);
    const unknownKeys = keys.filter((key) => !known.has(key));
    for (const key of unknownKeys) {
      const meant = byLetters.get(looseName(key));
      if (meant && !Object.hasOwn(row, meant))
        throw failure('invalid-input', `Row ${index + 1} has "${key}", and the model takes "${meant}".`, 'Rename it.');
    }
    if (unknownKeys.length > 0 && unknownKeys.length === keys.length && fields.length > 0)
      throw failure('invalid-input', `Row ${index + 1} has no field of the model.`, `It takes ${quoted(fields)}.`);
  }
}

function columnOf(rows: Record<string, unknown>[], { name, type, shape = [null] }: Port): Tensor {
  const lengths = shape.map((_, axis) => (axis === 0 ? rows.length : 1));
  const tensor: Tensor = { type, shape: lengths, data: allocate(type, rows.length) };
  for (const [index, row] of rows.entries())
    store(tensor, index, Object.hasOwn(row, name) ? row[name] : undefined, name, index);
  return tensor;
}

function resultAt({ type, shape, data }: Tensor, row: number): unknown {
  const width = sizeOf(shape.slice(1));
  const valueAt = (at: number): unknown => (data[at] === '' || Number.isNaN(data[at]) ? null : plain(data[at], type));
  return width === 1 ? valueAt(row) : Array.from({ length: width }, (_, i) => valueAt(row * width + i));
}
