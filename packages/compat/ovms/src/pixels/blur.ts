import type { Box } from '@inferloom/vision/pixels/image';
import type { Raster } from '@inferloom/vision/raster/raster';

/** OpenCV takes these in place of its formula. */
const SMALL_KERNELS: Record<number, number[]> = {
  3: [1, 2, 1],
  5: [1, 4, 6, 4, 1],
  7: [2, 7, 14, 18, 14, 7, 2],
  9: [4, 13, 30, 51, 60, 51, 30, 13, 4],
};

/** The weights of OpenCV's Gaussian blur of an odd size, when it is given no sigma. */
export function gaussianKernel(size: number): Float32Array {
  const radius = (size - 1) / 2;
  const sigma = 0.3 * (radius - 1) + 0.8;
  const weights =
    SMALL_KERNELS[size] ?? Array.from({ length: size }, (_, i) => Math.exp(-((i - radius) ** 2) / (2 * sigma ** 2)));
  const sum = weights.reduce((total, weight) => total + weight);
  return Float32Array.from(weights, (weight) => weight / sum);
}

/** Reflects about the edge pixels, which are not repeated. */
function mirror(index: number, length: number): number {
  const period = Math.max(2 * (length - 1), 1);
  const turn = Math.abs(index) % period;
  return turn < length ? turn : period - turn;
}

/** Blurs a box of a raster in place. It reads the pixels round the box, and writes only those inside. */
export function blur(raster: Raster, box: Box, kernel: Float32Array): void {
  const { data, column, row } = raster;
  const size = kernel.length;
  const offsets = (first: number, count: number, length: number, stride: number): Int32Array =>
    Int32Array.from({ length: count + size - 1 }, (_, i) => mirror(first + i - (size >> 1), length) * stride);
  const columns = offsets(box.x, box.width, raster.width, column);
  const rows = offsets(box.y, box.height, raster.height, row);
  const line = new Float32Array(columns.length);
  // Held column by column, so that the second pass reads in order too.
  const across = new Float32Array(box.width * rows.length);
  const weigh = (values: Float32Array, first: number): number => {
    let sum = 0;
    for (let i = 0; i < size; i++) sum += (kernel[i] as number) * (values[first + i] as number);
    return sum;
  };

  for (let channel = 0; channel < raster.channels; channel++) {
    const start = raster.start + channel * raster.plane;
    for (const [y, offset] of rows.entries()) {
      for (let x = 0; x < line.length; x++) line[x] = data[start + offset + (columns[x] as number)] as number;
      for (let x = 0; x < box.width; x++) across[x * rows.length + y] = weigh(line, x);
    }
    for (let x = 0; x < box.width; x++) {
      for (let y = 0; y < box.height; y++) {
        data[start + (box.x + x) * column + (box.y + y) * row] = weigh(across, x * rows.length + y);
      }
    }
  }
}
