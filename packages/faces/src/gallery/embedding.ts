import { failure, locate } from '@inferloom/core/errors';
import { describeValue, isRecord } from '@inferloom/core/values/kinds';
import { readEmbedding, toUnit } from '@inferloom/search/embedding';
import { dot } from '@inferloom/search/similarity';
import { checkSpace } from './thresholds';

/** What matching needs of a face. Each face from `faces()` has it. */
export interface EmbeddedFace {
  embedding: ArrayLike<number>;
  space: string;
  quality?: { flags: readonly string[] };
}

/** How many numbers the known embedders give. */
export const dimensionsOf = (space: string): number | undefined =>
  space === 'dlib-resnet' || space === 'sface' ? 128 : undefined;

/** Validates a face, against `space` and `dimensions` if given, and copies its embedding. */
export function readFace(
  face: unknown,
  space?: string,
  dimensions?: number,
): { space: string; embedding: Float32Array } {
  if (face == null) throw failure('no-face', 'There is no face.', 'Use a picture in which a face was found.');
  if (!isRecord(face) || face.embedding == null || typeof face.space !== 'string' || face.space === '') {
    const reason = `The face is ${describeValue(face)}, without both an "embedding" and a "space".`;
    throw failure('invalid-input', reason, 'Give one of the faces that faces() found.');
  }
  checkSpace(face.space, space, 'The face');
  return { space: face.space, embedding: readEmbedding(face.embedding, dimensions ?? dimensionsOf(face.space)) };
}

/** Maps over the faces, and adds the face's index to any error. */
export function mapFaces<T>(faces: readonly EmbeddedFace[], use: (face: EmbeddedFace) => T): T[] {
  if (!Array.isArray(faces)) throw failure('invalid-input', `The faces are ${describeValue(faces)}.`, 'Give a list.');
  return Array.from(faces, (face, index) => {
    try {
      return use(face);
    } catch (thrown) {
      throw locate(thrown, { key: `faces[${index}]` }, 'invalid-input', 'Check the face.');
    }
  });
}

/** The unit vectors of faces that share a space. */
export function readFaces(faces: readonly EmbeddedFace[]): { space?: string; vectors: Float32Array[] } {
  let last: ReturnType<typeof readFace> | undefined;
  const vectors = mapFaces(faces, (face) => {
    last = readFace(face, last?.space, last?.embedding.length);
    return toUnit(last.embedding);
  });
  return { space: last?.space, vectors };
}

/** Exactly 1 for equal vectors, however they were rounded. */
export function cosine(a: Float32Array, b: Float32Array): number {
  return Math.max(-1, Math.min(1, dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b))));
}
