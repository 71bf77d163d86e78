import type { Image } from './image';

/** A large picture that was decoded at a fraction of its size. */
export interface Reduction {
  image: Image;
  /** Each of its pixels stands for this many of the original's, along each side. */
  factor: number;
  /** Decodes the picture at its full size, once. */
  whole(): Promise<Image>;
}

const REDUCTION = Symbol.for('inferloom.reduction');

/** It has the original's size, and no `data`. Only steps that declare a `reduction` are given one. */
export function reducedImage(width: number, height: number, reduction: Reduction): Image {
  return Object.defineProperty({ width, height }, REDUCTION, { value: reduction }) as Image;
}

export function reductionOf(value: unknown): Reduction | undefined {
  return (value as { [REDUCTION]?: Reduction } | null | undefined)?.[REDUCTION];
}
