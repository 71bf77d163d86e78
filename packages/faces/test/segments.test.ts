import { expect, test } from 'vitest';
import { standardFraming } from '../src/framing';
import { Segmenter } from '../src/tracking/segments';

/** A face in one place, whose appearance changes with its yaw. */
const faceAt = (degrees) => ({
  box: { x: 0, y: 0, width: 112, height: 112 },
  score: 0.9,
  landmarks: standardFraming().template,
  sharpness: 1,
  appearance: Float32Array.of(Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)),
});

/** What becomes of a face that has been still for a while, is something else for two frames, and comes back. */
function after(between) {
  const segmenter = new Segmenter();
  const frames = [...Array(8).fill([faceAt(0)]), between, between, [faceAt(0)]];
  return frames.map((faces, frame) => segmenter.update(faces, frame, true)).at(-1);
}

test('a face that turns quickly and back is embedded at once, since its id has gone to another segment', () => {
  expect(after([faceAt(50)])).toEqual([{ segment: 1, due: true }]);
});

test('one that was only missed is not, even if someone else arrived meanwhile', () => {
  const elsewhere = { ...faceAt(50), box: { x: 400, y: 0, width: 112, height: 112 } };
  for (const between of [[], [elsewhere]]) expect(after(between)).toEqual([{ segment: 1, due: false }]);
});
