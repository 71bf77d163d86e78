// Lets the code that hides pixels work on a canvas.
import { failure, reasonOf } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import type { Box } from '../pixels/image';
import type { Fill, Surface } from './hide';
import { createContext, toImageData } from './paint-canvas';

/** The 2D context of a `<canvas>` or an `OffscreenCanvas`. */
export interface CanvasContext {
  readonly canvas: { width: number; height: number };
  fillText(text: string, x: number, y: number): void;
}

type Context = OffscreenCanvasRenderingContext2D;

export function checkContext(context: CanvasContext): Context {
  if (typeof context?.fillText === 'function') return context as Context;
  const reason = `This is ${describeValue(context)}, not a canvas's 2D context.`;
  throw failure('invalid-input', reason, "Pass canvas.getContext('2d').");
}

export const canvasSurface = (context: Context): Surface => ({
  width: context.canvas.width,
  height: context.canvas.height,
  read: ({ x, y, width, height }) => context.getImageData(x, y, width, height),
  write: (part, { x, y }) => context.putImageData(toImageData(part), x, y),
});

/** The smallest upright box around the transformed one. */
export function transformBox({ x, y, width, height }: Box, { a, b, c, d, e, f }: DOMMatrix): Box {
  return {
    x: a * x + c * y + e + Math.min(0, a * width) + Math.min(0, c * height),
    y: b * x + d * y + f + Math.min(0, b * width) + Math.min(0, d * height),
    width: Math.abs(a * width) + Math.abs(c * height),
    height: Math.abs(b * width) + Math.abs(d * height),
  };
}

function sizeOf(source: Record<string, number | undefined>): [width: number, height: number] {
  const { videoWidth, videoHeight, naturalWidth, naturalHeight, displayWidth, displayHeight, width, height } = source;
  return [
    videoWidth ?? naturalWidth ?? displayWidth ?? width ?? 0,
    videoHeight ?? naturalHeight ?? displayHeight ?? height ?? 0,
  ];
}

/** The canvas scales the picture, since reading all of a large one for each frame would be slow. White shows through it. */
export const drawableFill =
  (source: object): Fill =>
  ({ width, height }) => {
    try {
      const [across, down] = sizeOf(source as Record<string, number>);
      const scale = Math.max(width / across, height / down);
      const context = Object.assign(createContext(width, height), { fillStyle: '#fff' });
      context.fillRect(0, 0, width, height);
      const [x, y] = [(width - across * scale) / 2, (height - down * scale) / 2];
      context.drawImage(source as CanvasImageSource, x, y, across * scale, down * scale);
      return context.getImageData(0, 0, width, height);
    } catch (thrown) {
      const remedy =
        'Pass { width, height, data }, or in a page a picture that has loaded from this origin or with CORS.';
      throw failure('invalid-options', `"fill" cannot be drawn: ${reasonOf(thrown)}`, remedy, thrown);
    }
  };
