import { type Image, type Resident, residentOf } from '@inferloom/core';

/**
 * The WGSL twin of a pixel function. Its body runs for each `x` and `y` of the result, and writes
 * `results[at]`. It reads `source`, which has `columns` and `rows`, and its own `number(i)`.
 */
export interface Shader {
  body: string;
  /** The declaration of `source` and the element type of `results`, where they are not pixel words. */
  source?: string;
  results?: string;
}

/** A picture on the GPU. Each pixel function hands it the shader that does what the function does. */
export interface GpuPixels extends Resident {
  apply(shader: Shader, width: number, height: number, ...numbers: ArrayLike<number>[]): Image;
}

export const onGpu = (image: Image): GpuPixels | undefined => residentOf<GpuPixels>(image);
