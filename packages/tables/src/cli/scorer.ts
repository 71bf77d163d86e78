import { InferloomError, type SerialisedError, type Tensor } from '@inferloom/core';
import { startThread } from '@inferloom/node/thread';
import { hostWith } from '@inferloom/runtime/hosting/handle';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { configOf } from '../../../../apps/cli/src/target';
import type { RowCalls } from '../rows/calls';
import { type Column, isolateFailures, type Rows, type RowsDescription, type ScoredRows } from '../rows/columns';
import { REJECTION } from '../rows/names';
import { configFor, isModel } from './bare-model';
import type { Binder } from './bind';
import { badRow, type Cells, type Fault } from './table';

/** A pipeline in its worker, which takes rows by the batch. */
export interface Scorer extends RowsDescription {
  titles: Record<string, string>;
  /** What an empty cell stands for, unless the user says. */
  missing?: number;
  score(rows: Rows): Promise<ScoredRows>;
  dispose(): Promise<void>;
}

/** For each row, its fault, or the columns that hold its outputs and its place in them. */
export interface Results {
  faults: Map<number, Fault>;
  columns: Record<string, Column>[];
  places: number[];
}

export async function openScorer(target: string | object, options: { cache?: boolean }): Promise<Scorer> {
  const bare =
    typeof target === 'string' && isModel(target) ? await configFor(target, options.cache ?? true) : undefined;
  const config = bare?.config ?? (typeof target === 'string' ? configOf(target) : target);
  const start = hostWith<RowCalls>(startThread, workingFolder);
  const first = await start(config, options, undefined);
  let { worker } = first;
  const description = await worker.call('describeRows').reply;
  const send = async (rows: Rows): Promise<ScoredRows> => worker.call('scoreRows', rows).reply;
  const resend = async (rows: Rows): Promise<ScoredRows> => {
    if (!worker.isOpen) ({ worker } = await start(config, options, undefined, first));
    return send(rows);
  };
  const asDeath = (thrown: unknown): SerialisedError | undefined =>
    thrown instanceof InferloomError && thrown.code === 'worker-failed' ? thrown.toJSON() : undefined;
  // One batch at a time looks for the row that ended the worker, or it might blame one of its own for another's.
  let recovery: Promise<unknown> = Promise.resolve();
  return {
    ...description,
    titles: bare?.titles ?? {},
    missing: bare?.hasFields ? Number.NaN : undefined,
    async score(rows) {
      await recovery;
      return send(rows).catch((thrown) => {
        if (!asDeath(thrown)) throw thrown;
        const recovered = recovery.then(() => isolateFailures(rows, resend, asDeath));
        recovery = recovered;
        return recovered;
      });
    },
    dispose: () => worker.dispose(),
  };
}

/** The outputs that users see, under the names that they know. */
export const shownOutputs = ({ outputs, titles }: Scorer): (Scorer['outputs'][number] & { title: string })[] =>
  outputs
    .map((output) => ({ ...output, title: titles[output.name] ?? output.name }))
    .filter(({ title }) => title !== REJECTION);

export function scoreBatch(
  scorer: Scorer,
  binder: Binder,
  rows: Cells[],
  faults = new Map<number, Fault>(),
): Promise<Results> {
  return scoreBound(scorer, binder.bind(rows, faults), rows.length, faults);
}

async function scoreBound(scorer: Scorer, inputs: Rows, count: number, faults: Map<number, Fault>): Promise<Results> {
  const parts = inputs.count > 0 ? await scorer.score(inputs) : [];
  const rejection = scorer.outputs.find(({ name }) => (scorer.titles[name] ?? name) === REJECTION)?.name;
  const results: Results = { faults, columns: new Array(count), places: new Array(count) };
  let row = 0;
  for (const part of parts) {
    const reasons = rejection && 'columns' in part ? part.columns[rejection] : undefined;
    for (let place = 0; place < part.count; place++, row++) {
      while (faults.size > 0 && faults.has(row)) row++;
      const reason = reasons && (Array.isArray(reasons) ? (reasons[place] as Tensor).data[0] : reasons.data[place]);
      if ('error' in part) faults.set(row, part.error);
      else if (reason) faults.set(row, badRow(String(reason), 'Correct the cell.'));
      else results.columns[row] = part.columns;
      results.places[row] = place;
    }
  }
  return results;
}

/** The fault's message, with its place in the pipeline if it has one. */
export const messageOf = (fault: Fault): string =>
  (fault as SerialisedError).message ?? `${fault.reason} ${fault.remedy}`;
