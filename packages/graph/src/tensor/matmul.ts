import { sizeOf } from '@inferloom/core';
import { contiguous } from './move';
import { broadcast, type NumberArray, transposed, type View } from './view';

/** Fills `result` with a × b, by NumPy's rules for vectors and for the axes before the last two. */
export function matmul(a: View, b: View, result: NumberArray): NumberArray {
  const left = a.shape.length > 1 ? a : broadcast(a, [1, ...a.shape]);
  const last = b.shape.length - 1;
  // The second operand is read a column at a time.
  const right =
    last > 0 ? transposed(b, [...b.shape.keys()].with(-1, last - 1).with(-2, last)) : broadcast(b, [1, ...b.shape]);
  const rank = Math.max(left.shape.length, right.shape.length);
  const batch = Array.from({ length: rank - 2 }, (_, axis) => {
    const [own = 1, other = 1] = [left, right].map(({ shape }) => shape.at(axis - rank));
    return own === 1 ? other : own;
  });
  const [rows, columns] = [left, right].map((view) =>
    contiguous(broadcast(view, [...batch, ...view.shape.slice(-2)])),
  ) as [NumberArray, NumberArray];
  const [[height = 0, depth = 0], [width = 0]] = [left.shape.slice(-2), right.shape.slice(-2)];
  for (let row = 0; row < sizeOf(batch) * height; row++) {
    for (let column = 0; column < width; column++) {
      const [from, to] = [row * depth, (Math.floor(row / height) * width + column) * depth];
      let sum = 0;
      for (let i = 0; i < depth; i++) sum += (rows[from + i] as number) * (columns[to + i] as number);
      result[row * width + column] = sum;
    }
  }
  return result;
}
