// From an image of a fixed size to tokens.
import { failure } from '@inferloom/core';
import * as z from 'zod/mini';
import type { StoredWeight } from '../../safetensors/read';
import { misshapen } from '../../weights';
import { convolve } from './convolution';
import { count } from './encoder';
import type { Features, Network } from './network';

const MAX_PATCHES = 16_384;

export const PATCH_FIELDS = {
  image_size: z.union([count, z.tuple([count, count])]),
  patch_size: count,
  num_channels: count,
};

export interface PatchGrid {
  channels: number;
  height: number;
  width: number;
  patch: number;
  rows: number;
  columns: number;
}

/** `size` is one side, or `[height, width]`. */
export function patchGrid(size: number | [number, number], patch: number, channels = 3): PatchGrid {
  const [height, width] = typeof size === 'number' ? [size, size] : size;
  const [rows, columns] = [Math.floor(height / patch), Math.floor(width / patch)];
  if (rows * columns >= 1 && rows * columns <= MAX_PATCHES) return { channels, height, width, patch, rows, columns };
  const reason = `Images of ${width}×${height} have ${rows * columns} patches, and from 1 to ${MAX_PATCHES} are taken.`;
  throw failure('unsupported-model', reason, 'Check the sizes in config.json and preprocessor_config.json.');
}

export interface PatchEmbedding {
  /** The convolution's prefix. */
  projection: string;
  /** A row for each patch. */
  positions: StoredWeight;
  /** The tokens that go before the patches, [1, tokens, width], with any positions added. */
  leading?: string;
}

/** Adds the input `pixels`, and gives [batch, tokens, width]. */
export function embedPatches(
  network: Network,
  grid: PatchGrid,
  { projection, positions, leading }: PatchEmbedding,
): Features {
  const pixels = network.input('pixels', ['batch', grid.channels, grid.height, grid.width]);
  const settings = { stride: grid.patch, padding: 'none' } as const;
  const { name, width } = convolve(network, { name: pixels, width: grid.channels }, projection, settings);
  if (positions.shape.at(-1) !== width) throw misshapen(`${projection}.weight`, { shape: [width, grid.channels] });
  const table = network.stored({ ...positions, shape: [1, grid.rows, grid.columns, width] });
  const placed = network.op('Add', [network.op('Transpose', [name], { perm: [0, 2, 3, 1] }), table]);
  const patches = network.reshape(placed, [0, grid.rows * grid.columns, width]);
  return {
    name: leading ? network.op('Concat', [network.repeatFor(pixels, leading), patches], { axis: 1 }) : patches,
    width,
  };
}

/** Some rows of a weight whose last axis is a row. They are a view of it. */
export function rowsOf({ shape, data, file }: StoredWeight, from: number, to?: number): StoredWeight {
  const width = shape.at(-1) as number;
  const rows = data.subarray(from * width * 4, to === undefined ? undefined : to * width * 4);
  return { shape: [rows.length / width / 4, width], data: rows, file };
}

/** The class token with its position, which is the first row of `positions`. */
export function classToken(network: Network, positions: StoredWeight): string {
  const token = network.weight('embeddings.cls_token', [1, 1, ...positions.shape.slice(-1)]);
  return network.op('Add', [token, network.stored(rowsOf(positions, 0, 1))]);
}
