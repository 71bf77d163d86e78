import { failure, locate } from '../errors';
import type { LoadedModel } from '../model';
import { holds } from '../plan/condition';
import { deferredGroupsOf } from '../plan/graph';
import {
  type GroupNode,
  type Plan,
  type PlanNode,
  type Reference,
  type Scope,
  type StepNode,
  stepsOf,
} from '../plan/plan';
import { dropReason } from '../step';
import { describeValue, fieldsOf, findMismatch } from '../values/kinds';
import { toCpu } from '../values/resident';
import { isTensor, unstack } from '../values/tensor';
import { bindModel } from './batching';
import { Frame } from './frame';
import { stack, stackedSpecs } from './stacking';
import { type Captured, captureName, type Deferred, type StreamState } from './stream';
import type { ModelTiming, Timings } from './timings';

/** How many items a step works on at a time: the largest batch, and the bound on tensors in flight. */
export const ITEMS_AT_ONCE = 16;

/** What loading a plan leaves for its runs. */
export interface Loaded {
  plan: Plan;
  models: ReadonlyMap<string, LoadedModel>;
  states: ReadonlyMap<StepNode, unknown>;
  nextTask(): Promise<void>;
}

type Row = Record<string, unknown>;

export interface RunResult {
  outputs: Row;
  timings: Pick<Timings, 'steps' | 'models'>;
  /** What a stream's frame has left for later. */
  deferred: Deferred[];
}

export interface DeferredResult extends Pick<RunResult, 'timings'> {
  rows: (Row | null)[];
}

export interface RunSettings {
  /** Makes the run a frame of this stream. */
  stream?: StreamState;
  /** Some of the pictures are on a device. */
  hasResidents?: boolean;
}

interface Run extends Loaded, RunSettings, Pick<RunResult, 'timings' | 'deferred'> {
  signal: AbortSignal;
}

/** Runs a loaded plan once, on inputs that already have their kinds. */
export function execute(loaded: Loaded, inputs: Row, signal?: AbortSignal, settings?: RunSettings): Promise<RunResult> {
  const frame = new Frame();
  for (const { name } of fieldsOf(loaded.plan.inputs)) frame.columns.set(name, [inputs[name] ?? null]);
  return supervise({ ...loaded, ...settings }, signal, async (run) => {
    const [outputs = {}] = await runScope(loaded.plan, frame, run);
    return { outputs, timings: run.timings, deferred: run.deferred };
  });
}

/** Runs the body of a deferred group on what some frame captured for it. */
export function executeDeferred(
  loaded: Loaded,
  group: string,
  captured: Captured[],
  signal?: AbortSignal,
  hasResidents?: boolean,
): Promise<DeferredResult> {
  const node = deferredGroupsOf(loaded.plan).find(({ where }) => where.step === group) as GroupNode;
  const read = (reference: Reference, row: number): unknown => captured[row]?.[captureName(reference)];
  const around = { depth: node.defer?.depth ?? 0, read, drop() {} };
  const frame = new Frame({ frame: around, rows: [...captured.keys()], isForEach: true });
  return supervise({ ...loaded, hasResidents }, signal, async (run) => {
    const rows = await runScope(node.body, frame, run);
    return { rows: rows.map((row, index) => (frame.dropped.has(index) ? null : row)), timings: run.timings };
  });
}

async function supervise<T>(
  loaded: Loaded & RunSettings,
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
    models: Object.fromEntries(Object.keys(plan.models).map((name) => [name, { ms: 0, calls: 0, items: 0 }])),
  };
  try {
    const result = await work({ ...loaded, timings, deferred: [], signal: stop.signal });
    signal?.throwIfAborted();
    return result;
  } catch (thrown) {
    // The steps beside the one that failed have nobody to work for.
    stop.abort(thrown);
    throw signal?.aborted ? signal.reason : thrown;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

/** Starts each node once those that it reads are done, and lets go of a value after its last reader. */
async function runScope(scope: Scope, frame: Frame, run: Run): Promise<Row[]> {
  const kept = Object.values(scope.outputs).filter(({ depth }) => depth === frame.depth);
  const readers = new Map<string, number>();
  for (const name of [...scope.nodes.flatMap(({ reads }) => reads), ...kept.map((reference) => reference.name)]) {
    readers.set(name, (readers.get(name) ?? 0) + 1);
  }

  const done = new Map<string, Promise<void>>();
  const runInTurn = async (node: PlanNode): Promise<void> => {
    await Promise.all(node.reads.map((name) => done.get(name)));
    const column = await runNode(node, frame, run);
    if (readers.has(node.name)) frame.columns.set(node.name, column);
    for (const name of node.reads) {
      const left = (readers.get(name) as number) - 1;
      readers.set(name, left);
      if (left === 0) frame.columns.delete(name);
    }
  };
  for (const node of scope.nodes) done.set(node.name, runInTurn(node));
  await Promise.all(done.values());

  const outputs = Object.entries(scope.outputs);
  return frame.rows.map((row) =>
    Object.fromEntries(outputs.map(([name, reference]) => [name, frame.read(reference, row) ?? null])),
  );
}

async function runNode(node: PlanNode, frame: Frame, run: Run): Promise<unknown[]> {
  run.signal.throwIfAborted();
  const { when } = node;
  const rows = frame.rows.filter(
    (row) => !frame.dropped.has(row) && (!when || holds(when, (reference) => frame.read(reference, row))),
  );
  const column: unknown[] = frame.rows.map(() => null);
  try {
    if ('step' in node) await runStep(node, frame, rows, column, run);
    else if (node.defer && run.stream) deferGroup(node, frame, rows, column, run);
    else await runGroup(node, frame, rows, column, run);
  } catch (thrown) {
    throw locate(thrown, node.where, 'step-failed', "Check the step's inputs and options.");
  }
  return column;
}

async function runStep(node: StepNode, frame: Frame, rows: number[], column: unknown[], run: Run): Promise<void> {
  const { step, options } = node;
  const { signal, timings, nextTask } = run;
  const start = performance.now();
  const bound = Object.entries(node.models).map(([option, name]) => [
    option,
    bindModel(run.models.get(name) as LoadedModel, { signal, nextTask, timing: timings.models[name] as ModelTiming }),
  ]);
  const context = {
    options,
    signal,
    state: run.states.get(node),
    models: Object.fromEntries(bound),
    stream: run.stream?.contextFor(node),
  };
  const optional = new Set(fieldsOf(step.inputs).flatMap((field) => (field.optional ? [field.name] : [])));
  let items = 0;

  const runRow = async (row: number): Promise<void> => {
    const inputs = frame.readAll(node.inputs, row);
    for (const name of Object.keys(inputs)) {
      if (inputs[name] !== null) continue;
      // What needs a skipped value is skipped too.
      if (!optional.has(name)) return;
      delete inputs[name];
    }
    const wrongInput = findMismatch(inputs, step.inputs, 'in');
    if (wrongInput) throw failure('invalid-input', wrongInput, `Check what is connected to ${step.name}.`);
    items++;
    if (run.hasResidents && !step.gpu) await toCpu(inputs);
    const result = await step.run(inputs, context);
    const reason = dropReason(result);
    if (reason !== undefined) return frame.drop(row, reason);
    const wrongOutput = findMismatch(result, step.outputs, 'result');
    if (wrongOutput) throw failure('step-failed', wrongOutput, `Make ${step.name} return what its "outputs" declare.`);
    column[row] = result;
  };

  for (let first = 0; first < rows.length; first += ITEMS_AT_ONCE) {
    if (first > 0) await nextTask();
    signal.throwIfAborted();
    await Promise.all(rows.slice(first, first + ITEMS_AT_ONCE).map(runRow));
  }
  if (items > 0) timings.steps[node.where.step] = { ms: performance.now() - start, items };
}

/** Leaves the work of these rows for later, and gives every row what has come back for its key. */
function deferGroup(node: GroupNode, frame: Frame, rows: number[], column: unknown[], run: Run): void {
  const { key, captures } = node.defer as NonNullable<GroupNode['defer']>;
  const group = node.where.step;
  const keyOf = (row: number): string => String(frame.read(key, row));
  const capture = (row: number): Captured =>
    Object.fromEntries(captures.map((reference) => [captureName(reference), frame.read(reference, row)]));
  if (rows.length > 0) run.deferred.push({ group, keys: rows.map(keyOf), captured: rows.map(capture) });
  for (const row of frame.rows) column[row] = run.stream?.collect(group, keyOf(row));
}

async function runGroup(node: GroupNode, frame: Frame, rows: number[], column: unknown[], run: Run): Promise<void> {
  const { forEach, body } = node;
  // Splitting a tensor takes its elements.
  if (forEach && run.hasResidents) await toCpu(rows.map((row) => frame.read(forEach.list, row)).filter(isTensor));
  const lists = rows.flatMap((row) => {
    const list = forEach ? frame.read(forEach.list, row) : [null];
    return list === null ? [] : [{ row, items: itemsOf(list) }];
  });
  const outerRows = lists.flatMap(({ row, items }) => items.map(() => row));
  const inner = new Frame({ frame, rows: outerRows, isForEach: forEach !== undefined });
  if (forEach)
    inner.columns.set(
      forEach.as,
      lists.flatMap(({ items }) => items),
    );
  const results = await runScope(body, inner, run);

  if (forEach?.gather === 'stack' && run.hasResidents) await toCpu(results);

  const gathered = new Map(lists.map(({ row }): [number, Row[]] => [row, []]));
  for (const [index, result] of results.entries()) {
    if (!inner.dropped.has(index)) gathered.get(outerRows[index] as number)?.push(result);
  }
  for (const [row, items] of gathered) {
    if (!forEach) column[row] = items[0] ?? null;
    else column[row] = forEach.gather === 'list' ? items : stackOutputs(node, items, frame, row, run);
  }
}

function stackOutputs(node: GroupNode, items: Row[], frame: Frame, row: number, run: Run): Row {
  const specs =
    items.length > 0 ? {} : stackedSpecs(node, frame.depth, (reference) => frame.read(reference, row), run.states);
  const stacked = Object.keys(node.body.outputs).map((name) => [
    name,
    stack(
      name,
      items.map((item) => item[name]),
      specs[name],
    ),
  ]);
  return Object.fromEntries(stacked);
}

function itemsOf(list: unknown): unknown[] {
  if (Array.isArray(list)) return list;
  if (isTensor(list)) return unstack(list);
  throw failure('invalid-input', `The list for forEach is ${describeValue(list)}.`, 'Give it a list or a tensor.');
}
