export const SIZE = { inputs: { image: 'image' }, steps: {}, outputs: { width: 'image.width' } };

/** A picture's first pixel, which holds the number of the frame. */
export const NUMBERED = {
  inputs: { image: 'image', box: 'json' },
  steps: { corner: { use: 'image.crop', in: { image: 'image', box: 'box' } } },
  outputs: { corner: 'corner.image' },
};
export const CORNER = { box: { x: 0, y: 0, width: 1, height: 1 } };
export const numberOf = ({ corner: { data } }) => data[0] * 256 + data[1];

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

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
