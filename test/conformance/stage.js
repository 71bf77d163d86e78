import { DECODE } from './helpers.js';

const [WIDTH, HEIGHT, SIDE] = [512, 288, 128];
/** The top left corners of the three heads in group.png. */
const HEADS = { A: [168, 84], B: [344, 56], C: [480, 76] };

/** Draws frames of three people, each where a scene puts them. Those named later stand in front. */
export async function openStage({ create, url }) {
  const { image } = await (await create(DECODE)).run({ image: url('group.png') });
  return (scene) => {
    const data = new Uint8ClampedArray(WIDTH * HEIGHT * 4).fill(110);
    for (let i = 3; i < data.length; i += 4) data[i] = 255;
    for (const [person, [x, y]] of Object.entries(scene)) {
      const [left, top] = HEADS[person];
      for (let row = 0; row < SIDE; row++) {
        const from = ((top + row) * image.width + left) * 4;
        data.set(image.data.subarray(from, from + SIDE * 4), ((Math.round(y) + row) * WIDTH + Math.round(x)) * 4);
      }
    }
    return { width: WIDTH, height: HEIGHT, data };
  };
}

/** Out of focus: each pixel becomes the mean of a square of them. */
export function blur({ width, height, data }, radius = 3) {
  const along = (source, step) =>
    source.map((value, i) => {
      let sum = 0;
      for (let k = -radius; k <= radius; k++) sum += source[i + k * step] ?? value;
      return sum / (2 * radius + 1);
    });
  return { width, height, data: along(along(data, 4), width * 4) };
}

/** Whose head a face lies on: the nearest. */
export function personAt(scene, { box }) {
  const distanceTo = ([x, y]) =>
    Math.hypot(box.x + box.width / 2 - x - SIDE / 2, box.y + box.height / 2 - y - SIDE / 2);
  return Object.entries(scene).sort(([, a], [, b]) => distanceTo(a) - distanceTo(b))[0]?.[0];
}
