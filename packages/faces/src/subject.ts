import { failure } from '@inferloom/core/errors';
import { isBox } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import type { EmbeddedFace } from './gallery/embedding';
import { isDoubtful } from './gallery/flags';
import { faceSize } from './view';

export type BoxedFace = EmbeddedFace & { box: Box };

/** A face is in the background when the largest is this many times its size. */
const BACKGROUND = 1.5;

export function facesIn({ faces }: Record<string, unknown>): BoxedFace[] {
  if (Array.isArray(faces) && faces.every((face) => isBox(face?.box) && face.embedding && face.space)) return faces;
  const reason = 'The pipeline has no output "faces" in which each has a "box", an "embedding" and a "space".';
  throw failure('invalid-options', reason, 'Use "faces", or a config with that output.');
}

/** Whose photo it is: the only face in the foreground, or else the one of those that covers the centre of the image. */
export async function subjectOf(
  found: BoxedFace[],
  imageSize: () => Promise<{ width: number; height: number }>,
): Promise<BoxedFace> {
  // A doubtful face, such as a dog's, is ignored beside a real one. Alone, it keeps its flag.
  const people = found.filter((face) => !isDoubtful(face));
  const faces = people.length > 0 ? people : found.slice(0, 1);
  if (faces.length === 0) throw failure('no-face', 'There is no face in the photo.', 'Use another.');
  const largest = faces.reduce((most, { box }) => Math.max(most, faceSize(box)), 0);
  const near = faces.filter(({ box }) => faceSize(box) * BACKGROUND >= largest);
  if (near.length === 1) return near[0] as BoxedFace;
  const size = await imageSize();
  const covers = (start: number, length: number, whole: number): boolean =>
    start < whole / 2 && whole / 2 < start + length;
  const [middle, other] = near.filter(
    ({ box }) => covers(box.x, box.width, size.width) && covers(box.y, box.height, size.height),
  );
  if (middle && !other) return middle;
  const reason = `The photo has ${near.length} faces of much the same size, and it is not clear whose it is.`;
  throw failure('invalid-input', reason, 'Crop it to the one person.');
}
