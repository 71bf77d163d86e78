import type { Image } from '@inferloom/core';
import sharp from 'sharp';
import type { Drawing } from '../draw/shapes';

export const rawOf = ({ width, height }: Image) => ({ width, height, channels: 4 }) as const;

const escapeXml = (text: string): string => text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

function toSvg({ width, height }: Image, { colour, paths, texts }: Drawing): string {
  const shapes = [
    ...paths.map((path) => `<path d="${path.data}" fill="none" stroke="${colour}" stroke-width="${path.width}"/>`),
    ...texts.map(
      ({ text, x, y, size, outline }) =>
        `<text x="${x}" y="${y}" font-size="${size}" fill="${colour}" stroke="#000" stroke-width="${outline}">${escapeXml(text)}</text>`,
    ),
  ];
  const style = 'font-family="sans-serif" paint-order="stroke" stroke-linecap="round" stroke-linejoin="round"';
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" ${style}>${shapes.join('')}</svg>`;
}

/** Gives a copy of the image with the drawing on it. */
export async function paintWithSharp(image: Image, drawing: Drawing): Promise<Image> {
  const overlays = drawing.layers.map((layer) => ({ input: Buffer.from(layer.data.buffer), raw: rawOf(layer) }));
  const outlines = drawing.paths.length > 0 ? [{ input: Buffer.from(toSvg(image, drawing)), unlimited: true }] : [];
  const pixels = await sharp(image.data, { raw: rawOf(image) })
    .composite([...overlays, ...outlines])
    .raw()
    .toBuffer();
  return { width: image.width, height: image.height, data: new Uint8ClampedArray(pixels) };
}
