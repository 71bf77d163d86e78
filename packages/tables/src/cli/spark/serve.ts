// Scores Arrow batches for all the tasks of one Spark executor.
import { printNotices, type Shell } from '@inferloom/command';
import { fullAddress } from '@inferloom/store/node/files';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { tableFromIPC } from '@uwdata/flechette';
import { bindTable } from '../bind';
import type { ColumnOptions } from '../choose-columns';
import { openScorer, type Results, type Scorer, scoreBatch } from '../scorer';
import { encodeResults } from './arrow';
import { type Answer, type Listener, listen } from './listen';

interface Settings extends Listener {
  config: string | object;
  options: object;
}

/** The JSON that comes with each batch. An empty batch checks the columns, and gets the types of the outputs. */
interface Request {
  columns: ColumnOptions['columns'];
  /** The columns that hold lists, which a batch of nulls would not show. */
  lists: string[];
  missing?: string;
  batch?: number;
}

export function serveExecutor(settings: Settings, shell: Shell): void {
  const opening = openScorer(settings.config, settings.options, shell).then((scorer): Answer<Request> => {
    printNotices(scorer.notices);
    return async (request, bytes) => ({ parts: [await answer(scorer, request, bytes)] });
  });
  listen(settings, opening);
}

async function answer(
  scorer: Scorer,
  { columns, lists, missing, batch }: Request,
  bytes: Uint8Array,
): Promise<Uint8Array> {
  const table = tableFromIPC(bytes, { useBigInt: true, useDate: true });
  const cells = table.children.map((column) =>
    Array.from(column, (cell) => (cell instanceof Date ? cell.toISOString() : cell)),
  );
  const rows = Array.from({ length: table.numRows }, (_, row) => cells.map((column) => column[row]));
  const names = table.names as string[];
  const widest = names.map((name, place) => (lists.includes(name) ? (cells[place]?.find(Boolean) ?? []) : null));
  const cellOptions = {
    missing: missing == null ? scorer.missing : Number(missing),
    missingOption: 'missingValue',
    locate: (path: string) => fullAddress(path, workingFolder()),
  };
  const layout = { columns: names, sample: [widest] };
  const binder = bindTable(layout, scorer, { columns, keep: [], titles: scorer.titles }, cellOptions);
  const batches: Promise<Results>[] = [];
  for (let from = 0, size = 0; from < rows.length; from += size) {
    size = batch ?? binder.batchRows(rows, from);
    // One batch is bound, or its pictures decoded, while the one before it runs.
    const scored = scoreBatch(scorer, binder, rows.slice(from, from + size));
    scored.catch(() => {});
    await batches[batches.push(scored) - 2];
  }
  return encodeResults(scorer.outputs, await Promise.all(batches));
}
