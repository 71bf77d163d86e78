import type { Image } from '@inferloom/core';
import { LIMITS } from './limits';
import { type Numbers, statisticsOf } from './statistics';
import type { TensorImages, TensorStatistics } from './types';

/** Where an image's pixels lie in an array, and the values that are black and white. */
interface Pixels {
  data: Numbers;
  width: number;
  height: number;
  start: number;
  pixelStride: number;
  channelStride: number;
  range: [black: number, white: number];
}

const MAGENTA = [255, 0, 255];
/** The most pixels along each side that are averaged for one of the preview's. */
const SAMPLES = 3;

/** Draws reduced copies of images and tensors, until they have taken a trace's bytes. */
export class Previews {
  #bytesLeft = LIMITS.previewBytes;

  ofImage({ data, width, height }: Image): Image | undefined {
    return this.#draw({ data, width, height, start: 0, pixelStride: 4, channelStride: 1, range: [0, 255] });
  }

  /** `undefined` unless the shape is that of images with one channel or three. */
  ofTensor(data: Numbers, shape: number[], { min, max }: TensorStatistics): TensorImages | undefined {
    const isChannels = (length?: number): boolean => length === 1 || length === 3;
    const isPlanar = isChannels(shape[1]);
    const [count = 0, channels = 0, height = 0, width = 0] = isPlanar
      ? shape
      : [shape[0], shape[3], shape[1], shape[2]];
    if (shape.length !== 4 || !isChannels(channels) || Math.min(width, height) < 2) return undefined;

    const area = width * height;
    const [pixelStride, channelStride] = isPlanar ? [1, area] : [channels, 1];
    const range: Pixels['range'] = [min ?? 0, max ?? 0];
    const source = { data, width, height, range, pixelStride, channelStride: channels === 1 ? 0 : channelStride };
    const starts = Array.from({ length: Math.min(count, LIMITS.previewsOfTensor) }, (_, i) => i * area * channels);
    return {
      layout: isPlanar ? 'nchw' : 'nhwc',
      channels: Array.from({ length: channels }, (_, channel) =>
        isPlanar
          ? statisticsOf(data, channel * area, area, count, channels * area)
          : statisticsOf(data, channel, 1, count * area, channels),
      ),
      previews: starts.flatMap((start) => this.#draw({ ...source, start }) ?? []),
    };
  }

  #draw(source: Pixels): Image | undefined {
    const factor = Math.max(1, source.width / LIMITS.previewSide, source.height / LIMITS.previewSide);
    const reduced = (side: number): number => Math.max(1, Math.round(side / factor));
    const [width, height] = [reduced(source.width), reduced(source.height)];
    if (width * height * 4 > this.#bytesLeft) return undefined;
    this.#bytesLeft -= width * height * 4;

    const samples = Math.min(SAMPLES, Math.ceil(factor));
    const columns = samplePlaces(source.width, width, samples);
    const [black, white] = source.range;
    const data = new Uint8ClampedArray(width * height * 4).fill(255);
    for (const [y, rows] of samplePlaces(source.height, height, samples).entries()) {
      for (const [x, places] of columns.entries()) {
        const colour = meanColour(source, rows, places);
        const levels = colour.map((value) => (255 * (value - black)) / (white - black || 1));
        data.set(colour.every(Number.isFinite) ? levels : MAGENTA, (y * width + x) * 4);
      }
    }
    return { width, height, data };
  }
}

/** For each pixel along a side of the preview, the source's pixels that it averages. */
function samplePlaces(from: number, to: number, samples: number): number[][] {
  return Array.from({ length: to }, (_, place) =>
    Array.from({ length: samples }, (_, i) => Math.floor(((place + (i + 0.5) / samples) * from) / to)),
  );
}

function meanColour(source: Pixels, rows: number[], columns: number[]): number[] {
  const { data, width, start, pixelStride, channelStride } = source;
  return [0, 1, 2].map((channel) => {
    let sum = 0;
    for (const y of rows) {
      for (const x of columns) sum += Number(data[start + (y * width + x) * pixelStride + channel * channelStride]);
    }
    return sum / (rows.length * columns.length);
  });
}
