// The layers as the GPU runs them. A map holds its channels in quads, which are vectors of four floats. The lanes past
// its last channel are zeros.

import { sizeOf } from '@inferloom/core';
import type { FeatureMap } from '../program/buffers';
import type { ConvLayer, Layer, QuantiseLayer } from '../program/kernels';
import type { Extent } from '../program/sizes';

/** Each group's outputs fill whole quads. */
export interface MatrixLayer extends Omit<ConvLayer, 'kind' | 'filters'> {
  kind: 'conv';
  /** Its place among the artifact's matrices. */
  matrix: number;
  /** Set for weights of one byte: what to subtract from each output's, once `flip` has made them unsigned. */
  bytes?: { zeros: Float32Array; flip: number };
}

export interface DepthwiseLayer extends Omit<ConvLayer, 'kind' | 'filters'> {
  kind: 'depthwise';
  /** As [tap, lane]. */
  taps: Float32Array;
}

/** The least and the most of its input, and of 0. An output of one pixel covers the batch, and else each covers a share. */
export interface RangeLayer extends Omit<QuantiseLayer, 'kind'> {
  kind: 'range';
}

/** A `quantise` has its range as `rest`. */
export type GpuLayer = Exclude<Layer, ConvLayer> | MatrixLayer | DepthwiseLayer | RangeLayer;
export type LayerOf<Kind extends GpuLayer['kind']> = Extract<GpuLayer, { kind: Kind }>;

export const quadsIn = (channels: number): number => Math.ceil(channels / 4);
export const pixelsIn = ({ batch, size }: Extent): number => batch * sizeOf(size);

/** For a typical input. */
export const quadsOf = (map: FeatureMap): number => pixelsIn(map) * quadsIn(map.channels);
