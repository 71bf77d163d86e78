import type { Shell } from '@inferloom/command/shell';
import { InferloomError, type SerialisedError, type Tensor } from '@inferloom/core';
import { hostWith } from '@inferloom/runtime/hosting/handle';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { REJECTION } from '@inferloom/tensors/rejection';
import type { RowCalls } from '../rows/calls';
import {
  type Column,
  isolateFailures,
  type RowOutput,
  type Rows,
  type RowsDescription,
  type ScoredRows,
} from '../rows/columns';
import { configFor, isModel } from './bare-model';
import type { Binder } from './bind';
import { badRow, type Cells, type RowErrors } from './table';

export interface Output extends RowOutput {
  /** The name that users know it by. */
  title: string;
  /** The class of each element, for a trained model's probabilities. */
  labels?: string[];
}

/** A pipeline in its worker, which scores batches of rows. */
export interface Scorer extends RowsDescription {
  titles: Record<string, string>;
  /** Without `rejection`, the output in which a model says why it rejects a row. */
  outputs: Output[];
  rejection?: string;
  /** What an empty cell stands for, unless the user says. */
  missing?: number;
  /** Its inputs are named after the columns that it was trained on. */
  namesColumns: boolean;
  score(rows: Rows): Promise<ScoredRows>;
  dispose(): Promise<void>;
}

/** For each row, its error, or the columns that hold its outputs and its place in them. */
export interface Results {
  errors: RowErrors;
  columns: Record<string, Column>[];
  places: number[];
}

export async function openScorer(target: string | object, options: { cache?: boolean }, shell: Shell): Promise<Scorer> {
  const bare =
    typeof target === 'string' && isModel(target, shell.presets)
      ? await configFor(target, options.cache ?? true)
      : undefined;
  const config = bare?.config ?? (typeof target === 'string' ? await shell.configOf(target) : target);
  const start = hostWith<RowCalls>(await shell.threadStarter(), workingFolder);
  const first = await start(config, options, undefined);
  let { worker } = first;
  const description = await worker.call('describeRows').reply;
  const send = async (rows: Rows): Promise<ScoredRows> => worker.call('scoreRows', rows).reply;
  const resend = async (rows: Rows): Promise<ScoredRows> => {
    if (!worker.isOpen) ({ worker } = await start(config, options, undefined, first));
    return send(rows);
  };
  const asWorkerFailure = (thrown: unknown): SerialisedError | undefined =>
    thrown instanceof InferloomError && thrown.code === 'worker-failed' ? thrown.toJSON() : undefined;
  // After a crash, only one batch at a time is bisected, so that its further crashes fail no other batch.
  let recovery: Promise<unknown> = Promise.resolve();
  const titles = bare?.titles ?? {};
  const outputs = description.outputs.map((output): Output => {
    const title = titles[output.name] ?? output.name;
    return { ...output, title, labels: title === 'probabilities' ? bare?.trained?.labels : undefined };
  });
  return {
    ...description,
    titles,
    outputs: outputs.filter(({ title }) => title !== REJECTION),
    rejection: outputs.find(({ title }) => title === REJECTION)?.name,
    missing: bare?.takesMissing ? Number.NaN : undefined,
    namesColumns: bare?.trained !== undefined,
    async score(rows) {
      await recovery;
      return send(rows).catch((thrown) => {
        if (!asWorkerFailure(thrown)) throw thrown;
        const recovered = recovery.then(() => isolateFailures(rows, resend, asWorkerFailure));
        recovery = recovered;
        return recovered;
      });
    },
    dispose: () => worker.dispose(),
  };
}

/** Not async, so that `rows` can be garbage collected while the worker scores them. */
export function scoreBatch(
  scorer: Scorer,
  binder: Binder,
  rows: Cells[],
  errors: RowErrors = new Map(),
  numbers?: Float64Array,
): Promise<Results> {
  return scoreBound(scorer, binder.bind(rows, errors, numbers), rows.length, errors);
}

async function scoreBound(scorer: Scorer, inputs: Rows, count: number, errors: RowErrors): Promise<Results> {
  const parts = inputs.count > 0 ? await scorer.score(inputs) : [];
  const { rejection } = scorer;
  const results: Results = { errors, columns: new Array(count), places: new Array(count) };
  let row = 0;
  for (const part of parts) {
    const reasons = rejection && 'columns' in part ? part.columns[rejection] : undefined;
    for (let place = 0; place < part.count; place++, row++) {
      while (errors.size > 0 && errors.has(row)) row++;
      const reason = reasons && (Array.isArray(reasons) ? (reasons[place] as Tensor).data[0] : reasons.data[place]);
      if ('error' in part) errors.set(row, part.error);
      else if (reason) errors.set(row, badRow(String(reason), 'Correct the cell.'));
      else results.columns[row] = part.columns;
      results.places[row] = place;
    }
  }
  return results;
}
