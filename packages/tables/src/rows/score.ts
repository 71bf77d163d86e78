import { type ErrorCode, fieldsOf, InferloomError, mapValues, type SerialisedError } from '@inferloom/core';
import { executeRows } from '@inferloom/core/run/executor';
import type { WorkerPipeline } from '@inferloom/runtime/service/worker-pipeline';
import { isolateFailures, type Rows, type ScoredRows, valueAt } from './columns';
import { runStacked } from './stacked';

/** These errors would occur for every row, so they end the run. */
const FATAL_CODES: ErrorCode[] = [
  'server-unavailable',
  'server-mismatch',
  'unauthorised',
  'forbidden',
  'device-lost',
  'cancelled',
];
const ITEMS_AT_ONCE = 128;

function asRowError(thrown: unknown): SerialisedError | undefined {
  if (!(thrown instanceof InferloomError) || FATAL_CODES.includes(thrown.code)) return undefined;
  // After a trap, the worker is replaced.
  return thrown.cause instanceof WebAssembly.RuntimeError ? undefined : thrown.toJSON();
}

/** Scores a batch with as few model calls as possible. The results equal those of running each row alone. */
export function scoreRows(pipeline: WorkerPipeline, rows: Rows, signal: AbortSignal): Promise<ScoredRows> {
  const score = async (some: Rows): Promise<ScoredRows> => {
    const stacked = some.count > 1 && (await runStacked(pipeline.loaded, some, signal));
    return stacked ? [stacked] : runSeparately(pipeline, some, signal);
  };
  return isolateFailures(rows, score, asRowError);
}

/** Each step still sees all the rows before the next step starts, so their calls to a model are joined. */
async function runSeparately(
  pipeline: WorkerPipeline,
  { count, columns }: Rows,
  signal: AbortSignal,
): Promise<ScoredRows> {
  const { loaded } = pipeline;
  const inputsAt = (row: number): Record<string, unknown> => mapValues(columns, (column) => valueAt(column, row));
  const read = await Promise.allSettled(
    Array.from({ length: count }, (_, row) => pipeline.readRow(inputsAt(row), signal)),
  );
  const good = read.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  // The items of a forEach are often images, which take far more memory than a table's rows.
  const itemsAtOnce = loaded.plan.nodes.every((node) => 'step' in node) ? ITEMS_AT_ONCE : undefined;
  const outputs = good.length > 0 ? await executeRows(loaded, good, signal, { itemsAtOnce }) : [];
  const names = fieldsOf(loaded.plan.outputKinds).map(({ name }) => name);
  const toPart = (some: typeof outputs): Rows => ({
    count: some.length,
    columns: Object.fromEntries(names.map((name) => [name, some.map((row) => row[name])])),
  });
  if (good.length === count) return [toPart(outputs)];
  return read.map((result) =>
    result.status === 'fulfilled'
      ? toPart(outputs.splice(0, 1))
      : { count: 1, error: (result.reason as InferloomError).toJSON() },
  );
}
