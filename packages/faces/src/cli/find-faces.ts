import type { BatchFlags, InputFile, Result, Shell } from '@inferloom/command';
import { bindInputs, eachFile, plural, startPipeline } from '@inferloom/command';
import { failure } from '@inferloom/core';
import { type BoxedFace, facesIn } from '../subject';
import type { ReachGallery } from './open';

export interface PeopleFlags extends BatchFlags {
  /** "faces", or a config whose output `faces` is like that preset's. */
  pipeline: string;
}

export interface FacesContext {
  shell: Shell;
  reachGallery: ReachGallery;
}

export const countPeople = (count: number): string => plural(count, 'person', 'people');

/** Runs the pipeline on each image, and yields the result of calling `use` on its faces. */
export async function* findFaces<T>(
  files: InputFile[],
  flags: PeopleFlags,
  shell: Shell,
  use: (faces: BoxedFace[], file: InputFile) => T | Promise<T>,
): AsyncGenerator<Result<T>> {
  const pipeline = await startPipeline(shell, flags.pipeline, flags);
  try {
    const binding = bindInputs(pipeline.inputs);
    if (!binding.takesImage) {
      throw failure(
        'invalid-options',
        'The pipeline does not take one picture.',
        'Use one that does, such as "faces".',
      );
    }
    yield* eachFile(files, flags, async (file) =>
      use(facesIn(await pipeline.run(await binding.read(file.input))), file),
    );
  } finally {
    await pipeline.dispose();
  }
}
