import { failure } from '@inferloom/core/errors';
import type { ServedGallery } from '@inferloom/serving/server-context';
import type { EmbeddedFace } from '../gallery/embedding';
import type { Match } from '../gallery/match';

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
