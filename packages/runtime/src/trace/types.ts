import type { ElementType, Image } from '@inferloom/core';

/** Of the finite elements. All three are `null` when there are none. */
export interface TensorStatistics {
  min: number | null;
  max: number | null;
  mean: number | null;
  nans: number;
  infinities: number;
}

export interface TracedImage {
  kind: 'image';
  width: number;
  height: number;
  /** A reduced copy, as RGBA. */
  preview?: Image;
}

/** A vector is given as a tensor with one dimension. */
export interface TracedTensor extends TensorStatistics {
  kind: 'tensor';
  type: ElementType;
  shape: number[];
  /** Its first elements. */
  first: (number | bigint | string)[];
  /** Set when it has the shape of a batch of images. */
  images?: TensorImages;
}

export interface TensorImages {
  layout: 'nchw' | 'nhwc';
  channels: TensorStatistics[];
  /**
   * The first images, with channels 0, 1 and 2 as red, green and blue, so that BGR looks blue. The tensor's `min` is black,
   * its `max` white, and a pixel that is not finite magenta.
   */
  previews: Image[];
}

/** A summary of a value. A `length` is that of the whole, of which the start is kept. */
export type TracedValue =
  | TracedImage
  | TracedTensor
  | { kind: 'value'; value: number | bigint | boolean | null }
  | { kind: 'text'; value: string; length: number }
  | { kind: 'list'; items: TracedValue[]; length: number }
  | { kind: 'record'; fields: TracedValues; length: number }
  | { kind: 'omitted'; reason: string };

export type TracedValues = Record<string, TracedValue>;

/** Times leave out the making of the trace. `outputs` is empty if the work did not end with a result. */
export interface TracedWork {
  /** From when the inputs had been read. */
  startMs: number;
  /** Items that are batched each count the whole batch's time. */
  ms: number;
  inputs: TracedValues;
  outputs: TracedValues;
  /** The message of what it threw. */
  error?: string;
}

export interface TracedCall extends TracedWork {
  model: string;
}

export interface TracedItem extends TracedWork {
  /** Its place in each `forEach` around it, outermost first. */
  index: number[];
  calls: TracedCall[];
  /** Why the step left the item out. */
  dropped?: string;
}

export interface TracedStep extends Pick<TracedWork, 'startMs' | 'ms'> {
  /** As in the timings. */
  step: string;
  use: string;
  options: TracedValues;
  /** How many items it ran on: 0 when it was skipped, or the run failed first. */
  count: number;
  /** The first items, and the first that failed. */
  items: TracedItem[];
  /** It was offloaded, so only its `ms` and `count` are known. */
  onServer: boolean;
}

/** What happened in one run, as plain data. */
export interface Trace {
  inputs: TracedValues;
  /** In an order that they can run in, with groups opened up. */
  steps: TracedStep[];
  /** Empty if the run failed. */
  outputs: TracedValues;
  /** The message of the error that it failed with. */
  error?: string;
}
