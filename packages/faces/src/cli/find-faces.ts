import { failure } from '@inferloom/core';
import type { Box } from '@inferloom/vision/pixels/image';
import { type BatchFlags, eachFile, type Result, startPipeline } from '../../../../apps/cli/src/batch';
import { bindInputs, type InputFile } from '../../../../apps/cli/src/inputs';
import { isBox } from '../../../../apps/cli/src/table';
import type { EmbeddedFace } from '../gallery/embedding';

export interface PeopleFlags extends BatchFlags {
  /** "faces", or a config whose output `faces` is like that preset's. */
  pipeline: string;
}

export type BoxedFace = EmbeddedFace & { box: Box };

export function facesIn({ faces }: Record<string, unknown>): BoxedFace[] {
  if (Array.isArray(faces) && faces.every((face) => isBox(face?.box) && face.embedding && face.space)) return faces;
  const reason = 'The pipeline has no output "faces" in which each has a "box", an "embedding" and a "space".';
  throw failure('invalid-options', reason, 'Use "faces", or a config with that output.');
}

/** Runs the pipeline on each picture, and gives what `use` makes of its faces. */
export async function* findFaces<T>(
  files: InputFile[],
  flags: PeopleFlags,
  use: (faces: BoxedFace[], file: InputFile) => T | Promise<T>,
): AsyncGenerator<Result<T>> {
  const pipeline = await startPipeline(flags.pipeline, flags);
  try {
    const binding = bindInputs(pipeline.inputs);
    if (!binding.takesPictures) {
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
