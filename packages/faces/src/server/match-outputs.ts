import { type Fields, isRecord, itemKind, memberKind } from '@inferloom/core';
import type { ServerPlugin } from '@inferloom/serving/plugin';
import type { Identifier } from './identifier';

/** The output `faces`, if they are declared with embeddings. */
export function embeddedFaces(kinds: Fields): { key: string; face: Fields } | undefined {
  const key = 'faces' in kinds ? 'faces' : 'faces?';
  const face = kinds[key] && itemKind(kinds[key]);
  return isRecord(face) && memberKind(face, 'embedding') ? { key, face: face as Fields } : undefined;
}

/** Gives a `match` to each of the output `faces` that has an embedding. */
export const matchOutputs = (identifier: Identifier): ServerPlugin['outputs'] => ({
  async values(outputs, request) {
    if (!Array.isArray(outputs.faces)) return outputs;
    const [matches] = await identifier.identify(request, [outputs.faces.filter((face) => face?.embedding)]);
    const faces = outputs.faces.map((face) => (face?.embedding ? { ...face, match: matches?.shift() } : face));
    return { ...outputs, faces };
  },
  kinds(kinds) {
    const found = embeddedFaces(kinds);
    if (!found) return kinds;
    return { ...kinds, [found.key]: [{ ...found.face, match: { name: 'string', similarity: 'number' } }] } as Fields;
  },
});
