import { failure } from '@inferloom/core/errors';
import { describeValue, isRecord } from '@inferloom/core/values/kinds';

const FIELDS = ['id', 'box', 'embedding', 'mesh', 'expressions', 'crop'];

/** A pipeline without one of these would otherwise leave the check waiting for ever, or fail everyone. */
export function checkFrame(faces: unknown, time: number, lastTime: number): void {
  if (!Array.isArray(faces))
    throw failure('invalid-input', `The faces are ${describeValue(faces)}.`, 'Give the list "faces" of one frame.');
  for (const face of faces) {
    const missing = FIELDS.find((field) => !isRecord(face) || face[field] === undefined);
    if (!missing) continue;
    const remedy = 'Stream faces({ mesh: true, track: true, each: faceCrop }), with its embedder.';
    throw failure('invalid-input', `A face has no "${missing}".`, remedy);
  }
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
