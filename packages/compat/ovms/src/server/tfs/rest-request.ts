import { type ElementType, failure, isRecord, type Port, quoted } from '@inferloom/core';
import { badRequest, fromBase64, fromElements, type InputTensor } from '@inferloom/serving';

export interface PredictRequest {
  tensors: InputTensor[];
  /** It came as `instances`, and so is answered with `predictions`. */
  isInRows: boolean;
}

function check(holds: unknown, reason: string): asserts holds {
  const remedy = 'Send { "instances": [{ NAME: row }] } or { "inputs": { NAME: tensor } }.';
  if (!holds) throw badRequest(reason, remedy);
}

const isFile = (value: unknown): value is { b64: string } =>
  isRecord(value) && typeof value.b64 === 'string' && Object.keys(value).length === 1;
const isNamed = (value: unknown): value is Record<string, unknown> => isRecord(value) && !isFile(value);

/** JSON has no element types, so each tensor takes that of the input that it is sent to. */
export function readRequest(body: unknown, ports: Port[]): PredictRequest {
  check(isRecord(body), 'The body is not an object.');
  const { instances, inputs } = body;
  const isInRows = instances !== undefined;
  check(isInRows !== (inputs !== undefined), 'The request must have either "instances" or "inputs".');
  const columns = isInRows ? columnsOf(instances, ports) : namedIn(inputs, ports);
  return { isInRows, tensors: columns.map(([name, nested]) => inputTensorOf(name, nested, ports)) };
}

/** A model's only input needs no name. */
function namedIn(nested: unknown, ports: Port[]): [string, unknown][] {
  if (isNamed(nested)) return Object.entries(nested);
  const names = ports.map(({ name }) => name);
  check(names.length === 1, `The tensor has no name, and the inputs are ${quoted(names)}.`);
  return [[names[0] as string, nested]];
}

function columnsOf(rows: unknown, ports: Port[]): [string, unknown][] {
  check(Array.isArray(rows), '"instances" is not a list.');
  if (rows.length === 0) return ports.map(({ name }) => [name, []]);
  if (!isNamed(rows[0])) return namedIn(rows, ports);
  const names = Object.keys(rows[0]);
  const unexpected = rows.findIndex(
    (row) =>
      !isNamed(row) || Object.keys(row).length !== names.length || !names.every((name) => Object.hasOwn(row, name)),
  );
  check(unexpected < 0, `Instance ${unexpected} does not have the same inputs as the first.`);
  return names.map((name) => [name, rows.map((row) => row[name])]);
}

function inputTensorOf(name: string, nested: unknown, ports: Port[]): InputTensor {
  const port = ports.find((each) => each.name === name) ?? ports.find(({ aliases }) => aliases?.includes(name));
  const sides: number[] = [];
  let first = nested;
  for (; Array.isArray(first); first = first[0]) sides.push(first.length);
  const type = typeof first === 'string' || isFile(first) ? 'string' : (port?.type ?? 'float32');
  // An empty list cannot show the shape of what it would hold.
  const unseen = first === undefined ? (port?.shape?.slice(sides.length) ?? []) : [];
  const shape = [...sides, ...unseen.map((side) => side ?? 0)];
  return { name, type, shape, read: () => fromElements(type, shape, flatten(nested, sides, type)) };
}

function flatten(nested: unknown, sides: number[], type: ElementType): unknown[] {
  const elements: unknown[] = [];
  function visit(value: unknown, depth: number): void {
    const isList = Array.isArray(value);
    if (isList ? value.length !== sides[depth] : depth < sides.length)
      throw failure('tensor-mismatch', 'The rows differ in length.', 'Pad them to one length.');
    if (isList) for (const item of value) visit(item, depth + 1);
    else if (isFile(value) && type === 'string') elements.push(fromBase64(value.b64));
    else if (suits(value, type)) elements.push(value);
    else throw failure('tensor-mismatch', `Element ${elements.length} is not ${type}.`, 'Correct the data.');
  }
  visit(nested, 0);
  return elements;
}

function suits(value: unknown, type: ElementType): boolean {
  if (type === 'string') return typeof value === 'string';
  return typeof value === 'number' || typeof value === 'bigint' || (typeof value === 'boolean' && type === 'bool');
}
