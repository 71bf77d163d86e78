import type { Image } from '@inferloom/core';
import type { Drawing, Paint } from './shapes';

type Context = OffscreenCanvasRenderingContext2D;

export const toImageData = ({ width, height, data }: Image): ImageData =>
  new ImageData(data as Uint8ClampedArray<ArrayBuffer>, width, height);

export const createContext = (width: number, height: number): Context =>
  new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true }) as Context;

function contextWith(image: Image): Context {
  const context = createContext(image.width, image.height);
  context.putImageData(toImageData(image), 0, 0);
  return context;
}

export function paintCanvas(context: Context, { colour, layers, paths, texts }: Drawing): void {
  context.save();
  Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineCap: 'round', lineJoin: 'round' });
  for (const layer of layers) context.drawImage(contextWith(layer).canvas, 0, 0);
  for (const { data, width } of paths) {
    context.lineWidth = width;
    context.stroke(new Path2D(data));
  }
  Object.assign(context, { strokeStyle: '#000', textAlign: 'left', textBaseline: 'alphabetic' });
  for (const { text, x, y, size, outline } of texts) {
    Object.assign(context, { font: `${size}px sans-serif`, lineWidth: outline });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  }
  context.restore();
}

export const paintOffscreen: Paint = (image, drawing) => {
  const { width, height } = image;
  const context = contextWith(image);
  paintCanvas(context, drawing);
  return { width, height, data: context.getImageData(0, 0, width, height).data };
};
