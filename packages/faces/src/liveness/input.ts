import { failure } from '@inferloom/core/errors';
import { describeValue, isRecord } from '@inferloom/core/values/kinds';
import { STANDARD_SIDE } from '../framing';
import type { LivenessFace } from './types';

/** What a pipeline needs for each field. Without one, the check would wait for ever, or fail everyone. */
const NEEDS = { id: '"track: true"', embedding: 'an embedder', mesh: '"mesh: true"', crop: '"each: faceCrop"' };
const REMEDY = 'Stream faces({ mesh: true, track: true, each: faceCrop }). faceCrop is in "inferloom/liveness".';

function checkFace(face: unknown): void {
  if (!isRecord(face) || !face.box) throw failure('invalid-input', 'A face has no "box".', REMEDY);
  for (const [field, need] of Object.entries(NEEDS)) {
    if (face[field] === undefined)
      throw failure('invalid-input', `A face has no "${field}": its pipeline lacks ${need}.`, REMEDY);
  }
  const { crop } = face as Partial<LivenessFace>;
  if (crop?.data?.length !== 4 * STANDARD_SIDE ** 2)
    throw failure('invalid-input', 'A face\'s "crop" is not the one that faceCrop gives.', REMEDY);
}

export function checkFrame(faces: unknown, time: number, lastTime: number): void {
  if (!Array.isArray(faces))
    throw failure('invalid-input', `The faces are ${describeValue(faces)}.`, 'Give the list "faces" of one frame.');
  for (const face of faces) checkFace(face);
  if (Number.isFinite(time) && time >= lastTime) return;
  const reason = Number.isFinite(time)
    ? `The time went back from ${lastTime} to ${time}.`
    : 'The time is not a finite number.';
  throw failure(
    'invalid-input',
    reason,
    "Give each frame's time in milliseconds, and restart() after seeking a video.",
  );
}
