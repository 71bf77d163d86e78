import { failure, locate } from '@inferloom/core/errors';
import { describeValue, isRecord } from '@inferloom/core/values/kinds';
import { dot } from '../similarity';
import { checkSpace } from './thresholds';

/** What matching needs of a face. Each face from `faces()` has it. */
export interface EmbeddedFace {
  embedding: ArrayLike<number>;
  space: string;
  quality?: { flags: readonly string[] };
}

const MAX_DIMENSIONS = 8192;

/** How many numbers the known embedders give. */
export const dimensionsOf = (space: string): number | undefined =>
  space === 'dlib-resnet' || space === 'sface' ? 128 : undefined;

/** Validates an embedding, and copies it. */
export function readEmbedding(given: unknown, dimensions?: number): Float32Array {
  const refuse = (fault: string, remedy = 'Give the numbers that the embedder made.'): Error =>
    failure('invalid-input', `The embedding ${fault}.`, remedy);
  if (!(Array.isArray(given) || given instanceof Float32Array || given instanceof Float64Array)) {
    if (ArrayBuffer.isView(given)) throw refuse(`is ${describeValue(given)}`, 'Read the bytes as a Float32Array.');
    throw isRecord(given) && '0' in given
      ? refuse('is a Float32Array that JSON.stringify made into an object', 'Save Array.from(embedding) instead.')
      : refuse(`is ${describeValue(given)}, not a list of numbers`);
  }
  if (given.length !== (dimensions ?? given.length)) throw refuse(`has ${given.length} numbers, not ${dimensions}`);
  if (given.length === 0 || given.length > MAX_DIMENSIONS)
    throw refuse(`has ${given.length} numbers, not 1 to ${MAX_DIMENSIONS}`);
  const embedding = new Float32Array(given.length);
  for (let i = 0; i < given.length; i++) {
    const value: unknown = given[i];
    embedding[i] = typeof value === 'number' ? value : Number.NaN;
    if (!Number.isFinite(embedding[i])) throw refuse(`has ${describeValue(value)} at index ${i}`);
  }
  if (embedding.every((value) => value === 0)) throw refuse('is all zeros');
  return embedding;
}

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

export function toUnit(embedding: Float32Array): Float32Array {
  const length = Math.sqrt(dot(embedding, embedding));
  return embedding.map((value) => value / length);
}

/** Exactly 1 for equal vectors, however they were rounded. */
export function cosine(a: Float32Array, b: Float32Array): number {
  return Math.max(-1, Math.min(1, dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b))));
}
