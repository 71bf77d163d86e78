// Reads a tensor where it lies in `inputs`: as floats in either layout, or as the RGBA pixels that it would be made of.

import type { FeatureMap } from '../../program/buffers';
import { type Reader, stridesFor, times, type Writer } from './writer';

export const mayBePixels = ({ layout, channels }: FeatureMap): boolean => layout === 'nchw' && channels === 3;

/** Gives WGSL for the word that holds a channel of a pixel. */
export function rootWord(writer: Writer, root: FeatureMap): (at: string, channel: string) => string {
  const { layout, channels } = root;
  writer.reads.add(root);
  const place = writer.ints(({ extentOf, addressOf, recipeOf }) => {
    const { batch, size } = extentOf(root);
    const [perPixel, step] = recipeOf(root) ? [1, 1] : [channels, layout === 'nhwc' ? channels : 1];
    return [...stridesFor([batch, ...size], [size[0] * size[1] * perPixel, size[1] * step, step]), addressOf(root)];
  });
  const plane = writer.ints(({ extentOf }) =>
    stridesFor([channels], [layout === 'nhwc' ? 1 : extentOf(root).size[0] * extentOf(root).size[1]]),
  );
  return (at, channel) => `inputs[address(${place}, ${at}) + (${channel}) * ${plane}.x]`;
}

export function readRoot(writer: Writer, root: FeatureMap): Reader {
  const word = rootWord(writer, root);
  const floats = `bitcast<vec4f>(vec4u(${times(4, (lane) => (lane < root.channels ? word('at', `4 * quad + ${lane}`) : '0'), ', ')}))`;
  if (!mayBePixels(root)) return writer.defineReader(`return ${floats};`);
  const shifts = writer.ints(({ recipeOf }) => recipeOf(root)?.bytes.map((byte) => 8 * byte) ?? [-1]);
  const mean = writer.floats(({ recipeOf }) => recipeOf(root)?.mean ?? []);
  const factor = writer.floats(({ recipeOf }) => recipeOf(root)?.scale.map((scale) => 1 / scale) ?? []);
  return writer.defineReader(/* wgsl */ `
    let shifts = ${shifts};
    if (shifts.x < 0) { return ${floats}; }
    return (vec4f((vec4u(${word('at', '0')}) >> vec4u(shifts)) & vec4u(255)) - ${mean}) * ${factor};`);
}
