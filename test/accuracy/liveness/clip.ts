// The one head in the sample clips that turns while it is large enough for the check.
import { join } from 'node:path';
import sharp from 'sharp';
import { DATA } from '../../support/paths';

/** The man's part of the clip, at its own size. He turns towards the camera until frame 20, and blinks at frame 42. */
const PART = { left: 260, top: 0, width: 220, height: 200 };
const [STILL_FROM, FACING] = [20, 50];
/** While he turns, every second frame is shown. */
export const CLIP_FRAME_MS = 2000 / 12;

async function framesOfMan(isFlipped) {
  const clip = sharp(join(DATA, 'video/head-pose-face-detection-female-and-male.gif'), { animated: true });
  const pixels = await clip.extract(PART).flop(isFlipped).ensureAlpha().raw().toBuffer();
  const { width, height } = PART;
  const size = 4 * width * height;
  return Array.from({ length: pixels.length / size }, (_, at) => ({
    width,
    height,
    data: new Uint8ClampedArray(pixels.subarray(at * size, (at + 1) * size)),
  }));
}

/**
 * Plays the clip as the prompts say, given their `order`. Backwards, he turns to his left, and in the flipped clip to
 * his right. He sways between the first two frames while he is turned.
 */
export async function steerClip(order) {
  const [left, right] = [await framesOfMan(false), await framesOfMan(true)];
  let [frames, at] = [left, FACING];
  return ({ prompt, done }) => {
    if (prompt === 'blink') at = Math.max(STILL_FROM, at - 2);
    else if (prompt === 'face-camera') at = at < STILL_FROM ? at + 4 : FACING;
    else at = at < 2 ? 1 - at : Math.min(STILL_FROM, at - 2);
    if (at === FACING) frames = order[done] === 'turn-right' ? right : left;
    return frames[at];
  };
}
