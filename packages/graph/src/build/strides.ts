import type { Dim } from './dims';

/** How far apart neighbours lie along each axis, in row-major order. */
export function stridesOf(shape: Dim[]): number[] {
  return shape.map((_, axis) => (shape.slice(axis + 1) as number[]).reduce((total, length) => total * length, 1));
}

/** The strides that read a tensor as if it had been broadcast to `rank` dimensions. */
export function broadcastStrides(shape: Dim[], rank: number): number[] {
  const own = stridesOf(shape).map((stride, axis) => (shape[axis] === 1 ? 0 : stride));
  return [...new Array<number>(rank - shape.length).fill(0), ...own];
}

/** Gives one place in the source after another, for the elements of `shape` in order. */
export function walker(shape: Dim[], strides: number[], start = 0): () => number {
  const position = shape.map(() => 0);
  let next = start;
  return () => {
    const place = next;
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      const [stride, length] = [strides[axis] as number, shape[axis] as number];
      next += stride;
      if (++(position[axis] as number) < length) break;
      position[axis] = 0;
      next -= stride * length;
    }
    return place;
  };
}
