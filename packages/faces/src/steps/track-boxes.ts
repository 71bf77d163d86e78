import { defineStep } from '@inferloom/core';
import { BoxTracker } from '@inferloom/vision/tracking/box-tracker';
import { firstIdOf } from '@inferloom/vision/tracking/first-id';
import { FOUND_FACE } from '../face';

/** Nothing tells one person from another who takes their place, so an id outlasts only a short gap. */
const MAX_MISSED = 10;

export const trackBoxes = defineStep({
  name: 'faces.trackBoxes',
  description: `Gives faces ids by their boxes' motion alone, for a pipeline with no embedder. A face may be missed for ${MAX_MISSED} frames.`,
  stateful: true,
  inputs: { faces: [FOUND_FACE] },
  outputs: { faces: [{ id: 'number', ...FOUND_FACE }] },
  run({ faces }, { stream }) {
    const ids = stream?.remember(() => new BoxTracker(firstIdOf(stream), MAX_MISSED)).update(faces, stream.frame);
    return { faces: faces.map((face, index) => ({ id: ids?.[index] ?? index + 1, ...face })) };
  },
  shapes: (inputs) => inputs,
});
