// How one value becomes one tensor.
import {
  allocate,
  describeTensor,
  type Image,
  isRecord,
  itemKind,
  type Kind,
  sizeOf,
  type Tensor,
  type TensorSpec,
} from '@inferloom/core';
import { itemSpec } from '@inferloom/core/run/stacking';
import { toJson } from '@inferloom/core/values/json';
import { dropAlpha } from '@inferloom/core/values/wire';

/** What a kind is as a tensor: lists of these lengths, where known, around cells of one type and shape. */
export interface Form {
  lists: (number | null)[];
  cell: TensorSpec;
  toCell(value: never): { type: Tensor['type']; shape: number[]; data: ArrayLike<unknown> };
}

/** Points and boxes are rows of numbers, in this order. */
const ROWS = [
  ['x', 'y'],
  ['x', 'y', 'width', 'height'],
];
const SCALARS = { number: 'float64', boolean: 'bool', string: 'string' } as const;

/** `undefined` for a kind that goes as JSON. `known` is what the steps tell of it. */
export function formOf(kind: Kind, known?: TensorSpec): Form | undefined {
  const item = itemKind(kind);
  if (item) {
    const form = formOf(item, itemSpec(known));
    // Lists of texts within a list, are seldom of one length.
    if (!form || (form.lists.length > 0 && form.cell.type === 'string')) return undefined;
    return { ...form, lists: [known?.shape?.[0] ?? null, ...form.lists] };
  }
  const single = (cell: TensorSpec, toCell: Form['toCell']): Form => ({ lists: [], cell, toCell });
  if (kind === 'tensor') return single(known ?? { type: 'float32' }, (tensor: Tensor) => tensor);
  if (kind === 'image') return single({ type: 'uint8', shape: known?.shape ?? [null, null, 3] }, toRgb);
  if (kind === 'vector')
    return single({ type: 'float32', shape: [known?.shape?.[0] ?? null] }, (data: Float32Array) => ({
      type: 'float32',
      shape: [data.length],
      data,
    }));
  if (kind === 'number' || kind === 'boolean' || kind === 'string')
    return single({ type: SCALARS[kind], shape: [] }, (value) => ({ type: SCALARS[kind], shape: [], data: [value] }));
  const row = isRecord(kind)
    ? ROWS.find((keys) => keys.length === Object.keys(kind).length && keys.every((key) => kind[key] === 'number'))
    : undefined;
  if (!row) return undefined;
  const spec = { type: 'float64' as const, shape: [row.length] };
  return single(spec, (record) => ({ ...spec, data: row.map((key) => record[key]) }));
}

export function specOf({ lists, cell }: Form): TensorSpec {
  return { type: cell.type, shape: cell.shape && [...lists, ...cell.shape] };
}

/** `undefined` when the value is ragged. */
export function toDense(value: unknown, form: Form): Tensor | undefined {
  const blank = { type: form.cell.type, shape: (form.cell.shape ?? []).map((side) => side ?? 0) };
  if (form.lists.length === 0) {
    if (value == null) return { type: blank.type, shape: [0, ...blank.shape.slice(1)], data: allocate(blank.type, 0) };
    const cell = form.toCell(value as never);
    if (ArrayBuffer.isView(cell.data)) return cell as Tensor;
  }
  const lengths: number[] = [];
  let level = [value];
  while (lengths.length < form.lists.length) {
    const lists = level as (unknown[] | null | undefined)[];
    // A skipped output has no rows, whatever their number would have been.
    const length = lists.find(Boolean)?.length ?? (lengths.length > 0 ? form.lists[lengths.length] : 0) ?? 0;
    if (lists.some((list) => list && list.length !== length)) return undefined;
    lengths.push(length);
    level = lists.flatMap((list) => list ?? Array(length).fill(null));
  }
  const cells = level.map((each) => (each == null ? undefined : form.toCell(each as never)));
  const first = cells.find(Boolean) ?? blank;
  const described = describeTensor(first);
  if (cells.some((cell) => cell && describeTensor(cell) !== described)) return undefined;

  const { type } = first;
  const size = sizeOf(first.shape);
  const data = allocate(type, cells.length * size);
  if (type === 'string') (data as string[]).fill('');
  else if (type.startsWith('float')) (data as Float32Array).fill(Number.NaN);
  for (const [index, cell] of cells.entries()) {
    if (!cell) continue;
    if (Array.isArray(data)) for (let i = 0; i < size; i++) data[index * size + i] = cell.data[i] as string;
    else (data as Float32Array).set(cell.data as Float32Array, index * size);
  }
  return { type, shape: [...lengths, ...first.shape], data };
}

/** A string for each item of a list, or one for the whole. */
export function toJsonTensor(value: unknown, isList: boolean): Tensor {
  const data = (value == null ? [] : isList ? (value as unknown[]) : [value]).map(toJson);
  return { type: 'string', shape: [data.length], data };
}

function toRgb({ width, height, data: rgba }: Image): Tensor {
  const data = new Uint8Array(width * height * 3);
  dropAlpha(rgba, data);
  return { type: 'uint8', shape: [height, width, 3], data };
}
