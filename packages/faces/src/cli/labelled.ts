import { stat } from 'node:fs/promises';
import { listInputs, type Result, type Shell } from '@inferloom/command';
import { failure } from '@inferloom/core';
import { throwFileError } from '@inferloom/store/node/file-error';
import sharp from 'sharp';
import { refuseFlagged } from '../gallery/enrolment';
import { readName } from '../gallery/names';
import { type BoxedFace, subjectOf } from '../subject';
import { findFaces, type PeopleFlags } from './find-faces';

export interface Labelled {
  name: string;
  face: BoxedFace;
}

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
    const imageSize = async () => (await sharp(file.input).metadata().catch(throwFileError(file.input))).autoOrient;
    const face = await subjectOf(faces, imageSize);
    refuseFlagged(face);
    return { name: readName(file.name.split('/')[0]), face };
  });
}
