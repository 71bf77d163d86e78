import { failure } from '@inferloom/core/errors';
import { describeValue, isRecord } from '@inferloom/core/values/kinds';
import { dot } from './similarity';

export const MAX_DIMENSIONS = 8192;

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

/** `unit` may be the embedding itself. */
export function toUnit(embedding: Float32Array, unit: Float32Array = new Float32Array(embedding.length)): Float32Array {
  const length = Math.sqrt(dot(embedding, embedding));
  // A typed array's `map` takes several times as long.
  for (let i = 0; i < unit.length; i++) unit[i] = (embedding[i] as number) / length;
  return unit;
}
