// The fast path for a batch: one run, on tensors and lists whose first dimension is the table's rows.
import {
  fieldsOf,
  isRecord,
  isTensor,
  type LoadedPlan,
  mapValues,
  type Port,
  type Reference,
  type StepNode,
} from '@inferloom/core';
import type { Column, Rows } from './columns';

/** Thrown when a step or a value shows that the rows cannot be run as one tensor. */
const NOT_STACKABLE = new Error('The rows must run apart.');
const notStackable = new WeakSet<LoadedPlan>();

/** `undefined` when the result might differ from that of each row alone. */
export async function runStacked(loaded: LoadedPlan, rows: Rows, signal: AbortSignal): Promise<Rows | undefined> {
  if (notStackable.has(loaded) || !isStackable(loaded)) return undefined;
  const { count } = rows;
  const inputs = mapValues(rows.columns, (column, name) => stack(column, count, loaded.plan.inputs[name]));
  if (Object.values(inputs).includes(undefined)) return undefined;
  const beforeStep = ({ step, options }: StepNode, given: object): void => {
    if (!step.rowwise?.(given, options)) throw NOT_STACKABLE;
    for (const value of Object.values(given)) split(value, count);
  };
  try {
    const { outputs } = await loaded.run(inputs, signal, { beforeStep });
    return { count, columns: mapValues(outputs, (value) => split(value, count)) };
  } catch (thrown) {
    if (thrown !== NOT_STACKABLE && (thrown as Error).cause !== NOT_STACKABLE) throw thrown;
    notStackable.add(loaded);
    return undefined;
  }
}

function isStackable({ plan, models, offload }: LoadedPlan): boolean {
  const inputs = fieldsOf(plan.inputs).map(({ name }) => name);
  const isWhole = ({ name, path }: Reference): boolean => path.length === (inputs.includes(name) ? 0 : 1);
  const isFree = ({ shape }: Port): boolean => shape?.[0] === null;
  const takesRows = (name: string): boolean => {
    const model = models.get(name);
    if (!model || plan.models[name]?.batch === false) return false;
    // Exporters of tabular models leave the batch dimension unnamed, or name it anew for each port.
    const isTabular = model.inputs.every(({ shape = [] }) => shape.length <= 2);
    return model.batched || (isTabular && [...model.inputs, ...model.outputs].every(isFree));
  };
  return (
    !offload &&
    Object.values(plan.outputs).every(isWhole) &&
    plan.nodes.every(
      (node) =>
        'step' in node &&
        node.step.rowwise &&
        !node.when &&
        Object.values(node.inputs).every(isWhole) &&
        Object.values(node.models).every(takesRows),
    )
  );
}

function stack(column: Column, count: number, kind: unknown): unknown {
  if (Array.isArray(column)) return kind === 'json' && column.every(isRecord) ? column : undefined;
  const [batch, ...rest] = column.shape;
  return batch === 1 ? { ...column, shape: [count, ...rest] } : undefined;
}

function split(value: unknown, count: number): Column {
  if (isTensor(value) && value.shape[0] === count) return { ...value, shape: [1, ...value.shape.slice(1)] };
  if (Array.isArray(value) && value.length === count) return value.map((item) => [item]);
  throw NOT_STACKABLE;
}
