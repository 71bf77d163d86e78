import { type Fields, failure, isRecord, itemKind, memberKind } from '@inferloom/core';
import type { ServerPlugin } from '@inferloom/serving/plugin';
import type { EmbeddedFace } from '../gallery/embedding';
import type { Match } from '../gallery/match';

/** A `Gallery` or a `Matcher`. */
export interface ServedGallery {
  identifyAll(faces: readonly EmbeddedFace[]): (Match | null)[];
}

/** Gives a `match` to each of the output `faces` that has an embedding. */
export const matchOutputs = (gallery: ServedGallery): ServerPlugin['outputs'] => ({
  values(outputs) {
    if (!Array.isArray(outputs.faces)) return outputs;
    const matches = gallery.identifyAll(outputs.faces.filter((face) => face?.embedding));
    const faces = outputs.faces.map((face) => (face?.embedding ? { ...face, match: matches.shift() } : face));
    return { ...outputs, faces };
  },
  kinds(kinds) {
    const key = 'faces' in kinds ? 'faces' : 'faces?';
    const face = kinds[key] && itemKind(kinds[key]);
    if (!isRecord(face) || !memberKind(face, 'embedding')) return kinds;
    return { ...kinds, [key]: [{ ...face, match: { name: 'string', similarity: 'number' } }] } as Fields;
  },
});

type SentFace = EmbeddedFace & { picture?: unknown };

/** Faces with the same `picture` are named together, so that each person is named once. Any other stands alone. */
export function identifyByPicture(gallery: ServedGallery, faces: SentFace[]): (Match | null)[] {
  const pictures = new Map<unknown, number[]>();
  for (const [place, face] of faces.entries()) {
    const picture = face?.picture ?? Symbol();
    if (typeof picture === 'object' || typeof picture === 'boolean')
      throw failure('invalid-input', `faces[${place}].picture is neither a number nor text.`, 'Give one of those.');
    if (!pictures.get(picture)?.push(place)) pictures.set(picture, [place]);
  }
  const matches: (Match | null)[] = faces.map(() => null);
  for (const places of pictures.values()) {
    const found = gallery.identifyAll(places.map((place) => faces[place] as SentFace));
    for (const [i, place] of places.entries()) matches[place] = found[i] ?? null;
  }
  return matches;
}
