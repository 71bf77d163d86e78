import { reductionOf } from './reduced';
import { residentOf } from './resident';

/** An upright, opaque picture: four bytes a pixel (red, green, blue, 255), row by row, like `ImageData`. */
export interface Image {
  width: number;
  height: number;
  data: Uint8ClampedArray;
}

export function isImage(value: unknown): value is Image {
  if (residentOf(value) ?? reductionOf(value)) return true;
  const { width, height, data } = (value ?? {}) as Partial<Image>;
  return (
    data instanceof Uint8ClampedArray &&
    Number.isInteger(width) &&
    Number.isInteger(height) &&
    data.length > 0 &&
    data.length === (width as number) * (height as number) * 4
  );
}
