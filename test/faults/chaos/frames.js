/** Whether this is a VideoFrame or an ImageBitmap that is neither closed nor moved to another thread. */
export const isOpen = (frame) =>
  (frame instanceof VideoFrame && frame.format !== null) || (frame instanceof ImageBitmap && frame.width > 0);
