// The calling convention between plans and kernels.

import type { Span } from '../run/spans';

/** A kernel in its module: the index of its function, and the address of its data. */
export interface Linked {
  index: number;
  data: number;
}

/** Where a feature map lies: the address of its first pixel, the bytes to the next row and image, and its size. */
export interface Placed<T = number> {
  at: T;
  row: T;
  image: T;
  height: T;
  width: T;
}

/** Added to an address that counts from the start of the running thread's own scratch memory. */
export const IN_SCRATCH = 1;

export const NOWHERE: Placed = { at: 0, row: 0, image: 0, height: 0, width: 0 };
export const CALL_WORDS = 21;

/** A call lies in memory as the index of its function, then its arguments in the order of `Arguments` in kernels/kernel.ts. */
export function writeCall(
  words: Int32Array,
  start: number,
  kernel: Linked,
  share: Span,
  blocks: Span,
  maps: Placed[],
): void {
  let at = start;
  words[at++] = kernel.index;
  words[at++] = share[0];
  words[at++] = share[1];
  words[at++] = blocks[0];
  words[at++] = blocks[1];
  words[at++] = kernel.data;
  for (const map of maps) {
    words[at++] = map.at;
    words[at++] = map.row;
    words[at++] = map.image;
    words[at++] = map.height;
    words[at++] = map.width;
  }
}
