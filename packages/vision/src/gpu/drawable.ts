/** An image that the browser holds, which can go to a canvas or to a texture. Whoever reads it closes it. */
export interface Drawable {
  source: ImageBitmap | VideoFrame;
  width: number;
  height: number;
}

export function asDrawable(source: unknown): Drawable | undefined {
  if (source instanceof ImageBitmap) return { source, width: source.width, height: source.height };
  const isFrame = typeof VideoFrame !== 'undefined' && source instanceof VideoFrame;
  return isFrame ? { source, width: source.displayWidth, height: source.displayHeight } : undefined;
}
