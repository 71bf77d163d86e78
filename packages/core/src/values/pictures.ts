import type { Image } from './image';
import type { ElementType, Tensor, TensorData } from './tensor';

/** For each of three planes: the byte of the pixel that it takes, and its (byte − mean) / scale. */
export interface PlaneRecipe {
  bytes: number[];
  mean: number[];
  scale: number[];
}

/** Pictures of one size that stand for a tensor. With a recipe, it is a float32 [N,3,H,W]. */
export interface Pictures {
  images: Image[];
  recipe?: PlaneRecipe;
}

// Registered, since each bundle has its own copy of this module. Being hidden, it is left out of copies.
const PICTURES = Symbol.for('inferloom.pictures');

/**
 * A tensor whose elements are worked out when `data` is first read. An engine that can read pixels
 * itself never asks, and so saves writing, and reading back, twelve bytes a pixel.
 */
export function lazyTensor(type: ElementType, shape: number[], pictures: Pictures, compute: () => TensorData): Tensor {
  let data: TensorData | undefined;
  const tensor = {
    type,
    shape,
    get data() {
      data ??= compute();
      return data;
    },
    set data(replacement) {
      data = replacement;
    },
  };
  return Object.defineProperty(tensor, PICTURES, {
    get: () => (data || tensor.shape !== shape ? undefined : pictures),
  });
}

/** The pictures behind a tensor, until someone has had its elements and may have changed them. */
export function picturesOf(value: unknown): Pictures | undefined {
  return (value as { [PICTURES]?: Pictures } | null | undefined)?.[PICTURES];
}
