import {
  allocate,
  failure,
  type Image,
  lazyTensor,
  type PlaneRecipe,
  type Port,
  type Shader,
  type Tensor,
  type TensorData,
  wordsOf,
} from '@inferloom/core';

export type Layout = 'nchw' | 'nhwc';
export type Colour = 'rgb' | 'bgr' | 'grey';

/** Each value is (pixel − mean) / scale, for pixels of 0 to 255. Lists are in the tensor's channel order. */
export interface TensorFormat {
  layout: Layout;
  colour: Colour;
  mean: number | number[];
  scale: number | number[];
  type: 'float32' | 'uint8' | 'int8' | 'int32';
}

/** What a model's image input says of itself. */
export interface ImagePort {
  layout: Layout;
  channels: number;
  size?: [width: number, height: number];
}

export function readImagePort({ shape }: Port): ImagePort | undefined {
  if (shape?.length !== 4) return undefined;
  const isChannels = (length: number | null | undefined): length is number => length === 1 || length === 3;
  const layout = isChannels(shape[1]) ? 'nchw' : 'nhwc';
  const [channels, height, width] = layout === 'nchw' ? shape.slice(1) : [shape[3], shape[1], shape[2]];
  if (!isChannels(channels)) return undefined;
  return { layout, channels, size: width && height ? [width, height] : undefined };
}

export function imageShape({ layout, colour }: TensorFormat, [width, height]: [number, number] = [0, 0]): number[] {
  const channels = colour === 'grey' ? 1 : 3;
  return layout === 'nchw' ? [1, channels, height, width] : [1, height, width, channels];
}

/** Prepares the conversion of images to one format, with a table of the 256 values of each channel. */
export function tensorWriter(format: TensorFormat): (image: Image) => Tensor {
  const { layout, colour, type } = format;
  const channels = colour === 'grey' ? 1 : 3;
  const [mean, scale] = [perChannel(format, 'mean', channels), perChannel(format, 'scale', channels)];
  const [least, most] = { uint8: [0, 255], int8: [-128, 127], int32: [-(2 ** 31), 2 ** 31 - 1], float32: [] }[type];
  const table = valueTable(mean, scale, (value) =>
    least === undefined ? value : Math.min(most as number, Math.max(least, Math.round(value))),
  );

  const compute = (image: Image): TensorData => {
    const source = wordsOf(image);
    const data = allocate('float32', source.length * channels);
    if (colour === 'grey') writeGrey(source, data, table);
    else writeColour(source, data, table, colour === 'rgb' ? 0 : 16, layout === 'nchw');
    if (type === 'float32') return data;
    const whole = allocate(type, data.length);
    whole.set(data);
    return whole;
  };
  const isPlanes = type === 'float32' && layout === 'nchw' && colour !== 'grey';
  const recipe = isPlanes ? { bytes: colour === 'rgb' ? [0, 1, 2] : [2, 1, 0], mean, scale } : undefined;

  return (image) =>
    lazyTensor(type, imageShape(format, [image.width, image.height]), { images: [image], recipe }, () =>
      compute(image),
    );
}

/** What `PLANES` takes after the image's index: the byte of each plane, then the bits of its 256 values. */
export function planeNumbers({ bytes, mean, scale }: PlaneRecipe): ArrayLike<number>[] {
  return [bytes, new Int32Array(valueTable(mean, scale).buffer)];
}

/** For each channel, what its 256 levels become. */
function valueTable(mean: number[], scale: number[], round = (value: number) => value): Float32Array {
  return Float32Array.from({ length: mean.length * 256 }, (_, i) =>
    round(((i & 255) - (mean[i >> 8] as number)) / (scale[i >> 8] as number)),
  );
}

/** `writeColour`, as planes, for one image of a batch. */
export const PLANES: Shader = {
  results: 'i32',
  body: /* wgsl */ `
    let colour = unpack(source[at]);
    for (var plane = 0; plane < 3; plane++) {
      results[(number(0) * 3 + plane) * columns * rows + at] = number(4 + plane * 256 + colour[number(1 + plane)]);
    }`,
};

function perChannel(format: TensorFormat, key: 'mean' | 'scale', channels: number): number[] {
  const values = [format[key]].flat();
  if (values.length === channels) return values;
  if (values.length === 1) return Array(channels).fill(values[0]);
  const reason = `"${key}" has ${values.length} numbers, but a ${format.colour} tensor has ${channels} channels.`;
  throw failure('invalid-config', reason, 'Give one number, or one a channel.');
}

function writeColour(
  source: Int32Array,
  data: Float32Array,
  table: Float32Array,
  firstShift: number,
  planar: boolean,
): void {
  const pixelStep = planar ? 1 : 3;
  const channelStep = planar ? source.length : 1;
  const lastShift = 16 - firstShift;
  for (let i = 0, to = 0; i < source.length; i++, to += pixelStep) {
    const pixel = source[i] as number;
    data[to] = table[(pixel >> firstShift) & 255] as number;
    data[to + channelStep] = table[256 + ((pixel >> 8) & 255)] as number;
    data[to + 2 * channelStep] = table[512 + ((pixel >> lastShift) & 255)] as number;
  }
}

/** BT.601 luma, in 16-bit fixed point. */
function writeGrey(source: Int32Array, data: Float32Array, table: Float32Array): void {
  for (let i = 0; i < source.length; i++) {
    const pixel = source[i] as number;
    const luma = (pixel & 255) * 19595 + ((pixel >> 8) & 255) * 38470 + ((pixel >> 16) & 255) * 7471;
    data[i] = table[(luma + 0x8000) >> 16] as number;
  }
}
