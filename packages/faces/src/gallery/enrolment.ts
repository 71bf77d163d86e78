import { failure } from '@inferloom/core/errors';
import type { Photo } from './contents';
import { type EmbeddedFace, readFace } from './embedding';

const FAULTS = new Map([
  ['tiny', { fault: 'tiny', remedy: 'Come closer, or use a larger picture.' }],
  ['blurred', { fault: 'blurred', remedy: 'Hold still in good light, or use a sharper picture.' }],
  ['turned', { fault: 'turned too far', remedy: 'Face the camera.' }],
]);

/** The photos to store for these faces, which must all be sound and from one embedder. */
export function readEnrolment(given: unknown): { space: string; dimensions: number; photos: Photo[] } {
  const faces: unknown[] = Array.isArray(given) ? given : [given];
  const { space, embedding: first } = readFace(faces[0]);
  const photos = Array.from(faces, (face, index) => {
    const { embedding } = readFace(face, space, first.length);
    refuseFlagged(face as EmbeddedFace, faces.length > 1 ? `Face ${index + 1} of ${faces.length}` : 'The face');
    return { embedding };
  });
  return { space, dimensions: first.length, photos };
}

export const isFlagged = ({ quality }: EmbeddedFace): boolean => Boolean(quality?.flags?.length);

export function refuseFlagged(face: EmbeddedFace, subject = 'The face'): void {
  if (!isFlagged(face)) return;
  const faults = [face.quality?.flags ?? []]
    .flat()
    .map((flag) => FAULTS.get(flag) ?? { fault: flag, remedy: 'Use another picture.' });
  const reason = `${subject} is ${faults.map(({ fault }) => fault).join(' and ')}.`;
  throw failure('poor-face', reason, faults.map(({ remedy }) => remedy).join(' '));
}
