export const SIZE = { inputs: { image: 'image' }, steps: {}, outputs: { width: 'image.width' } };

/** A picture's first pixel, which holds the number of the frame. */
export const NUMBERED = {
  inputs: { image: 'image', box: 'json' },
  steps: { corner: { use: 'image.crop', in: { image: 'image', box: 'box' } } },
  outputs: { corner: 'corner.image' },
};
export const CORNER = { box: { x: 0, y: 0, width: 1, height: 1 } };
export const numberOf = ({ corner: { data } }) => data[0] * 256 + data[1];

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A camera of this size that draws 60 numbered frames a second. */
export function fakeCamera(width, height) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = canvas.getContext('2d');
  const camera = { canvas, drawn: 0, stream: canvas.captureStream() };
  setInterval(() => {
    camera.drawn++;
    context.fillStyle = `rgb(${camera.drawn >> 8} ${camera.drawn & 255} 0)`;
    context.fillRect(0, 0, canvas.width, canvas.height);
  }, 16);
  return camera;
}

/** The camera's VideoFrames. Only Chromium gives a page those of a track. */
export async function* framesOf({ stream, canvas }) {
  const [track] = stream.getTracks();
  if (window.MediaStreamTrackProcessor) return yield* new MediaStreamTrackProcessor({ track }).readable;
  for (; ; await sleep(16)) yield new VideoFrame(canvas, { timestamp: 0 });
}

/** A picture's size, and the colour in the middle of each quarter, in reading order. */
export function quartersOf({ width, height, data }) {
  const starts = [1, 3].flatMap((y) => [1, 3].map((x) => (((y * height) / 4) * width + (x * width) / 4) * 4));
  return { width, height, colours: starts.map((start) => [...data.subarray(start, start + 3)]) };
}
