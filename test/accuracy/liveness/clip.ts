// The people in Intel's sample GIFs, each cut out as a camera of their own would see them.
import { join } from 'node:path';
import sharp from 'sharp';
import { DATA } from '../../support/paths';
import { seeded } from '../../support/random';

const POSING = { file: 'head-pose-face-detection-female-and-male.gif', frameMs: 1000 / 12 };
/** The mesh is seldom found in faces this small, unless `blur` takes out the GIF's dithering. */
const CLASSROOM = { file: 'classroom.gif', frameMs: 1000 / 15, blur: 0.6 };

export const PEOPLE = {
  'the man': { ...POSING, part: { left: 260, top: 0, width: 220, height: 200 }, scale: 1 },
  'the woman': { ...POSING, part: { left: 0, top: 20, width: 200, height: 200 }, scale: 1 },
  'the man in glasses': { ...CLASSROOM, part: { left: 287, top: 130, width: 60, height: 60 }, scale: 4 },
  'the man at the front': { ...CLASSROOM, part: { left: 44, top: 127, width: 60, height: 60 }, scale: 4 },
  'the man at the back left': { ...CLASSROOM, part: { left: 115, top: 113, width: 40, height: 40 }, scale: 6 },
};

export async function framesOf({ file, part, scale, blur = 0, isFlipped = false }) {
  const clip = sharp(join(DATA, 'video', file), { animated: true });
  const pixels = await clip.extract(part).flop(isFlipped).ensureAlpha().raw().toBuffer();
  const raw = { width: part.width, height: part.height, channels: 4 } as const;
  const [size, width, height] = [4 * raw.width * raw.height, scale * raw.width, scale * raw.height];
  const frameAt = async (at) => {
    const frame = sharp(pixels.subarray(at * size, (at + 1) * size), { raw }).resize(width, height);
    return {
      width,
      height,
      data: new Uint8ClampedArray(
        await frame
          .blur(blur * scale || false)
          .raw()
          .toBuffer(),
      ),
    };
  };
  return Promise.all(Array.from({ length: pixels.length / size }, (_, at) => frameAt(at)));
}

/** The man turns towards the camera until frame 20, and blinks at frame 42. His depth shows best against the last frame. */
const [STILL_FROM, BEFORE_BLINK, FACING] = [20, 38, 55];
/** From here he is cut to `FACING`, so that he is there before the shortest rest ends. */
const BACK_BY = 12;
/** While he turns, every second frame is shown. */
export const CLIP_FRAME_MS = 2 * POSING.frameMs;

/** Moves one value in 20 by one level, once it is rounded. */
function withGrain(frame, random) {
  const data = frame.data.map((value, at) => (at % 4 === 3 ? value : value + 1.05 * (random() - 0.5)));
  return { ...frame, data };
}

/**
 * Plays the man's clip as the prompts say, given their `order`. Backwards, he turns to his left, and in the flipped clip to
 * his right. At his own size, the turn's depth and the blink are at the check's limits, so he is enlarged. The depth of one
 * frame also varies with a processor's rounding, so he sways between two, of which either is enough, with new grain each time.
 */
export async function steerClip(order) {
  const [left, right] = await Promise.all(
    [false, true].map((isFlipped) => framesOf({ ...PEOPLE['the man'], scale: 2, isFlipped })),
  );
  const random = seeded(1);
  let [frames, at] = [left, FACING];
  return ({ prompt, done }) => {
    if (prompt === 'blink') at = at + 2 < FACING ? at + 2 : BEFORE_BLINK;
    else if (prompt === 'face-camera') at = at < BACK_BY ? at + 4 : FACING;
    else if (at === 0) at = frames === left ? 2 : 1;
    else at = Math.max(0, Math.min(STILL_FROM, at - 2));
    if (at === FACING) frames = order[done] === 'turn-right' ? right : left;
    return withGrain(frames[at], random);
  };
}
