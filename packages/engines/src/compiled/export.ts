import { failure, sizeOf } from '@inferloom/core';
import type { Placed } from './kernels/kernel';
import type { View } from './network';

/** The dimensions of one item of an output. */
export function itemShape({ map: { channels }, channelsLast, shape }: View, { height, width }: Placed): number[] {
  if (!shape) return channelsLast ? [height, width, channels] : [channels, height, width];
  const length = channels * height * width;
  const resolved = shape.map((each) => (each < 0 ? length / -sizeOf(shape) : each));
  if (sizeOf(resolved) === length && resolved.every(Number.isInteger)) return resolved;
  throw failure(
    'tensor-mismatch',
    `An output of ${length} numbers cannot take the shape [${shape}].`,
    'Give the model a size that it was made for.',
  );
}

/** Copies a batch of maps out of the engine's memory, in the order that ONNX expects. */
export function exportMaps(
  heap: Float32Array,
  { map, channelsLast }: View,
  placed: Placed,
  batch: number,
  target: Float32Array,
): void {
  const { channels, lanes } = map;
  const { height, width } = placed;
  const [pixelStep, channelStep] = channelsLast ? [channels, 1] : [1, height * width];
  for (let image = 0; image < batch; image++) {
    let to = image * channels * height * width;
    for (let y = 0; y < height; y++) {
      let from = (placed.at + image * placed.image + y * placed.row) / 4;
      for (let x = 0; x < width; x++, from += lanes, to += pixelStep) {
        for (let channel = 0; channel < channels; channel++)
          target[to + channel * channelStep] = heap[from + channel] as number;
      }
    }
  }
}
