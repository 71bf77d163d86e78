// Someone who holds a picture to the camera and moves it as the prompts say, through the real pipeline.
import { createLivenessCheck } from 'inferloom/liveness';
import { cylinder, film, flat, fold } from './render';

/** The slowest stream that the check is for. */
const FRAME_MS = 200;

export const between = (random, least, most) => least + random() * (most - least);

/** Each draws a way to hold a print: its surface at a yaw, and how far it can turn before half of it is hidden. */
export const PRINTS = {
  flat: () => ({ surfaceAt: flat, reach: 65 }),
  cylinder(random) {
    const [radius, slant] = [between(random, 0.35, 1.2), between(random, -15, 15)];
    return { surfaceAt: () => cylinder(radius, slant), reach: 55 };
  },
  fold(random) {
    const [degrees, slant] = [between(random, 15, 55), between(random, -8, 8)];
    return { surfaceAt: () => fold(degrees, slant), reach: 80 - degrees };
  },
  /** Folded about any line near the tip of the nose. One across the face brings the nose before the eyes and lips. */
  crease(random) {
    const [degrees, slant, offset] = [between(random, 15, 45), between(random, 15, 165), between(random, -0.1, 0.1)];
    return { surfaceAt: () => fold(degrees, slant, offset), reach: 50 };
  },
  /** Curved inwards, or about any line. */
  curl(random) {
    const [radius, slant] = [between(random, 0.5, 1.2) * (random() < 0.5 ? -1 : 1), between(random, -90, 90)];
    return { surfaceAt: () => cylinder(radius, slant), reach: 55 };
  },
  /** Flat while it faces the camera, and bent further as it turns. */
  flexed(random) {
    const [isFolded, rate] = [random() < 0.5, between(random, 0.6, 1.3)];
    const surfaceAt = (yaw) => (isFolded ? fold(rate * Math.abs(yaw)) : cylinder(20 / (rate * Math.abs(yaw) + 1)));
    return { surfaceAt, reach: 40 };
  },
};

/** Runs a check on the frames that `frameFor(state)` gives, until it ends or has waited 2 s to start. */
export async function runCheck(pipeline, options, frameFor, frameMs = FRAME_MS) {
  const check = createLivenessCheck(options);
  let time = 0;
  async function* frames() {
    for (; check.state.prompt && (check.state.status === 'running' || time < 2000); time += frameMs)
      yield frameFor(check.state);
  }
  for await (const { faces } of pipeline.stream(frames(), { everyFrame: true, clock: () => time }))
    check.update(faces, time);
  return check.state;
}

/**
 * Turns the picture from its yaw at `rest` as far as it goes to the side asked for. Unless `isSteady`, it then rocks in
 * search of a lucky frame. It follows each prompt `lag` frames late.
 */
export function follower(photo, { surfaceAt, reach, rest = 0, lag = 0, isSteady = false }, random) {
  const held = { size: between(random, 70, 130), distance: between(random, 2, 6) };
  const speed = between(random, 6, 12);
  const pose = { yaw: rest, pitch: between(random, -8, 8), roll: between(random, -8, 8), x: 0, y: 0 };
  const drift = (name, step, limit) => {
    pose[name] = Math.max(-limit, Math.min(limit, pose[name] + between(random, -step, step)));
  };
  let depth = 1;
  const unheard = Array(lag).fill('face-camera');
  return (state) => {
    unheard.push(state.prompt);
    const prompt = unheard.shift();
    const side = { 'turn-left': 1, 'turn-right': -1 }[prompt] ?? 0;
    const gap = (side ? rest + (side * reach - rest) * depth : rest) - pose.yaw;
    pose.yaw += Math.max(-speed, Math.min(speed, gap));
    if (!isSteady && Math.abs(gap) <= speed) depth = side ? between(random, 0.4, 1) : 1;
    // Tipping a picture narrows its eyes.
    drift('pitch', prompt === 'blink' ? 25 : 4, prompt === 'blink' ? 55 : 20);
    drift('roll', 2, 15);
    drift('x', 3, 15);
    drift('y', 3, 15);
    return film(photo, surfaceAt(pose.yaw), { ...held, ...pose }, random);
  };
}
