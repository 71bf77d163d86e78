import { mapValues } from '../collections';
import { failure, locate } from '../errors';
import { holds } from '../plan/condition';
import { type Captured, capturesOf } from '../plan/parts';
import { type GroupNode, type PlanNode, type Reference, type Scope, stepsOf } from '../plan/plan';
import { describeValue, fieldsOf } from '../values/kinds';
import { toMemory } from '../values/storage';
import { isTensor, unstack } from '../values/tensor';
import { capturedRows, Frame, type Rows } from './frame';
import { RunResources } from './resources';
import type { Loaded, PartResult, Row, Run, RunResult, RunSettings } from './run';
import { readInputs, runStep } from './run-step';
import { stack, stackedSpecs } from './stacking';
import { addTimings } from './timings';

/** Runs a loaded plan once, on inputs that already have their kinds. */
export function execute(loaded: Loaded, inputs: Row, signal?: AbortSignal, settings?: RunSettings): Promise<RunResult> {
  return supervise(loaded, settings, signal, async (run) => {
    const [outputs = {}] = await runPlan([inputs], run);
    return { outputs, timings: run.timings, deferred: run.deferred };
  });
}

/** Runs a plan on many rows of inputs, a step across them all and then the next. One row's failure fails the run. */
export function executeRows(loaded: Loaded, rows: Row[], signal: AbortSignal, settings: RunSettings): Promise<Row[]> {
  return supervise(loaded, settings, signal, (run) => runPlan(rows, run));
}

function runPlan(rows: Row[], run: Run): Promise<Row[]> {
  const frame = new Frame(rows.length);
  for (const { name } of fieldsOf(run.plan.inputs)) {
    const column = rows.map((row) => row[name] ?? null);
    frame.columns.set(name, column);
  }
  return runScope(run.plan, frame, run);
}

/** Runs one step or group on what was captured for it: by an earlier frame of a stream, or by a page. */
export function executePart(
  loaded: Loaded,
  node: PlanNode,
  captured: Captured[],
  signal?: AbortSignal,
  settings?: RunSettings,
): Promise<PartResult> {
  return supervise(loaded, settings, signal, async (run) => {
    const result = await runCaptured(node, captured, run, runPlaced);
    return { ...result, timings: run.timings };
  });
}

async function supervise<T>(
  loaded: Loaded,
  settings: RunSettings | undefined,
  signal: AbortSignal | undefined,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const stop = new AbortController();
  const abort = (): void => stop.abort(signal?.reason);
  signal?.addEventListener('abort', abort);
  const { plan } = loaded;
  const timings = {
    steps: Object.fromEntries(stepsOf(plan).map(({ where }) => [where.step, { ms: 0, items: 0 }])),
    models: mapValues(plan.models, () => ({ ms: 0, calls: 0, items: 0 })),
  };
  const resources = settings?.resources?.retain() ?? new RunResources();
  try {
    // With a spread first, Node 20 would make a new hidden class for every run.
    const result = await work({ timings, deferred: [], signal: stop.signal, ...loaded, ...settings, resources });
    signal?.throwIfAborted();
    return result;
  } catch (thrown) {
    // Cancel the steps that are still running, since their results will not be used.
    stop.abort(thrown);
    throw signal?.aborted ? signal.reason : thrown;
  } finally {
    signal?.removeEventListener('abort', abort);
    resources.release();
  }
}

/** Starts each node once those that it reads are done, and drops each value after its last reader. */
async function runScope(scope: Scope, frame: Frame, run: Run): Promise<Row[]> {
  const kept = Object.values(scope.outputs).filter(({ depth }) => depth === frame.depth);
  const readers = new Map<string, number>();
  for (const name of [...scope.nodes.flatMap(({ reads }) => reads), ...kept.map((reference) => reference.name)]) {
    readers.set(name, (readers.get(name) ?? 0) + 1);
  }

  const done = new Map<string, Promise<void>>();
  const runWhenReady = async (node: PlanNode): Promise<void> => {
    await Promise.all(node.reads.map((name) => done.get(name)));
    const column = await runNode(node, frame, run);
    if (readers.has(node.name)) frame.columns.set(node.name, column);
    for (const name of node.reads) {
      const left = (readers.get(name) as number) - 1;
      readers.set(name, left);
      if (left === 0) frame.columns.delete(name);
    }
  };
  for (const node of scope.nodes) done.set(node.name, runWhenReady(node));
  await Promise.all(done.values());

  return frame.rows.map((row) => mapValues(scope.outputs, (reference) => frame.read(reference, row) ?? null));
}

/** Runs a node on some rows of a frame, and writes each result to its place in the column. */
type Runner = (node: PlanNode, frame: Rows, rows: number[], column: unknown[], run: Run) => Promise<void> | void;

async function fillColumn(node: PlanNode, frame: Rows, rows: number[], run: Run, runner: Runner): Promise<unknown[]> {
  const column: unknown[] = frame.rows.map(() => null);
  try {
    await runner(node, frame, rows, column, run);
  } catch (thrown) {
    throw locate(thrown, node.where, 'step-failed', "Check the step's inputs and options.");
  }
  return column;
}

function runNode(node: PlanNode, frame: Rows, run: Run): Promise<unknown[]> {
  run.signal.throwIfAborted();
  const { when } = node;
  const rows = frame.rows.filter(
    (row) => !frame.dropped.has(row) && (!when || holds(when, (reference) => frame.read(reference, row))),
  );
  return fillColumn(node, frame, rows, run, 'defer' in node && node.defer && run.stream ? deferGroup : runPlaced);
}

async function runCaptured(node: PlanNode, captured: Captured[], run: Run, runner: Runner): Promise<PartResult> {
  const frame = capturedRows(node, captured);
  const rows = await fillColumn(node, frame, frame.rows, run, runner);
  return { rows, dropped: [...frame.dropped], timings: { steps: {}, models: {} } };
}

const capture = (node: PlanNode, frame: Rows, rows: number[]): Captured[] =>
  rows.map((row) => capturesOf(node).map((reference) => frame.read(reference, row)));

const runHere: Runner = (node, ...rest) => ('step' in node ? runStep(node, ...rest) : runGroup(node, ...rest));

/** Sends all the rows that have work in them to the server in one request, if that is where the node runs. */
const runPlaced: Runner = async (node, frame, rows, column, run) => {
  if (!run.offload?.parts.has(node)) return runHere(node, frame, rows, column, run);
  const hasWork = (row: number): boolean => {
    if ('step' in node) return readInputs(node, frame, row) !== undefined;
    const list = node.forEach ? frame.read(node.forEach.list, row) : [null];
    return list !== null && lengthOf(list) !== 0;
  };
  const busy: number[] = [];
  const idle: number[] = [];
  for (const row of rows) (hasWork(row) ? busy : idle).push(row);
  // These run no step. A stack of no items takes its shapes from the server's model metadata.
  if (idle.length > 0) await runHere(node, frame, idle, column, run);
  if (busy.length === 0) return;
  const captured = capture(node, frame, busy);
  const result = await run.offload.run(node, captured, run.signal, {
    load: () => Promise.all(stepsOf({ nodes: [node] }).map(run.loadStep)),
    run: () => runCaptured(node, captured, run, runHere),
  });
  addTimings(run.timings, result.timings);
  for (const [index, row] of busy.entries()) column[row] = result.rows[index];
  for (const [index, reason] of result.dropped) frame.drop(busy[index] as number, reason);
};

/** Leaves the work of these rows for later, and gives every row what has come back for its key. */
const deferGroup: Runner = (node, frame, rows, column, run) => {
  const group = node.where.step;
  const keyOf = (row: number): string => String(frame.read((node as GroupNode).defer as Reference, row));
  if (rows.length > 0) run.deferred.push({ group, keys: rows.map(keyOf), captured: capture(node, frame, rows) });
  for (const row of frame.rows) column[row] = run.stream?.collect(group, keyOf(row));
};

async function runGroup(node: GroupNode, frame: Rows, rows: number[], column: unknown[], run: Run): Promise<void> {
  const { forEach, body } = node;
  const wholes = rows.map((row) => (forEach ? frame.read(forEach.list, row) : [null]));
  if (run.maxItems) checkFanOut(wholes, run.maxItems);
  // Splitting a tensor needs its data in memory.
  if (forEach && run.resources.usesGpu) await toMemory(wholes.filter(isTensor));
  const lists = rows.flatMap((row, index) => (wholes[index] === null ? [] : [{ row, items: itemsOf(wholes[index]) }]));
  const outerRows = lists.flatMap(({ row, items }) => items.map(() => row));
  const inner = new Frame(outerRows.length, { frame, rows: outerRows, isForEach: forEach !== undefined });
  const allItems = lists.flatMap(({ items }) => items);
  if (forEach) inner.columns.set(forEach.as, allItems);
  const results = await runScope(body, inner, run);

  if (forEach?.gather === 'stack' && run.resources.usesGpu) await toMemory(results);

  const gathered = new Map(lists.map(({ row }): [number, Row[]] => [row, []]));
  for (const [index, result] of results.entries()) {
    if (!inner.dropped.has(index)) gathered.get(outerRows[index] as number)?.push(result);
  }
  for (const [row, items] of gathered) {
    if (!forEach) column[row] = items[0] ?? null;
    else column[row] = forEach.gather === 'list' ? items : await stackOutputs(node, items, frame, row, run);
  }
}

function lengthOf(list: unknown): number | undefined {
  return isTensor(list) ? list.shape[0] : (list as unknown[] | null | undefined)?.length;
}

function checkFanOut(lists: unknown[], most: number): void {
  const items = lists.reduce((sum: number, list) => sum + (lengthOf(list) ?? 0), 0);
  if (items <= most) return;
  const reason = `This forEach has ${items} items, over the server's limit of ${most}.`;
  throw failure('over-limit', reason, 'Send fewer at a time, or raise --max-items.');
}

async function stackOutputs(node: GroupNode, items: Row[], frame: Rows, row: number, run: Run): Promise<Row> {
  const read = (reference: Reference): unknown => frame.read(reference, row);
  const specs =
    items.length > 0 ? {} : stackedSpecs(node, frame.depth, read, await run.statesForShapes(stepsOf(node.body)));
  return mapValues(node.body.outputs, (_, name) => stack(name, items, specs[name]));
}

function itemsOf(list: unknown): unknown[] {
  if (Array.isArray(list)) return list;
  if (isTensor(list)) return unstack(list);
  throw failure('invalid-input', `The list for forEach is ${describeValue(list)}.`, 'Give it a list or a tensor.');
}
