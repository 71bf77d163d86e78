export type Size = readonly [height: number, width: number];

/**
 * A batch of feature maps, kept channels-last. Each pixel is padded to whole blocks of channels, and
 * each map has a border of zeros, so that no kernel has an edge case.
 */
export interface FeatureMap {
  channels: number;
  /** Floats a pixel. The spare ones hold finite numbers that nothing weighs. */
  lanes: number;
  border: number;
  /** Known when the model's input has a fixed size, and after a global pool. */
  size?: Size;
}

/** Channels that a kernel writes at a time: two vectors. */
export const BLOCK = 8;

export type Activation =
  | { kind: 'relu' | 'sigmoid' }
  | { kind: 'clip'; least: number; most: number }
  | { kind: 'prelu'; slopes: Float32Array };

export interface Window {
  size: Size;
  stride: Size;
  pads: readonly [top: number, left: number, bottom: number, right: number];
}

interface LayerBase {
  input: FeatureMap;
  output: FeatureMap;
  /** A second operand, of the output's size or 1×1. */
  other?: FeatureMap;
  activation?: Activation;
}

/** Turns the caller's planes into a feature map. `input` describes those planes. */
export interface ImportLayer extends LayerBase {
  kind: 'import';
  scale: Float32Array;
  bias: Float32Array;
}

/** activation(filters ∗ input + bias + other). Filters are [out, in, height, width]; a depthwise one has one `in`. */
export interface ConvLayer extends LayerBase {
  kind: 'conv' | 'depthwise';
  window: Window;
  filters: Float32Array;
  bias: Float32Array;
}

/** With no window, over the whole map. */
export interface PoolLayer extends LayerBase {
  kind: 'pool';
  reduce: 'max' | 'mean';
  window?: Window;
  countsPadding?: boolean;
}

/** activation((input × scale + bias) combined with other). */
export interface ElementwiseLayer extends LayerBase {
  kind: 'elementwise';
  scale: Float32Array;
  bias: Float32Array;
  combine?: 'add' | 'sub' | 'mul';
}

/** Repeats each pixel `factor` times, and adds zeros around the map and after its channels. */
export interface CopyLayer extends LayerBase {
  kind: 'copy';
  factor: Size;
  pads: Window['pads'];
}

export type Layer = ImportLayer | ConvLayer | PoolLayer | ElementwiseLayer | CopyLayer;

/** A feature map as ONNX sees it. */
export interface View {
  map: FeatureMap;
  channelsLast?: boolean;
  /** The dimensions after the batch, if it was reshaped. One may be −1. */
  shape?: number[];
}

export interface Network {
  /** In the order that they run. The first is the import. */
  layers: Layer[];
  outputs: Map<string, View>;
}

export function outputSize(layer: Layer, [height, width]: Size): Size {
  if (layer.kind === 'copy') {
    const [top, left, bottom, right] = layer.pads;
    return [height * layer.factor[0] + top + bottom, width * layer.factor[1] + left + right];
  }
  if (layer.kind === 'import' || layer.kind === 'elementwise') return [height, width];
  if (!layer.window) return [1, 1];
  const { size, stride, pads } = layer.window;
  return [
    Math.floor((height + pads[0] + pads[2] - size[0]) / stride[0]) + 1,
    Math.floor((width + pads[1] + pads[3] - size[1]) / stride[1]) + 1,
  ];
}

export const isOnePixel = ({ size }: FeatureMap): boolean => size?.[0] === 1 && size[1] === 1;
