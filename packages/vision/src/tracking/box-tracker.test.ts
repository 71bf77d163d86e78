import { expect, test } from 'vitest';
import { BoxTracker } from './box-tracker';

const at = (x, y = 0, label = 'car', side = 40) => ({ box: { x, y, width: side, height: side }, label });

/** The ids of each frame's boxes. */
function follow(frames, maxMissed = 30) {
  const tracker = new BoxTracker(1, maxMissed);
  return frames.map((boxes, frame) => tracker.update(boxes, frame));
}
const scene = (length, boxesAt) => Array.from({ length }, (_, frame) => boxesAt(frame));

test('two objects that cross keep their ids, whatever order they come in', () => {
  const shuffled = (items, frame) => (frame % 2 ? items.toReversed() : items);
  const frames = scene(21, (frame) => shuffled([at(frame * 10), at(203 - frame * 10, 2)], frame));
  expect(follow(frames)).toEqual(scene(21, (frame) => shuffled([1, 2], frame)));
});

test('one that is hidden behind another gets its own id back', () => {
  const frames = scene(21, (frame) => [at(100), ...(Math.abs(frame - 10) < 4 ? [] : [at(frame * 10)])]);
  expect(follow(frames)).toEqual(frames.map((boxes) => [1, 2].slice(0, boxes.length)));
});

test('so does one that stopped while it was missed', () => {
  const frames = scene(20, (frame) => (frame < 8 ? [at(frame * 10)] : frame < 18 ? [] : [at(78)]));
  expect(new Set(follow(frames).flat())).toEqual(new Set([1]));
});

test('one that moves more than its width a frame is followed', () => {
  expect(follow(scene(6, (frame) => [at(frame * 50)])).flat()).toEqual(Array(6).fill(1));
});

test('a class may waver, but a neighbour of another class is another object', () => {
  expect(follow([[at(0)], [at(1, 0, 'truck')], [at(2)], [at(25, 0, 'person')]])).toEqual([[1], [1], [1], [2]]);
});

test('an id is never given again, after a long gap, to something elsewhere, or to something of another size', () => {
  expect(follow([[at(0)], [], [], [at(0)], [], [], [], [at(0)]], 2).flat()).toEqual([1, 1, 2]);
  expect(follow([[at(0)], [], [at(50)], [at(500)], [at(500, 0, 'car', 200)]]).flat()).toEqual([1, 2, 3, 4]);
});
