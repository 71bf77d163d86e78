import { defineStep, type InferloomError, optional, options } from '@inferloom/core';
import { readPlainFile } from '@inferloom/tensors/plain-file';
import * as z from 'zod/mini';
import { namesOf } from './datavec/cells';
import { compileProcess } from './datavec/process';
import { allCellsOf, plain, recordOf, rowsOf } from './rows';

/** So that `check` finds the faults of a process in the config. */
const compiles = z.check<unknown>(({ value, issues }) => {
  try {
    compileProcess(value);
  } catch (thrown) {
    const { reason, remedy } = thrown as InferloomError;
    issues.push({ code: 'custom', input: value, message: `${reason.replaceAll('\n', ' ')}\n${remedy}` });
  }
});

export const transform = defineStep({
  name: 'table.transform',
  description:
    'Puts rows through a DataVec TransformProcess. `columns` has the names that it leaves, in order. See [transforms.md](transforms.md).',
  options: options({
    process: optional(
      'The process, as a map or as its JSON or YAML text.',
      z.union([z.string(), z.record(z.string(), z.unknown())]).check(compiles),
    ),
    file: optional('The entry under `models` that is its file, in place of `process`.', z.string()),
  }).check(
    z.refine(
      ({ process, file }) => (process === undefined) !== (file === undefined),
      'This step takes either "process" or "file".\nGive one of them.',
    ),
  ),
  models: { file: { file: true } },
  inputs: { rows: 'json' },
  outputs: { rows: 'json[]', columns: 'string[]' },
  load: ({ options: { process }, models: { file } }) =>
    file ? readPlainFile(file, 'a TransformProcess', compileProcess) : compileProcess(process),
  run(inputs, { state: process }) {
    const [given, columns] = [namesOf(process.initial), namesOf(process.final)];
    const rows = rowsOf(inputs.rows).flatMap((row, index) => {
      const cells = process.apply(Array.isArray(row) ? row : allCellsOf(row, given, index), index);
      const values = cells?.map((cell) => plain(cell));
      return values ? [recordOf(columns, values)] : [];
    });
    return { rows, columns };
  },
});
