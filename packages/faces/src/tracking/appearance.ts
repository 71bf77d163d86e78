import { type Image, toMemory } from '@inferloom/core';
import { normalise } from '@inferloom/graph/tensor/reduce';
import { halveImage } from '@inferloom/vision/pixels/image';
import { measureSharpness } from '@inferloom/vision/pixels/sharpness';
import type { Point } from '@inferloom/vision/pixels/warp';
import { standardFraming } from '../embedders';
import { alignFace } from '../steps/align';

/** Halved twice, to 12×12. */
const FRAMING = standardFraming([48, 48]);

/**
 * How a face looks in one frame: a tiny aligned image, with its mean taken out and of unit length.
 * It cannot tell who someone is, but it changes little between frames and much between people.
 */
export type Appearance = Float32Array;

export async function measureAppearance(
  image: Image,
  landmarks: Point[],
): Promise<{ appearance: Appearance; sharpness: number }> {
  const crop = alignFace(image, landmarks, FRAMING);
  if (!crop) return { appearance: new Float32Array(12 * 12 * 4), sharpness: 0 };
  const patch = halveImage(halveImage(crop));
  const [sharpness] = await Promise.all([measureSharpness(crop), toMemory(patch)]);
  return { appearance: appearanceOf(patch), sharpness };
}

function appearanceOf({ data }: Image): Appearance {
  const appearance = new Float32Array(data.length);
  for (let channel = 0; channel < 3; channel++) {
    let sum = 0;
    for (let i = channel; i < data.length; i += 4) sum += data[i] as number;
    for (let i = channel; i < data.length; i += 4) appearance[i] = (data[i] as number) - (4 * sum) / data.length;
  }
  return normalise(appearance);
}
