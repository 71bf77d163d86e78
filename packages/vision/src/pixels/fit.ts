import { createImage, type Image, OPAQUE, storageOf, type ValueOf, wordsOf } from '@inferloom/core';
import { PLACE } from './image';
import { type Filter, resizeImage } from './resize';

/** Where an image lies in its fitted copy: fitted x = original x × `scaleX` + `x`. */
export const PLACEMENT = {
  x: 'number',
  y: 'number',
  scaleX: 'number',
  scaleY: 'number',
  width: 'number',
  height: 'number',
  imageWidth: 'number',
  imageHeight: 'number',
} as const;

export type Placement = ValueOf<typeof PLACEMENT>;

type Size = Pick<Image, 'width' | 'height'>;

export interface Fit {
  size: [width: number, height: number];
  resize: 'stretch' | 'contain' | 'cover';
  filter: Filter;
  /** For `contain`: where the image sits, and the grey level around it. */
  align?: 'centre' | 'corner';
  pad?: number;
  /** For `cover`: the share of the resized image that the centre crop keeps. */
  cropFraction?: number;
  /** For `cover`: where a crop that would start on half a pixel goes. torchvision rounds to `even`. */
  cropRounding?: 'down' | 'even';
}

/** Brings an image to a size, and says where it went. */
export function fitImage(image: Image, fit: Fit): { image: Image; placement: Placement } {
  const [width, height] = fit.size;
  const [scaledWidth, scaledHeight] = scaledSize(image, fit);
  const [x, y] = [offset(width - scaledWidth, fit), offset(height - scaledHeight, fit)];
  const window = fit.resize === 'cover' ? { x: -x, y: -y, width, height } : undefined;
  const scaled = resizeImage(storageOf(image, 'file')?.reduced ?? image, scaledWidth, scaledHeight, fit.filter, window);
  const scale = { scaleX: scaledWidth / image.width, scaleY: scaledHeight / image.height };
  return {
    image: padImage(scaled, width, height, x, y, fit.pad ?? 0),
    placement: { x, y, ...scale, width, height, imageWidth: image.width, imageHeight: image.height },
  };
}

/** A reduced image must still be this many times the result's size, so that the filter hides the difference. */
const REDUCING_GAP = 3;

/** By how much an image may be reduced before it is fitted. Only a filter that averages gives the same either way. */
export function reductionToFit(image: Size, fit: Fit): number {
  if (fit.filter === 'nearest' || fit.filter === 'bilinear') return 1;
  const [width, height] = scaledSize(image, fit);
  return Math.min(image.width / width, image.height / height) / REDUCING_GAP;
}

/** Where the image starts along a side with pixels to spare. `cover` has too few, so it starts outside. */
function offset(spare: number, { resize, align, cropRounding }: Fit): number {
  if (spare >= 0) return resize === 'contain' && align === 'corner' ? 0 : spare >> 1;
  const cut = Math.floor(-spare / 2);
  return 0 - (cropRounding === 'even' && -spare % 4 === 3 ? cut + 1 : cut);
}

function scaledSize(image: Size, { size: [width, height], resize, cropFraction = 1 }: Fit): [number, number] {
  if (resize === 'stretch') return [width, height];
  if (resize === 'contain') {
    const scale = Math.min(width / image.width, height / image.height);
    return [Math.max(1, Math.round(image.width * scale)), Math.max(1, Math.round(image.height * scale))];
  }
  // Rounded down, as in torchvision and transformers.
  const [leastWidth, leastHeight] = [Math.floor(width / cropFraction), Math.floor(height / cropFraction)];
  return leastWidth * image.height >= leastHeight * image.width
    ? [leastWidth, Math.floor((leastWidth * image.height) / image.width)]
    : [Math.floor((leastHeight * image.width) / image.height), leastHeight];
}

/** Sets an image on a larger, grey one. */
export function padImage(image: Image, width: number, height: number, x = 0, y = 0, grey = 0): Image {
  if (image.width === width && image.height === height) return image;
  const background = (grey * 0x010101) | OPAQUE;
  const gpu = storageOf(image, 'gpu');
  if (gpu) return gpu.apply(PLACE, width, height, [x, y, background]);
  const result = createImage(width, height);
  const [source, target] = [wordsOf(image), wordsOf(result).fill(background)];
  for (let row = 0; row < image.height; row++) {
    target.set(source.subarray(row * image.width, (row + 1) * image.width), (y + row) * width + x);
  }
  return result;
}
