import { stat } from 'node:fs/promises';
import { listInputs, type Result, type Shell } from '@inferloom/command';
import { failure } from '@inferloom/core';
import { throwFileError } from '@inferloom/store/node/file-error';
import sharp from 'sharp';
import { refuseFlagged } from '../gallery/enrolment';
import { isDoubtful } from '../gallery/flags';
import { readName } from '../gallery/names';
import { faceSize } from '../view';
import { type BoxedFace, findFaces, type PeopleFlags } from './find-faces';

export interface Labelled {
  name: string;
  face: BoxedFace;
}

/** A face is in the background when the largest is this many times its size. */
const BACKGROUND = 1.5;

/** The face in each photo of a folder that has one subfolder a person, if it is good enough to enrol. */
export async function* labelledFaces(
  folder: string,
  flags: PeopleFlags,
  shell: Shell,
): AsyncGenerator<Result<Labelled>> {
  const remedy = 'Put each photo in a subfolder that is named after the person.';
  const found = await stat(folder).catch(throwFileError(folder));
  if (!found.isDirectory()) throw failure('file-error', `${folder} is not a folder.`, remedy);
  const unlabelled = failure('invalid-input', "The photo is in nobody's folder.", remedy);
  const files = (await listInputs([folder], true)).map((file) =>
    file.error || file.name.includes('/') ? file : { ...file, error: unlabelled },
  );
  yield* findFaces(files, flags, shell, async (faces, file) => {
    // A doubtful face, such as a dog's, is ignored beside a real one. Alone, it is refused for its flag.
    const people = faces.filter((face) => !isDoubtful(face));
    const face = await subjectOf(people.length > 0 ? people : faces.slice(0, 1), file.input);
    refuseFlagged(face);
    return { name: readName(file.name.split('/')[0]), face };
  });
}

/** The only face in the foreground, or else the one of those that covers the centre of the image. */
async function subjectOf(faces: BoxedFace[], path: string): Promise<BoxedFace> {
  if (faces.length === 0) throw failure('no-face', 'There is no face in the photo.', 'Use another.');
  const largest = faces.reduce((most, { box }) => Math.max(most, faceSize(box)), 0);
  const near = faces.filter(({ box }) => faceSize(box) * BACKGROUND >= largest);
  if (near.length === 1) return near[0] as BoxedFace;
  const { autoOrient: size } = await sharp(path).metadata().catch(throwFileError(path));
  const covers = (start: number, length: number, whole: number): boolean =>
    start < whole / 2 && whole / 2 < start + length;
  const [middle, other] = near.filter(
    ({ box }) => covers(box.x, box.width, size.width) && covers(box.y, box.height, size.height),
  );
  if (middle && !other) return middle;
  const reason = `The photo has ${near.length} faces of much the same size, and it is not clear whose it is.`;
  throw failure('invalid-input', reason, 'Crop it to the one person.');
}
