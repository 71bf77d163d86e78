/** Whether a VideoFrame says how it is turned. In Firefox and WebKit it holds the image as stored, and no more. */
export const framesHaveRotation = (): boolean =>
  typeof VideoFrame !== 'undefined' && 'rotation' in VideoFrame.prototype;
