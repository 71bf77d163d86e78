import { type Image, isRecord, itemKind, type Kind, type Tensor, type TensorSpec } from '@inferloom/core';
import { itemSpec } from '@inferloom/core/run/stacking';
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
    // Lists of strings within a list are seldom of one length.
    if (!form || (form.lists.length > 0 && form.cell.type === 'string')) return undefined;
    return { ...form, lists: [known?.shape?.[0] ?? null, ...form.lists] };
  }
  const single = (cell: TensorSpec, toCell: Form['toCell']): Form => ({ lists: [], cell, toCell });
  if (kind === 'tensor') return single(known ?? { type: 'float32' }, (tensor: Tensor) => tensor);
  if (kind === 'image') return single({ type: 'uint8', shape: known?.shape ?? [null, null, 3] }, toRgb);
  if (kind === 'vector') return single({ type: 'float32', shape: [known?.shape?.[0] ?? null] }, fromVector);
  if (kind === 'number' || kind === 'boolean' || kind === 'string')
    return single({ type: SCALARS[kind], shape: [] }, (value) => ({ type: SCALARS[kind], shape: [], data: [value] }));
  const row = isRecord(kind)
    ? ROWS.find((keys) => keys.length === Object.keys(kind).length && keys.every((key) => kind[key] === 'number'))
    : undefined;
  if (!row) return undefined;
  const spec = { type: 'float64' as const, shape: [row.length] };
  return single(spec, (record) => ({ ...spec, data: row.map((key) => record[key]) }));
}

const fromVector = (data: Float32Array): Tensor => ({ type: 'float32', shape: [data.length], data });

function toRgb({ width, height, data: rgba }: Image): Tensor {
  const data = new Uint8Array(width * height * 3);
  dropAlpha(rgba, data);
  return { type: 'uint8', shape: [height, width, 3], data };
}
