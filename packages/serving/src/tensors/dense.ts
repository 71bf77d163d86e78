import { allocate, describeTensor, sizeOf, type Tensor } from '@inferloom/core';
import type { Form } from './form';

/** One value as one tensor, or `undefined` when it is ragged. */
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
