import { failure } from '@inferloom/core/errors';
import type { Person, Photo } from './contents';
import { type EmbeddedFace, readFace } from './embedding';
import { flagsOf } from './flags';
import { type People, similarityTo } from './people';
import { matchIn } from './queries';
import { pairThreshold } from './thresholds';

const FAULTS = new Map([
  ['tiny', { fault: 'tiny', remedy: 'Come closer, or use a larger picture.' }],
  ['blurred', { fault: 'blurred', remedy: 'Hold still in good light, or use a sharper picture.' }],
  ['turned', { fault: 'turned too far', remedy: 'Face the camera.' }],
  ['doubtful', { fault: 'doubtful (it may not be a human face)', remedy: 'Use a clear picture of a person.' }],
  ['covered', { fault: 'partly covered', remedy: 'Show the eyes, the nose and the mouth.' }],
  ['dark', { fault: 'too dark', remedy: 'Add light, or use a brighter picture.' }],
]);

const subjectOf = (index: number, count: number): string => (count > 1 ? `Face ${index + 1} of ${count}` : 'The face');

/** The photos to store for these faces, which must all be sound and from one embedder. */
export function readEnrolment(given: unknown): { space: string; dimensions: number; photos: Photo[] } {
  const faces: unknown[] = Array.isArray(given) ? given : [given];
  const { space, embedding: first } = readFace(faces[0]);
  const photos = Array.from(faces, (face, index) => {
    const { embedding } = readFace(face, space, first.length);
    refuseFlagged(face as EmbeddedFace, subjectOf(index, faces.length));
    return { embedding };
  });
  return { space, dimensions: first.length, photos };
}

export function refuseFlagged(face: EmbeddedFace, subject = 'The face'): void {
  const faults = flagsOf(face).map((flag) => FAULTS.get(flag) ?? { fault: flag, remedy: 'Use another picture.' });
  if (faults.length === 0) return;
  const reason = `${subject} is ${faults.map(({ fault }) => fault).join(' and ')}.`;
  throw failure('poor-face', reason, faults.map(({ remedy }) => remedy).join(' '));
}

/** Refuses photos to which the gallery gives another name. An embedder with no threshold yet matches nobody. */
export function refuseTaken({ name, photos }: Person, space: string, people: People): void {
  const { threshold, calibration } = people.thresholds;
  if ((threshold ?? calibration ?? pairThreshold(space)) === undefined) return;
  const known = people.people.get(name);
  for (const [index, { embedding }] of photos.entries()) {
    const match = matchIn(people, { embedding, space });
    if (!match || match.name === name) continue;
    // A photo that two people have already is as near to the one as to the other.
    if (known && similarityTo(known, embedding) >= match.similarity) continue;
    const [other, own] = [match.name, name].map((each) => JSON.stringify(each));
    throw failure(
      'face-taken',
      `${subjectOf(index, photos.length)} matches ${other}, with a similarity of ${match.similarity.toFixed(2)}.`,
      `Check the photo and both names. If ${own} is someone else, insist with "force".`,
    );
  }
}
