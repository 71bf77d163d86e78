// Whether an aligned face is lit, and whether its eyes and mouth show. docs/reference/accuracy.md has the measurements.
import { type Image, toMemory } from '@inferloom/core';
import { type AlignedFace, type Framing, standardFraming } from './embedders';
import { alignFace } from './steps/align';

export interface Visibility {
  /** The luma, from 0 to 255, that the brightest tenth of the face reaches. */
  brightness: number;
  isCovered: boolean;
}

/** The standard crop at a quarter of its size, which is all that is read back from a GPU. */
const SIDE = 28;
const FRAMING: Framing = {
  size: [SIDE, SIDE],
  template: standardFraming().template.map(({ x, y }) => ({ x: (x + 0.5) / 4 - 0.5, y: (y + 0.5) / 4 - 0.5 })),
};

/** The offsets of a rectangle's pixels. */
function region(left: number, right: number, top: number, bottom: number): number[] {
  const width = right - left;
  const at = (index: number): number => (top + Math.floor(index / width)) * SIDE + left + (index % width);
  return Array.from({ length: width * (bottom - top) }, (_, index) => 4 * at(index));
}

const FACE = region(8, 20, 8, 25);
const [BROW, CHEEKS, EYE_LINE] = [region(10, 18, 8, 15), region(8, 20, 16, 20), region(7, 21, 12, 14)];
const EYES = [...region(7, 11, 12, 14), ...region(16, 20, 12, 14)];
const MOUTH = region(11, 17, 20, 25);
const JAW = [...region(8, 11, 19, 22), ...region(17, 20, 19, 22), ...region(11, 17, 20, 26)];

/** A part with less detail than this is covered, whatever its colour. One that is not skin-coloured may have more. */
const [MIN_DETAIL, MAX_TINT] = [0.04, 0.25];
const CLOTH_TINT = 0.22;

const lumaOf = ([red = 0, green = 0, blue = 0]: number[]): number => 0.299 * red + 0.587 * green + 0.114 * blue;
const quantile = (values: number[], share: number): number =>
  Float32Array.from(values).sort()[Math.floor(share * values.length)] as number;

/** How far two colours differ in hue. The offset damps the noise in dark colours. */
function tint(a: number[], b: number[]): number {
  const shares = (colour: number[]): number[] => colour.map((each) => (each + 8) / colour.reduce((x, y) => x + y, 24));
  const [first, second] = [shares(a), shares(b)];
  const difference = first.reduce((sum, share, i) => sum + Math.abs(share - (second[i] as number)), 0);
  return Math.min(MAX_TINT, difference);
}

/** A patterned cover has detail, but skin of any shade is reddish, and much the same all over a face. */
function isCloth(part: number[], skin: number[]): boolean {
  const [red = 0, green = 0, blue = 0] = part;
  return red <= Math.max(green, blue) && tint(part, skin) >= CLOTH_TINT;
}

function visibilityOf({ data }: Image): Visibility {
  const channelsOf = (part: number[]): number[][] => [0, 1, 2].map((c) => part.map((at) => data[at + c] as number));
  const colourOf = (part: number[]): number[] => channelsOf(part).map((values) => quantile(values, 0.5));
  const luma = (at: number): number => lumaOf([data[at], data[at + 1], data[at + 2]] as number[]);
  const change = (at: number, to: number): number =>
    Math.max(...[0, 1, 2].map((c) => Math.abs((data[to + c] as number) - (data[at + c] as number))));
  /** The mean change towards a neighbour, in whichever channel has most, over the luma of the brighter of two colours. */
  const detailOf = (part: number[], step: number, ...colours: number[][]): number =>
    part.reduce((sum, at) => sum + change(at, at + 4 * step), 0) /
    (part.length * (1 + Math.max(...colours.map(lumaOf))));

  const [brow, cheeks, eyeLine, jaw] = [colourOf(BROW), colourOf(CHEEKS), colourOf(EYE_LINE), colourOf(JAW)];
  // An iris shows as change across the face, and lips as change down it. Blur takes both, and a cover only one.
  const [eyes, mouth] = [detailOf(EYES, 1, eyeLine, cheeks), detailOf(MOUTH, SIDE, brow, jaw)];
  const hidesMouth = mouth < Math.min(MIN_DETAIL + 0.3 * tint(brow, jaw), 0.9 * eyes);
  const hidesEyes = eyes < Math.min(MIN_DETAIL + 0.2 * tint(eyeLine, cheeks), 0.4 * mouth);
  const isCovered = hidesMouth || hidesEyes || isCloth(jaw, brow) || isCloth(eyeLine, cheeks);
  return { brightness: quantile(FACE.map(luma), 0.9), isCovered };
}

export async function measureVisibility(crop: AlignedFace): Promise<Visibility> {
  const patch = alignFace(crop, crop.template ?? standardFraming([crop.width, crop.height]).template, FRAMING);
  if (!patch) return { brightness: 0, isCovered: false };
  await toMemory(patch);
  return visibilityOf(patch);
}
