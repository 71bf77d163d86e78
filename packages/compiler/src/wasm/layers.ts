// A program's maps and layers, with this back end's choices added.
import type { FeatureMap } from '../program/buffers';
import type * as scheduled from '../program/kernels';

/** Channels that a kernel writes at a time: two vectors. */
export const BLOCK = 8;

/** Each pixel is padded to whole blocks of channels, and each map has a border of zeros, so a convolution has no edge case. */
export interface StoredMap extends FeatureMap {
  /** Elements a pixel. The spare ones may hold anything, so they must reach no channel, even through a zero weight. */
  lanes: number;
  border: number;
  /**
   * Set when it is stored as whole numbers, which stand for (element − zero) × scale. If each run chooses those two, they
   * are 1 and 0 here, and `grid` is the address of the real ones.
   */
  integers?: { type: 'uint8' | 'int8' | 'int16'; scale: number; zero: number; grid?: number };
}

/** A vector each: the scale, the zero as four words, and the zero as sixteen bytes. */
export const GRID = { scale: 0, zero: 16, zeroBytes: 32, bytes: 64 };
/** The tasks that can share the search for a map's range. */
export const MOST_RANGES = 32;
/** The tokens that attention and products of maps take at a time. */
export const QUERIES = 5;

export interface ConvLayer extends scheduled.ConvLayer<StoredMap> {
  /** The side of a tile, if it uses Winograd's method. */
  winograd?: 2 | 4;
  /** It skips the taps that fall outside the map. See kernels/clipped.ts. */
  clips?: boolean;
}

/** Its input is integers, but its weights fit an int8 only with another zero than their own. See kernels/offsets.ts. */
export const hasOffsets = ({ input, filters }: ConvLayer): boolean => !!input.integers && filters.largest === undefined;

export type ImportLayer = scheduled.ImportLayer<StoredMap>;
export type PoolLayer = scheduled.PoolLayer<StoredMap>;
export type CopyLayer = scheduled.CopyLayer<StoredMap>;
export type ResizeLayer = scheduled.ResizeLayer<StoredMap>;
export type SequenceLayer = scheduled.SequenceLayer<StoredMap>;
export type NormaliseLayer = scheduled.NormaliseLayer<StoredMap>;
export type QuantiseLayer = scheduled.QuantiseLayer<StoredMap>;
export type ProductLayer = scheduled.ProductLayer<StoredMap>;
export type AttentionLayer = scheduled.AttentionLayer<StoredMap>;
export type Layer = Exclude<scheduled.Layer<StoredMap>, { filters: unknown }> | ConvLayer;

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;
export const elementBytes = ({ integers }: StoredMap): number => (!integers ? 4 : integers.type === 'int16' ? 2 : 1);
export const pixelBytes = (map: StoredMap): number => map.lanes * elementBytes(map);

/** The bytes from one pixel of a root to the next. */
export const tensorPixelBytes = ({ layout, channels }: FeatureMap): number => 4 * (layout === 'nhwc' ? channels : 1);

/** Winograd's tiles in a task, and in one register tile of its products. */
export const [MOST_TILES, MOST_TOGETHER] = [24, 6];
/** Keeps a tile's positions, which are read side by side, out of the same cache sets. */
export const STAGGER = 64;

/** Winograd's tiles along an axis. With a dilation, so many tiles interleave. */
export const tilesAlong = (length: number, tile: number, dilation: number): number =>
  Math.floor(length / (tile * dilation)) * dilation + Math.min(dilation, length % (tile * dilation));

export const positionsOf = ({ winograd = 2 }: ConvLayer): number => (winograd + 2) ** 2;
/** The bytes from one position to the next in scratch memory. */
export const scratchStep = (lanes: number): number => MOST_TILES * lanes * 4 + STAGGER;
