// A made-up visitor, whose mesh is worked out from geometry and needs no model.
import { seeded } from '../../../test/support/random';
import { standardFraming } from '../src/embedders';
import { createLivenessCheck } from '../src/liveness/check';
import { faceOf } from './support';

const NAMED = {
  4: [0, 0],
  10: [0, -0.6],
  152: [0, 0.6],
  33: [-0.3, -0.25],
  263: [0.3, -0.25],
  133: [-0.12, -0.25],
  362: [0.12, -0.25],
  234: [-0.5, -0.1],
  454: [0.5, -0.1],
};

/** In face widths from the tip of the nose. The other points lie on a spiral. */
const POINTS = Array.from({ length: 478 }, (_, index) => {
  const [reach, angle] = [Math.sqrt((index + 1) / 478), 2.4 * index];
  return NAMED[index] ?? [0.5 * reach * Math.cos(angle), 0.6 * reach * Math.sin(angle)];
});

/** How far from the camera each point is. */
const SHAPES = {
  head: (x, y) => 1.6 * x ** 2 + 0.4 * y ** 2 - 0.18 * Math.exp(-((x / 0.1) ** 2) - (y / 0.15) ** 2),
  cylinder: (x) => 1.6 * x ** 2,
  fold: (x) => 0.8 * Math.abs(x),
  'crease across the face': (_, y) => 0.8 * Math.abs(y),
};

/** A face's width and the tip of its nose, in a crop's pixels. */
const [WIDTH, NOSE] = [75, { x: 56, y: 68 }];

const acrossAt = (x, y, yaw, shape) =>
  Math.cos((yaw * Math.PI) / 180) * x - Math.sin((yaw * Math.PI) / 180) * SHAPES[shape](x, y);

/** A shape with a mottled pattern on it, turned. */
export function cropAt(yaw, shape, light = 1) {
  const data = new Uint8ClampedArray(112 * 112 * 4);
  for (let row = 0; row < 112; row++) {
    const y = (row - NOSE.y) / WIDTH;
    for (let x = -0.6; x < 0.6; x += 0.001) {
      const at = 4 * (112 * row + Math.round(NOSE.x + WIDTH * acrossAt(x, y, yaw, shape)));
      const pattern = Math.sin(31 * x + 2 * Math.sin(23 * y)) + Math.sin(53 * x - 37 * y) + Math.sin(19 * x + 47 * y);
      data.fill(light * (128 + 25 * pattern), at, at + 3);
    }
  }
  return { width: 112, height: 112, data };
}

const PIXELS = new Uint8ClampedArray(112 * 112 * 4);
/** Crops that only name their shape. */
export const [HEAD, PAPER] = ['head', 'paper'].map((shape) => ({ shape, data: PIXELS }));

/** `yaw` is positive towards the image's right. As the model does, this gives a head's mesh whatever the `crop` shows. */
export function faceAt({
  yaw = 0,
  roll = 0,
  shut = 0.05,
  crop = HEAD,
  size = 150,
  id = 1,
  who = undefined,
  flags = [],
} = {}) {
  const [cos, sin] = [Math.cos((yaw * Math.PI) / 180), Math.sin((yaw * Math.PI) / 180)];
  const place = (x, y) => ({
    x: 320 + size * (Math.cos(roll) * x - Math.sin(roll) * y),
    y: 240 + size * (Math.sin(roll) * x + Math.cos(roll) * y),
  });
  const mesh = POINTS.map(([x, y]) => ({
    ...place(acrossAt(x, y, yaw, 'head'), y),
    z: size * (sin * x + cos * SHAPES.head(x, y)),
  }));
  const landmarks = standardFraming().template.map(({ x, y }) => place((x - NOSE.x) / WIDTH, (y - NOSE.y) / WIDTH));
  const view =
    who === undefined ? { embedding: null, space: null, quality: null } : { ...faceOf(who), quality: { flags } };
  const box = { x: 320 - size / 2, y: 240 - size / 2, width: size, height: size };
  const expressions = { eyeBlinkLeft: shut, eyeBlinkRight: shut };
  return { id, box, score: 0.9, landmarks, crop, ...view, mesh, pose: null, expressions };
}

/** Does what the prompt of 300 ms ago says, from a yaw of `home`. A camera sees their own left on its right. */
export function obedient({ speed = 60, reach = 30, home = 0, start = home, open = 0.05, blinkMs = 250, ...rest } = {}) {
  const asked = [];
  let [yaw, last] = [start, 0];
  return ({ prompt }, time) => {
    asked.push({ prompt, time });
    const heard = asked.findLast((each) => each.time <= time - 300)?.prompt;
    const step = (speed * (time - last)) / 1000;
    if (heard)
      yaw += Math.max(-step, Math.min(step, home + reach * ({ 'turn-left': 1, 'turn-right': -1 }[heard] ?? 0) - yaw));
    last = time;
    // They also blink now and then without being asked.
    const isShut = heard === 'blink' ? time % 1100 < blinkMs : time % 2900 > 2780;
    return [faceAt({ yaw, shut: isShut ? 0.7 : open, who: time === 0 ? 1 : undefined, ...rest })];
  };
}

/** Shows a check what `act(state, time)` gives until it ends, and gives its last state with those before it. */
export function play(act, { fps = 15, seed = 1, check = undefined, ...options } = {}) {
  const used = check ?? createLivenessCheck({ random: seeded(seed), ...options });
  const states = [];
  for (let time = 0; used.state.prompt && time < 60_000; time += 1000 / fps)
    states.push(used.update(act(used.state, time), time));
  const prompts = states.map(({ prompt }) => prompt).filter((prompt, at, all) => prompt && prompt !== all[at - 1]);
  return { ...used.state, states, prompts, outcome: used.state.reason ?? used.state.status };
}
